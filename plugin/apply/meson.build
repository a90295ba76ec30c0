plugin_sources += files('apply.cc', 'clone.cc', 'edit.cc', 'guards.cc', 'library_calls.cc', 'record.cc',
  'rewrite.cc', 'speculate.cc')
