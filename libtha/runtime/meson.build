runtime_sources = files(
  'allocations.c',
  'calibration.c',
  'calls.c',
  'clock.c',
  'containers.c',
  'contexts.c',
  'cpu-time.c',
  'descriptors.c',
  'directory.c',
  'folding.c',
  'frames.c',
  'holds.c',
  'hooks.c',
  'jumps.c',
  'keeper.c',
  'libraries.c',
  'locks.c',
  'module-files.c',
  'modules.c',
  'objects.c',
  'openmp-gcc.c',
  'openmp-llvm.c',
  'openmp.c',
  'patches.c',
  'pause.c',
  'probes.c',
  'process.c',
  'real.c',
  'settings.c',
  'shelves.c',
  'slices.c',
  'stack.c',
  'stdio-calls.c',
  'steps.c',
  'store.c',
  'streams.c',
  'system.c',
  'tallies.c',
  'text.c',
  'threads.c',
  'ticker.c',
  'timing.c',
  'unwinding.c',
  'waits.c',
  'wrap-futex.c',
  'wrap-io.c',
  'wrap-jumps.c',
  'wrap-mutex.c',
  'wrap-process.c',
  'wrap-sync.c',
  'wrap-threads.c',
)

runtime_map = configure_file(
  input: 'libtha.map.in',
  output: 'libtha.map',
  configuration: {'BASE_VERSION': host_machine.cpu_family() == 'aarch64' ? 'GLIBC_2.17' : 'GLIBC_2.2.5'},
)

# A module, so that Meson makes no libtha.so link: that name is the linker script below.
runtime_lib = shared_module(
  'tha',
  runtime_sources,
  name_suffix: 'so.0',
  include_directories: libtha_include,
  # Our threads.h must not hide libc's.
  implicit_include_directories: false,
  dependencies: dependency('threads'),
  gnu_symbol_visibility: 'hidden',
  # The wrappers need libc's plain names, and the keeper has no stack canary to read.
  c_args: [
    '-U_FORTIFY_SOURCE',
    '-U_FILE_OFFSET_BITS',
    '-fno-builtin',
    '-fno-stack-protector',
    '-fasynchronous-unwind-tables',
  ] + cc.get_supported_arguments('-fno-tree-vectorize', '-mno-outline-atomics'),
  link_args: [
    '-static-libgcc',
    '-Wl,-soname,libtha.so.0,-z,now,-z,nodelete,-z,defs,-Bsymbolic-functions,--exclude-libs,ALL',
    '-Wl,--version-script,' + meson.current_build_dir() / 'libtha.map',
  ],
  link_depends: runtime_map,
  override_options: ['optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false'],
  install: true,
)

runtime_anchor = custom_target(
  input: 'anchor.c',
  output: 'libtha-anchor.o',
  depends: runtime_lib,
  command: cc.cmd_array() + get_option('c_args') + [
    '-c', '-fPIC', '-fno-lto', '-Wno-attributes', '-I' + meson.current_source_dir() / '..', '@INPUT@', '-o', '@OUTPUT@',
  ],
  install: true,
  install_dir: get_option('libdir'),
  install_tag: 'devel',
)

configure_file(input: 'libtha.ld', output: 'libtha.so', configuration: {'ANCHOR': 'libtha-anchor.o'}, install_dir: get_option('libdir'))

install_headers('tha.h')

runtime_dep = declare_dependency(
  sources: runtime_anchor,
  include_directories: include_directories('.'),
  link_args: [runtime_lib.full_path(), '-Wl,-rpath,' + meson.current_build_dir()],
  dependencies: dependency('threads'),
)
