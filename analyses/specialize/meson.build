analyses_sources += files(
  'callbacks.c', 'candidates.c', 'emit.c', 'estimate.c', 'explain.c', 'heat.c', 'judge.c', 'key.c',
  'paths.c', 'select.c', 'specialize.c', 'streams.c', 'visibility.c')
