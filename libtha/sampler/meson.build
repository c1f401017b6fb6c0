core_sources += files(
  'address-space.c',
  'code-symbols.c',
  'control.c',
  'frame-rule.c',
  'image.c',
  'kernel-frames.c',
  'perf-ring.c',
  'perf-sampler.c',
  'procfs.c',
  'recorder.c',
  'sample-writer.c',
  'sampling.c',
)

if host_machine.cpu_family() == 'x86_64'
  core_sources += files('ptrace-sampler.c', 'tracee.c')
else
  core_sources += files('ptrace-sampler-generic.c')
endif
