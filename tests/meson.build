subdir('unit')
subdir('fuzz')

pytest = find_program('pytest-3', 'pytest', required: false, disabler: true)
# tests/support finds the runtime and the programs through THA_TEST_BUILD.
test_env = environment({'THA_TEST_BUILD': meson.project_build_root(), 'PYTHONDONTWRITEBYTECODE': '1'})

pytest_suites = ['e2e']
if is_variable('tha_gui')
  pytest_suites += 'gui'
endif
foreach suite : pytest_suites
  test(
    suite,
    pytest,
    args: [
      meson.current_source_dir() / suite,
      '--verbose',
      '--junit-xml', meson.project_build_root() / 'meson-logs' / 'pytest-@0@.xml'.format(suite),
    ],
    env: test_env,
    suite: suite,
    # These compare measured times, so they do not compete with other tests.
    is_parallel: false,
    verbose: true,
    timeout: 3600,
  )
endforeach

subdir('bench')
