benchmark('bench', find_program('run.py'), args: ['--build', meson.project_build_root()], timeout: 0, verbose: true)
