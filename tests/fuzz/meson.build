# Only the build that tests/fuzz/run sets up can link it. The others compile it, so that it keeps up with the library.
if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
  executable('fuzz-reader', 'fuzz-reader.c', dependencies: core_dep, link_args: '-fsanitize=fuzzer')
else
  static_library('fuzz-reader', 'fuzz-reader.c', dependencies: core_dep)
endif
