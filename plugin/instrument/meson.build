plugin_sources += files('accesses.cc', 'bursts.cc', 'calls.cc', 'cells.cc', 'instrument.cc',
  'runs.cc', 'sites.cc', 'values.cc')
