analyses_sources += files('beliefs.c', 'candidates.c', 'casts.c', 'copies.c', 'describe.c',
  'edits.c', 'emit.c', 'expect.c', 'explain.c', 'frames.c', 'guesses.c', 'inlining.c',
  'interpreters.c', 'key.c', 'library_calls.c', 'makers.c', 'offer_unfolding.c', 'paths.c',
  'pieces.c', 'specialize.c', 'speculate.c', 'stored_values.c', 'unfold.c', 'variadic.c',
  'visibility.c', 'watch.c')
