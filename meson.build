project('ramet', 'c', 'cpp',
  version: '0.1.0',
  license: ['GPL-3.0-or-later', 'MIT'],
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'cpp_std=gnu++17', 'buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
cxx = meson.get_compiler('cpp')
pkgconfig = import('pkgconfig')
add_project_arguments('-D_GNU_SOURCE', '-DRAMET_VERSION="@0@"'.format(meson.project_version()),
  language: ['c', 'cpp'])

subdir('analyses')
subdir('plugin')
subdir('runtime')
subdir('tools')
subdir('integration')
if not meson.is_subproject()
  subdir('testsuite')
endif
