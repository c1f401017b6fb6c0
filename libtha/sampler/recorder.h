/* Turns what a sampler sees into a samples file. It follows processes and threads, and writes those that get a
 * sample. Events come in order of time, which is CLOCK_MONOTONIC; what happened before the first is read from
 * /proc. */
#pragma once

#include "sampler/procfs.h"
#include "sampler/registers.h"

typedef struct ThaRecorder ThaRecorder;

/* A thread at an instant. */
typedef struct {
    guint64 time;
    guint32 pid;
    guint32 tid;
} ThaTaskEvent;

typedef struct {
    guint32 hits;
    const ThaSnapshot *user; /* NULL for a thread of the kernel */
    const guint64 *kernel;   /* addresses, innermost first */
    gsize n_kernel;
} ThaRawSample;

/* `flags` are enum tha_samples_flag. */
ThaRecorder *tha_recorder_new(const char *directory, guint32 period, guint32 flags, GError **error);
void tha_recorder_free(ThaRecorder *recorder);

/* Writes a thread that already runs, so that it shows even if it gets no sample. FALSE if it is known already. */
gboolean tha_recorder_adopt(ThaRecorder *recorder, guint32 pid, guint32 tid);
void tha_recorder_fork(ThaRecorder *recorder, const ThaTaskEvent *child, guint32 parent_pid, guint32 parent_tid);
void tha_recorder_exec(ThaRecorder *recorder, const ThaTaskEvent *event, const char *name);
void tha_recorder_rename(ThaRecorder *recorder, const ThaTaskEvent *event, const char *name);
void tha_recorder_map(ThaRecorder *recorder, const ThaTaskEvent *event, const ThaMapping *mapping);
void tha_recorder_exit(ThaRecorder *recorder, const ThaTaskEvent *event);
void tha_recorder_sample(ThaRecorder *recorder, const ThaTaskEvent *event, const ThaRawSample *sample);
void tha_recorder_lose(ThaRecorder *recorder, guint64 count);
/* At the end: what all the threads used while they were sampled. */
void tha_recorder_set_cpu_time(ThaRecorder *recorder, guint64 cpu);

guint64 tha_recorder_count_hits(const ThaRecorder *recorder);
/* See tha_sample_writer_flush. */
gboolean tha_recorder_flush(ThaRecorder *recorder, gboolean finished, GError **error);
