analyses_sources = []
subdir('support')
subdir('profile')
subdir('plan')
subdir('contexts')
subdir('record')
subdir('ir')
subdir('ssa')
subdir('solver')
subdir('library')
subdir('cost')
subdir('specialize')
subdir('values')

# A private copy: cc1 and lto1 export only part of libiberty, and of another version.
libiberty = cc.find_library('iberty', static: true, has_headers: 'libiberty/hashtab.h',
  dirs: get_option('libiberty_dirs'))
libm = cc.find_library('m')
analyses_include = include_directories('.')

analyses = declare_dependency(
  link_with: static_library('analyses', analyses_sources,
    include_directories: analyses_include, pic: true, gnu_symbol_visibility: 'hidden'),
  include_directories: analyses_include,
  dependencies: [libiberty, libm])
