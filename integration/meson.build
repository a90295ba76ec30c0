prefix = get_option('prefix')
share = get_option('datadir') / 'ramet'

# A shared library gets no operator new from libramet, so libstdc++'s must come before mimalloc's,
# which aborts instead of throwing.  To name libstdc++ would undo -static-libstdc++.  So for such a
# link, a spec file hides both libraries behind stand-ins.  It names mimalloc at the very end, where
# it stays only if the library calls it by name.
link_files = get_option('libdir') / 'ramet'
install_subdir('shared-library', install_dir: link_files)
configure_file(input: 'ramet.specs.in', output: 'ramet.specs', install_dir: link_files,
  configuration: {'DIRECTORY': prefix / link_files / 'shared-library'})

# Of several installations in one prefix, `ramet` is the last; each also has its own module.
foreach module : ['ramet', 'ramet-gcc-' + cxx.version().split('.')[0]]
  pkgconfig.generate(
    name: module,
    description: 'GCC plugin that gives a function one copy for each way it is used',
    variables: {
      'plugin': plugin_dir / 'ramet.so',
      'gcc_version': cxx.version(),
      'makefile': prefix / share / 'ramet.mk',
      'specs': prefix / link_files / 'ramet.specs',
      'library_directory': prefix / get_option('libdir'),
    },
    extra_cflags: '-fplugin=${plugin}',
    libraries: ['-specs=${libdir}/ramet/ramet.specs', '-L${libdir}', '-lramet', '-lmimalloc'])
endforeach

foreach name : ['RametConfig.cmake', 'RametConfigVersion.cmake']
  configure_file(input: name + '.in', output: name, format: 'cmake@',
    configuration: {
      'VERSION': meson.project_version(),
      'LIBDIR': prefix / get_option('libdir'),
      'INCLUDEDIR': prefix / get_option('includedir'),
    },
    install_dir: get_option('libdir') / 'cmake' / 'Ramet')
endforeach

install_data('ramet.mk', install_dir: share)
install_data('meson/meson.build', 'meson/meson_options.txt', install_dir: share / 'meson')
install_data('ramet.m4', install_dir: get_option('datadir') / 'aclocal')
install_man('../docs/ramet.1')

if meson.is_subproject()
  configure_file(input: 'ramet.specs.in', output: 'uninstalled.specs',
    configuration: {'DIRECTORY': meson.current_source_dir() / 'shared-library'})
  specs = meson.current_build_dir() / 'uninstalled.specs'
  # Ninja compiles nothing in a target before its generated headers exist.
  plugin_is_built = custom_target(output: 'ramet-is-built.h', depends: [plugin, placement],
    command: ['touch', '@OUTPUT@'])
  meson.override_dependency('ramet', declare_dependency(
    compile_args: '-fplugin=' + plugin.full_path(),
    include_directories: runtime_include,
    sources: plugin_is_built,
    link_args: ['-specs=' + specs, '-L' + placement_directory, '-Wl,-lramet,-lmimalloc'],
    variables: {'plugin': plugin.full_path(), 'gcc_version': cxx.version(), 'specs': specs,
      'library_directory': placement_directory}))
  meson.override_dependency('ramet-profile', declare_dependency(
    include_directories: runtime_include, link_whole: profiler_anchor, link_with: shared_profiler))
  meson.override_find_program('ramet', tool)
endif
