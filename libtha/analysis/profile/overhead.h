/* What tracing cost a run, and which functions' calls caused it. */
#pragma once

#include "analysis/profile/profile.h"

/* From this share of the CPU time, overhead distorts a profile enough to say so. */
#define THA_OVERHEAD_HIGH 0.10

typedef struct {
    const ThaFunction *function;
    guint64 calls;
    guint64 overhead; /* its calls times the cost of the hooks, as the runtime measured that */
    guint64 cpu;      /* with its callees', without the overhead */
} ThaFunctionOverhead;

/* The [tracer] row's share of the CPU time of the profile's threads, from 0 to 1. */
double tha_overhead_get_share(const ThaProfile *profile);

/* A ThaFunctionOverhead for each function that was called, the costliest first. */
GArray *tha_overhead_list(const ThaProfile *profile);

/* The calls that have no entry and exit records. */
guint64 tha_overhead_count_folded_calls(const ThaProfile *profile);
