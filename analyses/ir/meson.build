analyses_sources += files(
  'cfg.c', 'contents.c', 'fold.c', 'ir.c', 'loops.c', 'print.c', 'users.c', 'verify.c')
