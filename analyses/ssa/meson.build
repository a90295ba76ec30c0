analyses_sources += files('dataflow.c', 'ssa.c')
