# The number is that of the interface in abi.h.
profiler_name = 'ramet-profile-1'

profiler = static_library(profiler_name,
  'bursts.c', 'calls.c', 'lock.c', 'memory.c', 'output.c', 'process.c', 'runs.c', 'shadow.c',
  'threads.c', 'tree.c', 'values.c', 'watch.c',
  pic: true, override_options: runtime_options, install: true)

# Shared by default, so that all the instrumented modules of a process have one profiler.  Its
# destructors for threads and for exit must outlive the module that loaded it.  Binding a symbol
# lazily would take more stack than a fiber may have.
shared_profiler = shared_library(profiler_name, 'early.c', 'interpose.c', link_whole: profiler,
  dependencies: [dependency('threads'), dependency('dl')],
  link_args: ['-Wl,-z,nodelete,-z,now'],
  override_options: runtime_options, install: true)

profiler_anchor = static_library('ramet-profile-anchor', 'anchor.c',
  pic: true, override_options: runtime_options)
custom_target(input: profiler_anchor.extract_objects('anchor.c'), output: 'ramet-profile-anchor.o',
  command: ['cp', '@INPUT@', '@OUTPUT@'], install: true, install_dir: get_option('libdir'))
foreach suffix : ['.a', '.so']
  configure_file(input: 'library.in', output: 'libramet-profile' + suffix,
    configuration: {'LIBRARY': 'lib' + profiler_name + suffix}, install_dir: get_option('libdir'))
endforeach

pkgconfig.generate(name: 'ramet-profile',
  description: 'What a program that Ramet instrumented for training links',
  libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lramet-profile'])
