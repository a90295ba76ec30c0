analyses_sources += files('memory.c', 'pairs.c', 'quote.c', 'table.c')
