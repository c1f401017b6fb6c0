cli_sources = files(
  'cc.c',
  'child.c',
  'commands.c',
  'compiler-line.c',
  'completion.c',
  'diff.c',
  'export.c',
  'help.c',
  'install-paths.c',
  'invocation.c',
  'main.c',
  'options.c',
  'pictures.c',
  'progress.c',
  'record.c',
  'recording.c',
  'terminal.c',
  'viewer.c',
)

tha = executable(
  'tha',
  cli_sources,
  c_args: [
    '-DTHA_BINDIR="@0@"'.format(get_option('bindir')),
    '-DTHA_INCLUDEDIR="@0@"'.format(get_option('includedir')),
    '-DTHA_LIBDIR="@0@"'.format(get_option('libdir')),
  ],
  dependencies: core_dep,
  install: true,
)

install_data('tha.bash', rename: 'tha', install_dir: get_option('datadir') / 'bash-completion' / 'completions')
