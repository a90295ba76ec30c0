gcc_plugin_dir = run_command(cxx.cmd_array(), '-print-file-name=plugin', check: true).stdout().strip()
if cxx.get_id() != 'gcc' or not import('fs').exists(gcc_plugin_dir / 'include' / 'gcc-plugin.h')
  error('CC and CXX must name a GCC whose plugin headers are installed (Debian: gcc-N-plugin-dev)')
endif

# Under /usr it goes where -fplugin=ramet looks.  Either way, each GCC version has its own.
if get_option('prefix') == '/usr' and gcc_plugin_dir.startswith('/usr/')
  plugin_dir = gcc_plugin_dir
else
  plugin_dir = get_option('prefix') / get_option('libdir') / 'ramet' / 'gcc-' + cxx.version()
endif

plugin_sources = []
subdir('base')
subdir('library')
subdir('lift')
subdir('apply')
subdir('instrument')
subdir('driver')

plugin = shared_module('ramet', plugin_sources,
  name_prefix: '',
  cpp_args: ['-fno-rtti', '-fno-exceptions', '-isystem', gcc_plugin_dir / 'include'],
  # The compiler has no shared C++ library loaded, and loading one would slow every run of it.
  link_args: ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL'],
  gnu_symbol_visibility: 'inlineshidden',
  dependencies: analyses,
  install: true,
  install_dir: plugin_dir)
