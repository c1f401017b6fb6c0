/* The totals of each lock, condition variable, semaphore, barrier and futex. */
#pragma once

#include "analysis/blocking/blocking.h"

typedef enum {
    THA_LOCK_P50,
    THA_LOCK_P90,
    THA_LOCK_P99,
    THA_LOCK_PERCENTILES
} ThaLockPercentile;

/* A stretch of one thread's time to look at as an example. The thread is NULL if there is none. */
typedef struct {
    const ThaThread *thread;
    guint64 start;
    guint64 end;
} ThaExample;

/* Makes it this stretch, if that is longer. */
void tha_example_offer(ThaExample *example, const ThaThread *thread, guint64 start, guint64 end);

typedef struct {
    const ThaLock *lock;
    guint64 acquisitions; /* of what cannot be held: the waits */
    guint64 contended;
    guint64 wait;
    guint64 spin; /* CPU time in the calls that waited, which `wait` leaves out */
    guint64 max_wait;
    guint64 percentiles[THA_LOCK_PERCENTILES]; /* of the contended waits */
    guint64 hold;
    guint64 max_hold;
    guint64 on_path;              /* the part of `wait` that held up the critical path */
    const ThaFunction *main_user; /* that held it, or else waited for it, the longest */
    ThaExample longest;           /* wait */
    gboolean thinned;             /* the percentiles are estimates */
    gboolean hold_estimated;
    gboolean on_path_estimated;
} ThaLockTotals;

/* A ThaLockTotals for each lock that the query's threads and functions used, the most waited for first. */
GArray *tha_locks_list(const ThaBlocking *blocking);
