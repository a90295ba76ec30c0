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

plugin = shared_module('ramet',
  'base/allocators.cc', 'base/borrow.cc', 'base/constants.cc', 'base/dumps.cc', 'base/frames.cc',
  'base/library.cc', 'base/options.cc', 'base/pass.cc', 'base/program.cc', 'base/source_lines.cc',
  'base/thunks.cc', 'base/warnings.cc', 'base/wrappers.cc',
  'lift/body.cc', 'lift/calls.cc', 'lift/data.cc', 'lift/lift.cc', 'lift/observe.cc',
  'lift/operands.cc', 'lift/references.cc', 'lift/statements.cc', 'lift/unfit_profile.cc',
  'lift/unit.cc',
  'apply/apply.cc', 'apply/clone.cc', 'apply/edit.cc', 'apply/fallback.cc', 'apply/guards.cc',
  'apply/record.cc', 'apply/rewrite.cc', 'apply/speculate.cc',
  'instrument/accesses.cc', 'instrument/calls.cc', 'instrument/instrument.cc',
  'instrument/values.cc',
  'driver/attributes.cc', 'driver/contexts_pass.cc', 'driver/dependencies.cc',
  'driver/link_checks.cc', 'driver/main.cc', 'driver/specialize_pass.cc',
  name_prefix: '',
  cpp_args: ['-fno-rtti', '-fno-exceptions', '-isystem', gcc_plugin_dir / 'include'],
  # The compiler has no shared C++ library loaded, and loading one would slow every run of it.
  link_args: ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL'],
  gnu_symbol_visibility: 'inlineshidden',
  dependencies: analyses,
  install: true,
  install_dir: plugin_dir)
