# Every NAME.SECTION.md here becomes a man page. A new page is found when Meson next configures.
lowdown = find_program('lowdown', required: get_option('man'))
if not lowdown.found()
  subdir_done()
endif

pages = run_command(
  'find', meson.current_source_dir(), '-maxdepth', '1', '-name', '*.[1-8].md', '-printf', '%f\\n',
  check: true,
).stdout().split()

foreach page : pages
  parts = page.split('.')
  custom_target(
    input: page,
    output: '@BASENAME@',
    command: [
      lowdown, '-s', '-tman', '--out-no-smarty',
      '-m', 'title=' + parts[0].to_upper(),
      '-m', 'section=' + parts[1],
      '-m', 'source=tha ' + meson.project_version(),
      '-m', 'volume=Thread Analyzer',
      '-o', '@OUTPUT@', '@INPUT@',
    ],
    install: true,
    install_dir: get_option('mandir') / 'man' + parts[1],
  )
endforeach
