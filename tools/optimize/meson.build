optimize_sources = files('build.c', 'command.c', 'cycle.c', 'files.c', 'flags.c', 'invocation.c',
  'journal.c', 'measure.c', 'outputs.c', 'process.c', 'recipe.c', 'project.c', 'settings.c',
  'snapshot.c', 'stand_in.c', 'summary.c')

shared_module('intercept', 'intercept.c',
  name_prefix: '', include_directories: [include_directories('..'), analyses_include],
  override_options: ['b_sanitize=none'],
  install: true, install_dir: get_option('libdir') / 'ramet')

keep_allocator = static_library('keep-allocator', 'keep_allocator.c',
  pic: true, override_options: ['b_lto=false', 'b_sanitize=none'])
custom_target(input: keep_allocator.extract_objects('keep_allocator.c'),
  output: 'keep-allocator.o', command: ['cp', '@INPUT@', '@OUTPUT@'],
  install: true, install_dir: get_option('libdir') / 'ramet')
