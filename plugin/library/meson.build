bodies = ''
foreach name : ['strings', 'formats', 'sort']
  bodies += import('fs').read('../../runtime/bodies' / name + '.c')
endforeach
# As a C string, in which ??= would be a trigraph.
bodies = bodies.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n').replace('?', '\\?')

plugin_sources += files('compiler.cc', 'externals.cc', 'recognize.cc', 'tokens.cc', 'writer.cc')
plugin_sources += configure_file(input: 'bodies_text.h.in', output: 'bodies_text.h',
  configuration: {'TEXT': bodies})
