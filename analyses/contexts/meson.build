analyses_sources += files('align.c', 'assign.c', 'budget.c', 'catalog.c', 'contexts.c', 'dump.c',
  'follow.c', 'match.c', 'pairs.c', 'report.c', 'sources.c', 'trim.c', 'verdict.c', 'verify.c', 'write.c')
