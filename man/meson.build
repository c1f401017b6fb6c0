# Every NAME.SECTION.md here becomes a man page. A new page is found when Meson next configures.
lowdown = find_program('lowdown', required: get_option('man'))
if not lowdown.found()
  subdir_done()
endif

to_roff = find_program('to-roff')
pages = run_command(
  'find', meson.current_source_dir(), '-maxdepth', '1', '-name', '*.[1-8].md', '-printf', '%f\\n',
  check: true,
).stdout().split()

foreach page : pages
  custom_target(
    input: page,
    output: '@BASENAME@',
    command: [to_roff, lowdown, meson.project_version(), '@INPUT@', '@OUTPUT@'],
    install: true,
    install_dir: get_option('mandir') / 'man' + page.split('.')[1],
  )
endforeach
