analyses_sources += files('heat.c', 'watch.c')
