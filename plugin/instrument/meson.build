plugin_sources += files('accesses.cc', 'calls.cc', 'instrument.cc', 'values.cc')
