unit_tests = [
  'contexts',
  'contents_property',
  'contexts_property',
  'dataflow_property',
  'guards',
  'memory',
  'places',
  'profile',
  'text',
]

foreach name : unit_tests
  test(name, executable(name + '_test', name + '_test.c', 'main.c',
    dependencies: [analyses, check], build_by_default: false), timeout: 300)
endforeach
