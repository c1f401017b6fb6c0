/* Waits by lock, waiting function and holding function. */
#pragma once

#include "analysis/blocking/charges.h"

typedef struct {
    const ThaLock *family; /* only the waits for these locks, or NULL */
    gboolean by_thread;    /* keep the waiters' and the holders' threads apart */
    gboolean by_running;   /* and what the holders ran */
} ThaBlameSpec;

typedef struct {
    struct ThaBlameKey {
        ThaWaiter waiter;
        const ThaFunction *holder; /* NULL unless the cause is a thread */
        const ThaThread *holder_thread;
        const ThaFunction *running;
        guint64 cause;
    } key;
    guint64 wait;
    gboolean estimated;
    /* What the holder mostly ran meanwhile: one step in from where it took the lock, or NULL if not known. */
    const ThaFunction *running;
    double running_share;
    guint64 retaking; /* the part of a condition wait that went to taking back `mutex` */
    const ThaLock *mutex;
    GPtrArray *holder_threads; /* in order */
    ThaExample longest;
} ThaBlame;

/* ThaBlames for the query's threads as waiters, and its functions as either side: the longest first, joins last.
 * Those of a lock add up to its wait. */
GArray *tha_blame_list(const ThaBlocking *blocking, const ThaBlameSpec *spec, GError **error);
