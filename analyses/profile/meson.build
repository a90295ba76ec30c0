analyses_sources += files('classify.c', 'inputs.c', 'load.c', 'profile.c', 'read.c', 'wrappers.c',
  'write.c')
