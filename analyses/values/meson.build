analyses_sources += files('heat.c', 'probe.c', 'terms.c', 'tuples.c', 'watch.c')
