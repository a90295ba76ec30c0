analyses_sources += files(
  'calls.c', 'context.c', 'dump.c', 'exit_values.c', 'lanes.c', 'memory.c',
  'propagate.c', 'ranges.c', 'solver.c', 'statics.c', 'summary.c', 'survey.c', 'trial.c')
