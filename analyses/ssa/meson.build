analyses_sources += files('accesses.c', 'dataflow.c', 'objects.c', 'ssa.c')
