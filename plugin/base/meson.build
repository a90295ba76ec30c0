plugin_sources += files('allocators.cc', 'borrow.cc', 'constants.cc', 'dumps.cc', 'frames.cc',
  'library.cc', 'options.cc', 'pass.cc', 'program.cc', 'sharing.cc', 'source_lines.cc',
  'thunks.cc', 'warnings.cc', 'wrappers.cc')
