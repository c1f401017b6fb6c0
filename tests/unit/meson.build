# NAME stands for test-NAME.c, a GLib test program linked with the core library.
unit_tests = [
  'charts',
  'names',
  'palette',
  'profile',
  'trace',
  'trace-model',
  'tables',
]

trace_builder = static_library('trace-builder', '../support/trace-builder.c', dependencies: core_dep)

foreach name : unit_tests
  test(
    name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: core_dep, link_with: trace_builder),
    env: {'G_TEST_SRCDIR': meson.current_source_dir(), 'G_TEST_BUILDDIR': meson.current_build_dir()},
    protocol: 'tap',
    suite: 'unit',
    timeout: 300,
  )
endforeach
