runtime_include = include_directories('.')
install_headers('ramet.h')
install_data('LICENSE', install_dir: get_option('datadir') / 'licenses' / 'ramet-runtime')

# The plugin adds its calls after the linker has chosen what to optimize together, so neither
# library may be built for LTO.
runtime_options = ['b_lto=false']

# libramet.so is a linker script that names the other files, so a program needs none at run time.
# Exceptions pass through the C code, from the new handler.
cc.has_header('mimalloc.h', required: true)
placement_arguments = ['-fexceptions', '-fno-plt']
placement = [
  static_library('ramet', 'allocate.c', 'blocks.c', 'heaps.c', 'huge_pages.c',
    'modules.c', 'new/handler.c', 'new/hinted.c', 'process.c', 'statistics.c',
    c_args: placement_arguments, pic: true, override_options: runtime_options, install: true),
  static_library('ramet-library', 'program/library.c',
    pic: true, override_options: runtime_options, install: true),
]
wrappers = static_library('ramet-wrappers', 'program/malloc.c', 'program/operators.cc',
  c_args: placement_arguments, cpp_args: [placement_arguments, '-fsized-deallocation'],
  pic: true, override_options: runtime_options)
foreach source : ['malloc.c', 'operators.cc']
  placement += custom_target(input: wrappers.extract_objects('program' / source),
    output: 'ramet-' + source.split('.')[0] + '.o',
    command: ['cp', '@INPUT@', '@OUTPUT@'], install: true, install_dir: get_option('libdir'))
endforeach
placement += import('fs').copyfile('libramet.so.in', 'libramet.so',
  install: true, install_dir: get_option('libdir'))
placement_directory = meson.current_build_dir()

subdir('profiler')
