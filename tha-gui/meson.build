gui_deps = [
  dependency('gtk4', version: '>= 4.8', required: get_option('gui'), include_type: 'system'),
  dependency('libadwaita-1', version: '>= 1.2', required: get_option('gui'), include_type: 'system'),
  dependency('gtksourceview-5', required: get_option('gui'), include_type: 'system'),
]
foreach dep : gui_deps
  if not dep.found()
    subdir_done()
  endif
endforeach

tha_gui = executable(
  'tha-gui',
  'main.c',
  'canvas/canvas.c',
  'canvas/chart-pane.c',
  'canvas/gestures.c',
  'canvas/spots.c',
  'core/file-chooser.c',
  'core/job.c',
  'core/pane.c',
  'core/scope.c',
  'core/scrollable.c',
  'core/session.c',
  'core/widgets.c',
  'pages/both-runs.c',
  'pages/compare.c',
  'pages/controls.c',
  'pages/flame.c',
  'pages/function.c',
  'pages/gprof.c',
  'pages/graphs.c',
  'pages/meter.c',
  'pages/source.c',
  'pages/stacks.c',
  'pages/summary.c',
  'pages/tables.c',
  'pages/timeline.c',
  'table/arrangement.c',
  'table/export.c',
  'table/folds.c',
  'table/grid.c',
  'table/line.c',
  'table/listing.c',
  'table/menus.c',
  'table/table-pane.c',
  'window/filter-sheet.c',
  'window/footer.c',
  'window/hierarchy.c',
  'window/links.c',
  'window/metric-sheet.c',
  'window/navigator.c',
  'window/sheet.c',
  'window/shortcuts.c',
  'window/view-menu.c',
  'window/window.c',
  'window/workspace.c',
  import('gnome').compile_resources('resources', 'data/resources.xml', source_dir: 'data'),
  dependencies: [core_dep, gui_deps],
  install: true,
)

install_data('data/org.tha.Viewer.desktop', install_dir: get_option('datadir') / 'applications')
install_data('data/org.tha.Viewer.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')
