analyses_sources += files('casts.c', 'expressions.c', 'subjects.c', 'tuples.c', 'walkers.c')
