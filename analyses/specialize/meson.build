analyses_sources += files(
  'candidates.c', 'describe.c', 'edits.c', 'emit.c', 'explain.c', 'inlining.c', 'key.c', 'library_calls.c', 'paths.c',
  'specialize.c', 'speculate.c', 'stored_values.c', 'visibility.c', 'watch.c')
