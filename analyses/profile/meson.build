analyses_sources += files('classify.c', 'load.c', 'profile.c', 'read.c', 'write.c')
