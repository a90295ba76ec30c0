plugin_sources += files('accesses.cc', 'calls.cc', 'cells.cc', 'instrument.cc', 'runs.cc',
  'values.cc')
