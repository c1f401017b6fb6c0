/* The events by which threads wait for one another, in memory and indexed. It points into its trace. */
#pragma once

#include "trace/query.h"

/* A release is stamped just before the real call, so it can precede the wait that it ends by this much. */
#define THA_SYNC_LEAD 20000

/* A wait for a lock, condition, semaphore, barrier, futex or thread. */
typedef struct {
    guint64 start;
    guint64 end;
    guint64 time; /* see tha_sync_get_wait_time */
    guint64 address;
    guint64 mutex;   /* of a condition wait */
    guint64 held_up; /* other_wait since the thread's previous wait; known only where there are barriers */
    guint32 context;
    guint32 object;
    guint8 kind; /* enum tha_tally_kind */
    guint8 failed;
    guint8 open; /* had not ended when the trace did */
} ThaSyncWait;

/* A release or a wake. A lock that is still held at the end has an open release there. */
typedef struct {
    guint64 time;
    guint64 held; /* 0 if unknown */
    const ThaThread *thread;
    guint32 context;
    guint32 taker;
    guint32 object;
    guint8 estimated; /* `held` is known within a tick */
    guint8 open;
} ThaSyncSignal;

typedef enum {
    THA_SYNC_RELEASES,
    THA_SYNC_WAKES,
    THA_SYNC_EXITS, /* threads, under their handles; `time` is when each started */
} ThaSyncStream;

typedef struct ThaSyncLog ThaSyncLog;

ThaSyncLog *tha_sync_log_new(const ThaTrace *trace, GCancellable *cancellable, GError **error);
void tha_sync_log_free(ThaSyncLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaSyncLog, tha_sync_log_free)

/* ThaSyncWaits, in order. */
const GArray *tha_sync_log_get_waits(const ThaSyncLog *log, const ThaThread *thread);
/* The ThaSyncSignals on an address, in order, or NULL. */
const GArray *tha_sync_log_get_signals(const ThaSyncLog *log, const ThaProcess *process, ThaSyncStream stream,
                                       guint64 address);
/* The last one from `from` to `to` that is not open and not by the thread `waiter`, or NULL. */
const ThaSyncSignal *tha_sync_signals_find_last(const GArray *signals, guint64 from, guint64 to,
                                                const ThaThread *waiter);

/* The signal, post or last arrival that ended a wait, or NULL. */
const ThaSyncSignal *tha_sync_log_find_wake(const ThaSyncLog *log, const ThaThread *thread,
                                            const ThaSyncWait *wait);
/* The thread that a join waits for, or NULL. */
const ThaThread *tha_sync_log_find_joined(const ThaSyncLog *log, const ThaThread *thread, const ThaSyncWait *wait);

static inline gboolean tha_sync_is_wait(guint kind)
{
    return kind >= THA_TALLY_MUTEX && kind <= THA_TALLY_SPIN;
}

/* The kinds of wait that have a holder. */
static inline gboolean tha_sync_is_lock_wait(guint kind)
{
    return kind == THA_TALLY_MUTEX || kind == THA_TALLY_RDLOCK || kind == THA_TALLY_WRLOCK ||
           kind == THA_TALLY_SPIN;
}

/* The part of a call that counts as waiting: the time suspended, or for a spinlock all of it. */
static inline guint64 tha_sync_get_wait_time(guint kind, guint64 wall, guint64 off)
{
    return kind == THA_TALLY_SPIN ? wall : off;
}

/* The length of the part of a span that lies in a range whose `to` is set. */
static inline guint64 tha_range_overlap(ThaRange range, guint64 start, guint64 end)
{
    start = MAX(start, range.from);
    end = MIN(end, range.to);
    return end > start ? end - start : 0;
}
