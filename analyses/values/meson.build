analyses_sources += files(
  'chain.c', 'subjects.c', 'terms.c', 'tuples.c')
