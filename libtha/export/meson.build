core_sources += files(
  'callgrind.c',
  'chrome.c',
  'export.c',
  'folded.c',
  'pprof.c',
)
