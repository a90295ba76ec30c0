prefix = get_option('prefix')
share = get_option('datadir') / 'ramet'

# libstdc++'s operator new must win: mimalloc's aborts instead of throwing if it was built as C.
allocator_libraries = ['-Wl,--push-state,--as-needed,-lstdc++,--pop-state', '-lmimalloc']

# Of several installations in one prefix, `ramet` is the last; each also has its own module.
foreach module : ['ramet', 'ramet-gcc-' + cxx.version().split('.')[0]]
  pkgconfig.generate(
    name: module,
    description: 'GCC plugin that gives a function one copy for each way it is used',
    variables: {
      'plugin': plugin_dir / 'ramet.so',
      'gcc_version': cxx.version(),
      'makefile': prefix / share / 'ramet.mk',
    },
    extra_cflags: '-fplugin=${plugin}',
    libraries: ['-L${libdir}', '-lramet', allocator_libraries])
endforeach

foreach name : ['RametConfig.cmake', 'RametConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'LIBDIR': prefix / get_option('libdir'),
      'INCLUDEDIR': prefix / get_option('includedir'),
      'ALLOCATOR_LIBRARIES': ' '.join(allocator_libraries),
    },
    install_dir: get_option('libdir') / 'cmake' / 'Ramet')
endforeach

install_data('ramet.mk', install_dir: share)
install_data('meson/meson.build', 'meson/meson_options.txt', install_dir: share / 'meson')
install_data('ramet.m4', install_dir: get_option('datadir') / 'aclocal')
install_man('../docs/ramet.1')

if meson.is_subproject()
  # Ninja compiles nothing in a target before its generated headers exist.
  plugin_is_built = custom_target(output: 'ramet-is-built.h', depends: plugin,
    command: ['touch', '@OUTPUT@'])
  meson.override_dependency('ramet', declare_dependency(
    compile_args: '-fplugin=' + plugin.full_path(),
    include_directories: runtime_include,
    sources: plugin_is_built,
    link_with: placement,
    link_args: ['-Wl,-u,ramet_find_heap', allocator_libraries],
    variables: {'plugin': plugin.full_path(), 'gcc_version': cxx.version()}))
  meson.override_dependency('ramet-profile', declare_dependency(
    include_directories: runtime_include, link_whole: profiler_anchor, link_with: shared_profiler))
  meson.override_find_program('ramet', tool)
endif
