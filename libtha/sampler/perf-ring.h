/* The buffers that perf events write to, one for each processor, and the decoding of their records. */
#pragma once

#include <linux/perf_event.h>

#include "sampler/recorder.h"

/* What tha_perf_rings_drain expects events to record. */
#define THA_PERF_SAMPLE_TYPE                                                                                       \
    (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

typedef struct {
    int cpu;
    int fd;
    struct perf_event_mmap_page *control;
    guint8 *unwrapped; /* a copy of the record that goes round the end */
} ThaPerfRing;

/* Takes the descriptor if it succeeds; else errno is set. */
gboolean tha_perf_ring_map(ThaPerfRing *ring, int cpu, int fd, gsize size);
void tha_perf_ring_clear(ThaPerfRing *ring);

/* Passes the records of an array of rings to the recorder, in order of time. */
void tha_perf_rings_drain(GArray *rings, ThaRecorder *recorder);
