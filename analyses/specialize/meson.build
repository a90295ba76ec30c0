analyses_sources += files(
  'callbacks.c', 'candidates.c', 'edits.c', 'emit.c', 'explain.c', 'inlining.c', 'key.c', 'paths.c',
  'specialize.c', 'visibility.c', 'watch.c')
