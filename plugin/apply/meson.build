plugin_sources += files('apply.cc', 'clone.cc', 'edit.cc', 'guards.cc', 'library_calls.cc',
  'linear.cc', 'pieces.cc', 'promote.cc', 'record.cc', 'restrict.cc', 'rewrite.cc', 'variadic.cc')
