/* Sampling with perf_event_open, on the CPU clock: it needs no hardware counters. */
#pragma once

#include "sampler/recorder.h"

typedef struct ThaPerfSampler ThaPerfSampler;

/* Watches nothing yet. Where perf is refused, the error names the setting. */
ThaPerfSampler *tha_perf_sampler_new(guint32 period, GError **error);
void tha_perf_sampler_free(ThaPerfSampler *sampler);

gboolean tha_perf_sampler_sees_kernel(const ThaPerfSampler *sampler);

/* Each also covers the threads and processes that start later. */
gboolean tha_perf_sampler_watch_from_exec(ThaPerfSampler *sampler, guint32 pid, GError **error);
gboolean tha_perf_sampler_watch_process(ThaPerfSampler *sampler, guint32 pid, ThaRecorder *recorder,
                                        GError **error);
/* `cgroup` is a directory, a path as in /proc/PID/cgroup, or NULL for everything. */
gboolean tha_perf_sampler_watch_machine(ThaPerfSampler *sampler, const char *cgroup, GError **error);

/* Becomes readable when a buffer starts to fill. */
int tha_perf_sampler_get_fd(const ThaPerfSampler *sampler);
void tha_perf_sampler_read(ThaPerfSampler *sampler, ThaRecorder *recorder);
/* Stops the events, and reads what is left. */
void tha_perf_sampler_finish(ThaPerfSampler *sampler, ThaRecorder *recorder);
