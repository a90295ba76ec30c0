subdir('optimize')
subdir('report')

tool = executable('ramet',
  'json.c',
  'main.c',
  'merge.c',
  'opt.c',
  'show.c',
  'show_values.c',
  optimize_sources,
  report_sources,
  c_args: '-DRAMET_LIBRARY_DIRECTORY="@0@"'.format(get_option('prefix') / get_option('libdir')),
  include_directories: report_include,
  dependencies: analyses, install: true)
