analyses_sources += files(
  'cfg.c', 'contents.c', 'evaluate.c', 'ir.c', 'loops.c', 'parse.c', 'print.c', 'ranges.c', 'tokens.c',
  'users.c', 'value.c', 'verify.c')
