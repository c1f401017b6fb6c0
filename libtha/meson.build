libtha_include = include_directories('.')

subdir('runtime')
subdir('linking')
if get_option('runtime_only')
  subdir_done()
endif

core_deps = [
  dependency('gio-unix-2.0', version: '>= 2.74', include_type: 'system'),
  dependency('pangocairo', include_type: 'system'),
  dependency('libdw', include_type: 'system'),
  dependency('libelf', include_type: 'system'),
  cc.find_library('iberty'),
  cc.find_library('m'),
]

# Everything that tha and tha-gui share. Each layer adds its files.
core_sources = []
subdir('sampler')
subdir('trace')
subdir('analysis')
subdir('report')
subdir('export')
subdir('chart')

core_lib = static_library('tha-core', core_sources, include_directories: libtha_include, dependencies: core_deps)
core_dep = declare_dependency(link_with: core_lib, include_directories: libtha_include, dependencies: core_deps)

subdir('cli')
