analyses_sources += files(
  'bind.c', 'calls.c', 'context.c', 'dump.c', 'edges.c', 'exit_values.c', 'frozen.c', 'lanes.c',
  'memory.c', 'propagate.c', 'reach.c', 'readers.c', 'shape.c', 'solver.c', 'statics.c', 'summary.c',
  'survey.c', 'transfer.c', 'trial.c')
