/* Two runs side by side. Their parts are matched by name, so they may come from different builds or machines. */
#pragma once

#include "analysis/profile.h"

typedef enum {
    THA_RUN_BASE,
    THA_RUN_NEW,
    THA_RUNS,
} ThaRun;

typedef enum {
    THA_COMPARE_FUNCTIONS,
    THA_COMPARE_THREADS,
    THA_COMPARE_MODULES,
    THA_COMPARE_LOCKS,
} ThaCompareBy;

/* A function, thread, module or lock in one run. The pointers that do not apply are NULL. */
typedef struct {
    const char *name; /* NULL if the run has no such part */
    const ThaFunction *function;
    const ThaThread *thread;
    ThaCosts own; /* of a lock: its waits, with its acquisitions as calls and its hold time as wall */
    ThaCosts incl;
} ThaComparedPart;

typedef struct {
    ThaComparedPart parts[THA_RUNS];
} ThaComparedPair;

/* A ThaComparedPair for each part of either run, in no set order. The profiles must outlive it. Fails with
 * THA_ERROR_NO_TRACE if the runs have nothing in common. */
GArray *tha_comparison_match(const ThaProfile *const profiles[THA_RUNS], ThaCompareBy by, const ThaQuery *query,
                             GCancellable *cancellable, GError **error);
