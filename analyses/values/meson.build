analyses_sources += files('expressions.c', 'subjects.c', 'tuples.c')
