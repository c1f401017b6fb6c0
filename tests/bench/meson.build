frames = executable('frames', 'frames.c', dependencies: core_dep)

benchmark(
  'bench',
  find_program('run.py'),
  args: ['--build', meson.project_build_root()],
  depends: frames,
  timeout: 0,
  verbose: true,
)
