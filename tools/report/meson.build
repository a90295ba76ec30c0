fs = import('fs')
page = fs.read('page.html').replace('/* STYLE */', fs.read('page.css'))
script = ''
foreach name : ['shorten', 'elements', 'heap', 'flame', 'effect', 'remarks', 'page']
  script += fs.read(name + '.js')
endforeach
page = page.replace('/* SCRIPT */', script)
# As a C string, in which ??= would be a trigraph.
page = page.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n').replace('?', '\\?')
halves = page.split('/* DATA */')

report_sources = [files('command.c', 'effect.c', 'page.c', 'remedies.c', 'text.c', 'wording.c'),
  configure_file(input: 'page_text.h.in', output: 'page_text.h',
    configuration: {'BEFORE_DATA': halves[0], 'AFTER_DATA': halves[1]})]
report_include = include_directories('.')
