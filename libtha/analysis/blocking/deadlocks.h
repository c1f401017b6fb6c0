/* Who waited for whom when the trace ended, or was loaded. */
#pragma once

#include "analysis/groups.h"
#include "trace/trace.h"

typedef struct {
    const ThaThread *thread;
    const ThaHeldLock *lock; /* NULL in a join */
} ThaBlocker;

typedef struct {
    const ThaThread *thread;
    ThaBlocker blocker;
} ThaDeadlockLink;

typedef struct {
    /* For each thread: the ThaBlockers that hold its lock or that it joins, or NULL. Threads may share one. */
    const GArray **blockers;
    guint8 *stuck;     /* for each thread: it is in a cycle, or waits for one that is, without a timeout */
    guint *cycle_of;   /* for each thread: its cycle, from 1, or 0 */
    GPtrArray *cycles; /* GArrays of ThaDeadlockLink, in which each thread waits for the next */
    ThaGroups *owners;
} ThaDeadlocks;

ThaDeadlocks *tha_deadlocks_find(const ThaTrace *trace);
void tha_deadlocks_free(ThaDeadlocks *deadlocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaDeadlocks, tha_deadlocks_free)

/* Whether a process that did not exit had each of its threads waiting for some other, without a timeout. That is a
 * deadlock too, unless a signal handler or another process is to wake one. */
gboolean tha_process_is_stalled(const ThaProcess *process);
