core_sources += files(
  'cycles.c',
  'durations.c',
)
