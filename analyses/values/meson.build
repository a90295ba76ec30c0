analyses_sources += files(
  'chain.c', 'terms.c', 'tuples.c')
