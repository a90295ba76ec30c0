analyses_sources += files(
  'estimate.c', 'frequency.c', 'guesses.c', 'instructions.c', 'judge.c', 'loops.c', 'measured.c', 'model.c',
  'promotion.c', 'select.c', 'unrolling.c', 'vector_loops.c')
