analyses_sources += files('heat.c', 'probe.c', 'tuples.c', 'watch.c')
