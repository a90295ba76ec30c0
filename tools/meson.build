subdir('report')

tool = executable('ramet',
  'main.c',
  'merge.c',
  'opt.c',
  'show.c',
  'show_values.c',
  report_sources,
  include_directories: report_include,
  dependencies: analyses, install: true)
