analyses_sources += files(
  'cfg.c', 'contents.c', 'evaluate.c', 'ir.c', 'loops.c', 'parse.c', 'print.c', 'tokens.c',
  'users.c', 'verify.c')
