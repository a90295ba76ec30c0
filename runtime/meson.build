runtime_include = include_directories('.')
install_headers('ramet.h')
install_data('LICENSE', install_dir: get_option('datadir') / 'licenses' / 'ramet-runtime')

# The plugin adds its calls after the linker has chosen what to optimize together, so neither
# library may be built for LTO.
runtime_options = ['b_lto=false']

# An archive: a C program then takes nothing from it that needs the C++ library.
cc.has_header('mimalloc.h', required: true)
placement = static_library('ramet', 'allocate.c', 'anchor.c', 'heaps.c', 'huge_pages.c',
  'large_blocks.c', 'operators.cc',
  pic: true, override_options: runtime_options, install: true)
custom_target(input: placement.extract_objects('anchor.c'), output: 'ramet-anchor.o',
  command: ['cp', '@INPUT@', '@OUTPUT@'], install: true, install_dir: get_option('libdir'))
install_data('libramet.so.in', rename: 'libramet.so', install_dir: get_option('libdir'))

subdir('profiler')
