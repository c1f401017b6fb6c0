/* The events by which threads wait for one another, in memory, with each wait linked to what ended it. There can be
 * millions, so what repeats from one event to the next is kept once, in a site, and past a limit they are thinned
 * out (sieve.h). The log points into its trace. */
#pragma once

#include "trace/query.h"

typedef enum {
    THA_SYNC_RELEASES,
    THA_SYNC_WAKES,
    THA_SYNC_EXITS, /* threads, under their handles; the time is when each started */
} ThaSyncStream;

typedef struct {
    const ThaThread *thread;
    guint64 address;
    guint32 context;
    guint32 taker; /* the context that took the lock */
    guint32 object;
    guint8 stream;  /* ThaSyncStream */
    guint8 guessed; /* the hold was not timed, and `held` is what it stands for */
    guint16 open;   /* the lock was still held at the end, and counts as released there */
} ThaSignalSite;

/* A release, a wake or an exit. */
typedef struct {
    guint64 time;
    guint64 held;
    const ThaSignalSite *site;
} ThaSyncSignal;

typedef struct {
    const ThaThread *thread;
    guint64 address;
    guint64 mutex; /* of a condition wait */
    guint32 context;
    guint32 object;
    guint32 kind; /* enum tha_tally_kind */
    guint16 failed;
    guint16 open; /* had not ended when the trace did */
    /* The rest follows from the above. */
    guint index;                  /* in tha_sync_log_get_sites */
    const GArray *signals;        /* the ThaSyncSignals that can end such a wait, in order, or NULL */
    const GArray *mutex_releases; /* likewise for the mutex */
} ThaWaitSite;

/* A wait for a lock, condition, semaphore, barrier, futex or thread. */
typedef struct {
    guint64 start;
    guint64 end;
    const ThaWaitSite *site;
    /* The last release before its end, or the signal, post or last arrival; NULL if it failed or is open. For a
     * join, whatever its outcome, the exit of the thread. */
    const ThaSyncSignal *ender;
    float busy;    /* the part of the call that is not waiting: see tha_sync_get_wait_time */
    float held_up; /* other_wait since the thread's previous wait; known only where there are barriers */
} ThaSyncWait;

typedef struct ThaSyncLog ThaSyncLog;

ThaSyncLog *tha_sync_log_new(const ThaTrace *trace, GCancellable *cancellable, GError **error);
void tha_sync_log_free(ThaSyncLog *log);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaSyncLog, tha_sync_log_free)

/* ThaSyncWaits, in order. */
const GArray *tha_sync_log_get_waits(const ThaSyncLog *log, const ThaThread *thread);
/* That of its ThaSieve: 1 if it has every event. */
guint64 tha_sync_log_get_stride(const ThaSyncLog *log);
/* Every ThaWaitSite. Two may be alike. */
const GPtrArray *tha_sync_log_get_sites(const ThaSyncLog *log);
/* The ThaSyncSignals on an address, in order, or NULL. */
const GArray *tha_sync_log_get_signals(const ThaSyncLog *log, const ThaProcess *process, ThaSyncStream stream,
                                       guint64 address);

/* The last release of a condition wait's mutex by another thread between the signal and the wait's end, or NULL. */
const ThaSyncSignal *tha_sync_wait_find_mutex_release(const ThaSyncWait *wait);

/* NULL if it is not known. */
static inline const ThaThread *tha_sync_wait_get_ender(const ThaSyncWait *wait)
{
    return wait->ender ? wait->ender->site->thread : NULL;
}

/* The part of the call that counts as waiting, from 0 to 1. */
static inline double tha_sync_wait_get_share(const ThaSyncWait *wait)
{
    return MAX(0, 1 - (double)wait->busy / MAX(wait->end - wait->start, 1));
}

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

/* The part of a call on an object that counts as waiting: the time suspended, or all of it where threads spin. */
guint64 tha_sync_get_wait_time(const ThaProcess *process, guint32 object, guint kind, guint64 wall, guint64 off);

/* The length of the part of a span that lies in a range whose `to` is set. */
static inline guint64 tha_range_overlap(ThaRange range, guint64 start, guint64 end)
{
    start = MAX(start, range.from);
    end = MIN(end, range.to);
    return end > start ? end - start : 0;
}
