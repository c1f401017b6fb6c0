core_sources += files(
  'choice.c',
  'columns.c',
  'metric.c',
  'registry.c',
  'table.c',
  'text-table.c',
  'text.c',
  'units.c',
  'view.c',
  'writer.c',
)
