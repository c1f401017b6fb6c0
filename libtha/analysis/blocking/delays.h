/* How much of the critical path was spent behind each lock: the time in which a thread that the path goes on to
 * was still waiting for it. */
#pragma once

#include "analysis/blocking/blocking.h"

typedef struct {
    const ThaLock *key;
    double time; /* in the process where it is longest */
    gboolean estimated;
} ThaDelay;

/* ThaDelays by lock, or by family of locks. */
ThaGroups *tha_delays_measure(const ThaBlocking *blocking, gboolean by_family);
