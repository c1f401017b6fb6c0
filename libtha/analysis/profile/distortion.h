/* Tells the hooks' time from the program's, within the CPU time that was measured. */
#pragma once

#include "trace/trace.h"

/* A context's CPU time as clocks and ticks give it, hooks included. */
typedef struct {
    guint64 all;
    guint64 in_long_stretches; /* which holds no hooks */
} ThaMeasuredCpu;

/* The program's own time in a context, outside long stretches, is the sum of three parts. */
typedef struct {
    float of_measured;   /* a fraction of the time measured there */
    float per_call;      /* nanoseconds for each call of it */
    float per_call_made; /* and for each call from it */
} ThaOwnTime;

/* Takes each context's time over the thread's life, and returns a rule for each; free it. NULL if the hooks took
 * too little of the thread to matter. */
ThaOwnTime *tha_distortion_find_own_times(const ThaThread *thread, const ThaMeasuredCpu *measured);
