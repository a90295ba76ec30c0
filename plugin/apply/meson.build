plugin_sources += files('apply.cc', 'clone.cc', 'edit.cc', 'guards.cc', 'library_calls.cc',
  'pieces.cc', 'record.cc', 'rewrite.cc', 'variadic.cc')
