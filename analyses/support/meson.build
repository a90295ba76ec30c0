analyses_sources += files('memory.c', 'quote.c', 'table.c')
