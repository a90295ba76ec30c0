analyses_sources += files('appraise.c', 'beliefs.c', 'candidates.c', 'casts.c', 'checks.c',
  'copies.c', 'describe.c', 'edits.c', 'effort.c', 'emit.c', 'expect.c', 'explain.c',
  'fed_memory.c', 'fed_results.c', 'feeding.c', 'frames.c', 'guesses.c', 'inlining.c',
  'interpreters.c', 'iterators.c', 'key.c', 'library_calls.c', 'makers.c', 'needs.c',
  'offer_unfolding.c', 'paths.c', 'pieces.c', 'restraints.c', 'specialize.c', 'speculate.c',
  'stored_values.c', 'unfold.c', 'variadic.c', 'visibility.c', 'watch.c')
