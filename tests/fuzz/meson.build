# Only in the build that tests/fuzz/run sets up.
if get_option('c_args').contains('-fsanitize=fuzzer-no-link')
  executable('fuzz-reader', 'fuzz-reader.c', dependencies: core_dep, link_args: '-fsanitize=fuzzer')
endif
