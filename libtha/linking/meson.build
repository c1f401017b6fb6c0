# The ways in which other builds get libtha: pkg-config, CMake, and `tha cc` where it does not see the link.

import('pkgconfig').generate(
  name: 'tha',
  description: 'Thread Analyzer: traces the calls, waits and I/O of a threaded program',
  extra_cflags: ['-finstrument-functions', '-pthread'],
  libraries: ['-L${libdir}', '-ltha', '-pthread'] + (get_option('prefix') == '/usr' ? [] : ['-Wl,-rpath,${libdir}']),
)

# Not made with Meson's cmake module, which would need CMake to build tha.
foreach name : ['thaConfig.cmake', 'thaConfigVersion.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {'version': meson.project_version(), 'includedir': get_option('prefix') / get_option('includedir')},
    format: 'cmake@',
    install_dir: get_option('libdir') / 'cmake' / 'tha',
  )
endforeach

if not get_option('runtime_only')
  install_headers('tha-loader.h')
  # For `tha cc` in the build tree.
  foreach header : ['../runtime/tha.h', 'tha-loader.h']
    import('fs').copyfile(header)
  endforeach
endif

meson.add_install_script('update-linker-cache')
