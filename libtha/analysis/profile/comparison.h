/* Two runs side by side. Their parts are matched by name, so they may come from different builds or machines. */
#pragma once

#include "analysis/profile/profile.h"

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

typedef enum {
    THA_LOCK_AMOUNT_WAIT,
    THA_LOCK_AMOUNT_HOLD,
    THA_LOCK_AMOUNT_ACQUISITIONS,
    THA_LOCK_AMOUNT_CONTENDED,
    THA_LOCK_AMOUNTS,
} ThaLockAmount;

/* A function, thread, module or lock in one run. The pointers that do not apply are NULL. */
typedef struct {
    const char *name; /* NULL if the run has no such part */
    const ThaFunction *function;
    const ThaThread *thread;
    ThaCosts own; /* of a lock: its waits, and whether its hold time is an estimate */
    ThaCosts incl;
    guint64 lock[THA_LOCK_AMOUNTS];
} ThaComparedPart;

typedef struct {
    ThaComparedPart parts[THA_RUNS];
} ThaComparedPair;

/* A ThaComparedPair for each part of either run, in no set order. Free it before the profiles. Fails with
 * THA_ERROR_NO_TRACE if the runs have nothing in common. */
GArray *tha_comparison_match(const ThaProfile *const profiles[THA_RUNS], ThaCompareBy by, const ThaQuery *query,
                             GCancellable *cancellable, GError **error);
