analyses_sources += files('align.c', 'assign.c', 'budget.c', 'catalog.c', 'contexts.c', 'dump.c',
  'follow.c', 'match.c', 'match_sites.c', 'programs.c', 'report.c', 'sources.c', 'tracing.c',
  'trim.c', 'verdict.c', 'verify.c', 'write.c')
