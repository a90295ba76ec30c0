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

profiler = static_library('ramet-profile',
  files('profiler/calls.c', 'profiler/memory.c', 'profiler/output.c', 'profiler/process.c',
    'profiler/threads.c', 'profiler/tree.c', 'profiler/values.c', 'profiler/watch.c'),
  pic: true, override_options: runtime_options, install: true)

# Shared by default, so that all the instrumented modules of a process have one profiler.  Its
# destructors for threads and for exit must outlive the module that loaded it.
shared_profiler = shared_library('ramet-profile', 'profiler/interpose.c', link_whole: profiler,
  dependencies: [dependency('threads'), dependency('dl')], link_args: ['-Wl,-z,nodelete'],
  soversion: 0, override_options: runtime_options, install: true)

pkgconfig.generate(name: 'ramet-profile',
  description: 'What a program that Ramet instrumented for training links',
  libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lramet-profile'])
