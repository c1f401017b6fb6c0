/* The critical path by thread and function. */
#pragma once

#include "analysis/blocking/locks.h"

typedef struct {
    struct ThaPathTimeKey {
        const ThaThread *thread; /* NULL if threads are merged */
        const ThaFunction *function;
    } key;
    double time;
    double inclusive;
    gboolean estimated;
    ThaExample longest; /* of the thread's stretches on the path */
} ThaPathTime;

/* The ThaPathTimes of the query's threads within `range`, the longest first. */
ThaGroups *tha_path_times_measure(const ThaBlocking *blocking, ThaRange range, gboolean merge_threads,
                                  GError **error);
