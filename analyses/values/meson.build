analyses_sources += files('casts.c', 'expressions.c', 'places.c', 'subjects.c', 'tuples.c',
  'walkers.c')
