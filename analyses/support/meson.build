analyses_sources += files('memory.c')
