runtime_sources = files(
  'base/clock.c',
  'base/containers.c',
  'base/libraries.c',
  'base/patches.c',
  'base/real.c',
  'base/system.c',
  'base/text.c',
  'hooks.c',
  'process/calibration.c',
  'process/descriptors.c',
  'process/directory.c',
  'process/header.c',
  'process/images.c',
  'process/keeper.c',
  'process/mappings.c',
  'process/messages.c',
  'process/module-files.c',
  'process/modules.c',
  'process/objects.c',
  'process/pause.c',
  'process/process.c',
  'process/settings.c',
  'process/store.c',
  'process/ticker.c',
  'thread/contexts.c',
  'thread/cpu-time.c',
  'thread/folding.c',
  'thread/frames.c',
  'thread/holds.c',
  'thread/jumps.c',
  'thread/locks.c',
  'thread/probes.c',
  'thread/shelves.c',
  'thread/slices.c',
  'thread/stack.c',
  'thread/steps.c',
  'thread/streams.c',
  'thread/tallies.c',
  'thread/threads.c',
  'thread/timing.c',
  'thread/unwinding.c',
  'thread/waits.c',
  'wrappers/allocations.c',
  'wrappers/calls.c',
  'wrappers/conditions.c',
  'wrappers/fibers.c',
  'wrappers/futexes.c',
  'wrappers/io.c',
  'wrappers/jumps.c',
  'wrappers/mutexes.c',
  'wrappers/openmp-gcc.c',
  'wrappers/openmp-llvm.c',
  'wrappers/openmp.c',
  'wrappers/privileges.c',
  'wrappers/processes.c',
  'wrappers/stdio-calls.c',
  'wrappers/sync.c',
  'wrappers/threads.c',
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
