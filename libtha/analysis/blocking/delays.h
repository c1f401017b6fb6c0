/* How much of the critical path was spent behind each lock: the time in which a thread that the path goes on to
 * was still waiting for it. */
#pragma once

#include "analysis/blocking/blocking.h"

typedef struct {
    const ThaLock *key;
    double time; /* in the process where it is longest */
    gboolean estimated;
} ThaDelay;

typedef enum {
    /* For each lock, the part of its wait: see tha_sync_get_wait_time. */
    THA_DELAYS_IN_WAITS,
    /* For each family of locks, all the time that it cost: also CPU time in the calls, and for a mutex, the time
     * that condition waits took to get it back. */
    THA_DELAYS_IN_CALLS,
} ThaDelayKind;

/* ThaDelays, by lock. */
ThaGroups *tha_delays_measure(const ThaBlocking *blocking, ThaDelayKind kind);
