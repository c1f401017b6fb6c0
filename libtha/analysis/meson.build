core_sources += files(
  'attribution.c',
  'breakdown.c',
  'call-reader.c',
  'calls.c',
  'costs.c',
  'cutter.c',
  'cycles.c',
  'durations.c',
  'event-walk.c',
  'portions.c',
  'profile.c',
  'series.c',
)
