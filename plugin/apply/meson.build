plugin_sources += files('apply.cc', 'clone.cc', 'edit.cc', 'guards.cc', 'library_calls.cc',
  'linear.cc', 'pieces.cc', 'promote.cc', 'protected_loads.cc', 'record.cc',
  'restrict.cc', 'result_slots.cc', 'rewrite.cc', 'split_loops.cc', 'stack_slots.cc',
  'tail_calls.cc', 'variadic.cc')
