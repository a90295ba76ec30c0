executable('ramet',
  'main.c',
  'merge.c',
  'opt.c',
  'show.c',
  dependencies: analyses, install: true)
