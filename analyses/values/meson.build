analyses_sources += files('subjects.c', 'tuples.c')
