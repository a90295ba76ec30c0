fs = import('fs')
page = fs.read('page.html').replace('/* STYLE */', fs.read('page.css'))
page = page.replace('/* SCRIPT */',
  fs.read('elements.js') + fs.read('heap.js') + fs.read('flame.js') + fs.read('page.js'))
halves = page.replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n').split('/* DATA */')

report_sources = [files('command.c', 'page.c'),
  configure_file(input: 'page_text.h.in', output: 'page_text.h',
    configuration: {'BEFORE_DATA': halves[0], 'AFTER_DATA': halves[1]})]
report_include = include_directories('.')
