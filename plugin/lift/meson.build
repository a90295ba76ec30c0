plugin_sources += files('body.cc', 'calls.cc', 'confined.cc', 'data.cc', 'inliner.cc', 'lift.cc',
  'observe.cc', 'operands.cc', 'references.cc', 'retyping.cc', 'statements.cc', 'unfit_profile.cc',
  'unit.cc', 'variadic.cc')
