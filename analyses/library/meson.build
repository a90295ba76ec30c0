analyses_sources += files('expansion.c', 'formats.c', 'routines.c')
