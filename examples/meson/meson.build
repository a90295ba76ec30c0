project('inventory', 'c', default_options: ['buildtype=release'])

subdir('ramet')
executable('inventory', 'src/allocate.c', 'src/inventory.c', 'src/main.c', dependencies: ramet)
