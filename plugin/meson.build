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
  'allocators.cc',
  'apply.cc',
  'attributes.cc',
  'borrow.cc',
  'clone.cc',
  'constants.cc',
  'contexts.cc',
  'contexts_unit.cc',
  'dependencies.cc',
  'dumps.cc',
  'edit.cc',
  'fallback.cc',
  'guards.cc',
  'frames.cc',
  'instrument.cc',
  'instrument_accesses.cc',
  'instrument_calls.cc',
  'instrument_values.cc',
  'library.cc',
  'lift.cc',
  'lift_body.cc',
  'lift_calls.cc',
  'lift_data.cc',
  'lift_operands.cc',
  'lift_statements.cc',
  'link_checks.cc',
  'main.cc',
  'observe.cc',
  'options.cc',
  'pass.cc',
  'program.cc',
  'record.cc',
  'references.cc',
  'rewrite.cc',
  'small_copies.cc',
  'source_lines.cc',
  'specialize_pass.cc',
  'thunks.cc',
  'unfit_profile.cc',
  'warnings.cc',
  'wrappers.cc',
  name_prefix: '',
  cpp_args: ['-fno-rtti', '-fno-exceptions', '-isystem', gcc_plugin_dir / 'include'],
  # The compiler has no shared C++ library loaded, and loading one would slow every run of it.
  link_args: ['-static-libstdc++', '-static-libgcc', '-Wl,--exclude-libs,ALL'],
  gnu_symbol_visibility: 'inlineshidden',
  dependencies: analyses,
  install: true,
  install_dir: plugin_dir)
