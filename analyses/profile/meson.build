analyses_sources += files('classify.c', 'inputs.c', 'load.c', 'profile.c', 'read.c',
  'read_sites.c', 'sites.c', 'wrappers.c', 'write.c')
