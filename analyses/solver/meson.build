analyses_sources += files(
  'bind.c', 'calls.c', 'context.c', 'dump.c', 'edges.c', 'exit_values.c', 'lanes.c', 'memory.c',
  'propagate.c', 'shape.c', 'solver.c', 'statics.c', 'summary.c', 'survey.c', 'transfer.c', 'trial.c')
