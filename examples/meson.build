example_programs = []
foreach name : ['philosophers', 'pipeline', 'cache']
  example_programs += executable(
    name,
    name + '.c',
    c_args: '-finstrument-functions',
    dependencies: [runtime_dep, dependency('threads')],
  )
endforeach
