analyses_sources += files(
  'limit.c', 'print.c')
