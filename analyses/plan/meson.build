analyses_sources += files('growth.c', 'limit.c', 'print.c', 'remedy.c')
