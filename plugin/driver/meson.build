plugin_sources += files('attributes.cc', 'contexts_pass.cc', 'dependencies.cc', 'link_checks.cc',
  'main.cc', 'specialize_pass.cc')
