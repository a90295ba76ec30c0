# Defines `ramet`, a dependency with all that compiling and linking need.  Copy this folder into
# your project as ramet/, and add subdir('ramet').  It works with an installed Ramet and with a
# subproject.
ramet_module = dependency('ramet')
add_languages('c', native: false)
ramet_compiler = meson.get_compiler('c')
if ramet_compiler.get_id() != 'gcc'
  error('Ramet is a GCC plugin, but the compiler is', ramet_compiler.get_id())
elif ramet_compiler.version() != ramet_module.get_variable('gcc_version')
  ramet_module = dependency('ramet-gcc-' + ramet_compiler.version().split('.')[0], required: false)
  if not ramet_module.found() or ramet_compiler.version() != ramet_module.get_variable('gcc_version')
    error('Ramet is not installed for GCC @0@. Build it with that GCC'.format(ramet_compiler.version()))
  endif
endif
if get_option('optimization') in ['0', 'g']
  warning('Ramet does nothing without optimization. Use --buildtype=release')
endif

ramet_flags = ['-fplugin=' + ramet_module.get_variable('plugin')]
foreach argument : get_option('ramet_options')
  ramet_flags += '-fplugin-arg-ramet-' + argument
endforeach

# Only a build with a profile takes libraries.
ramet_libraries = []
ramet_parts = [ramet_module.partial_dependency(compile_args: true, includes: true, sources: true)]
ramet_generate = get_option('ramet_generate')
ramet_profile = get_option('ramet_profile')
if ramet_generate != '' and ramet_profile != ''
  error('ramet_generate and ramet_profile belong to separate builds')
elif ramet_generate != ''
  ramet_flags += '-fplugin-arg-ramet-profile-generate=' + meson.project_source_root() / ramet_generate
  ramet_parts += dependency('ramet-profile')
elif ramet_profile != ''
  ramet_flags += '-fplugin-arg-ramet-profile-use=' + meson.project_source_root() / ramet_profile
  # Meson would turn the module's -l flags into paths, which the spec file cannot redirect.
  ramet_libraries = ['-specs=' + ramet_module.get_variable('specs'),
    '-L' + ramet_module.get_variable('library_directory'), '-Wl,-lramet,-lmimalloc']
endif

ramet = declare_dependency(dependencies: ramet_parts, compile_args: ramet_flags,
  link_args: ramet_flags + ramet_libraries)
