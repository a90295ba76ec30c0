executable('ramet',
  'main.c',
  'merge.c',
  'show.c',
  dependencies: analyses, install: true)
