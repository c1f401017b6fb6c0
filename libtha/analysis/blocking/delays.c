#include "analysis/blocking/delays.h"

#include "analysis/time-search.h"

typedef struct {
    struct ProcessKey {
        const ThaLock *lock;
        const ThaProcess *process;
    } key;
    double seen;
    double unseen;
    guint64 earliest; /* waits come latest first, and what lies after this is counted already */
} ProcessDelay;

typedef struct {
    const ThaBlocking *blocking;
    gboolean by_family;
    ThaGroups *delays;
} Measure;

static ProcessDelay *get_delay(const Measure *measure, const ThaThread *thread, guint32 object, guint kind)
{
    const ThaLock *lock = tha_namer_get_lock(measure->blocking->namer, thread->process, object, kind);

    return tha_groups_get(measure->delays,
                          &(struct ProcessKey){measure->by_family ? lock->family : lock, thread->process});
}

static void add_span(const Measure *measure, ProcessDelay *delay, guint64 start, guint64 end)
{
    if (delay->earliest == 0)
        delay->earliest = G_MAXUINT64;
    delay->seen += tha_range_overlap(measure->blocking->profile->range, start, MIN(end, delay->earliest));
    delay->earliest = CLAMP(start, 1, delay->earliest);
}

static void add_wait(const Measure *measure, const ThaThread *thread, const ThaSyncWait *wait)
{
    guint64 end = wait->end;
    ThaHandover handover;

    if (wait->kind == THA_TALLY_CONDITION && tha_handover_find(measure->blocking->log, thread, wait, &handover) &&
        handover.kind == THA_HANDOVER_RELEASE) {
        end -= handover.waited;
        add_span(measure, get_delay(measure, thread, handover.object, THA_TALLY_MUTEX), end, wait->end);
    }
    add_span(measure, get_delay(measure, thread, wait->object, wait->kind), wait->start, end);
}

static void add_segment(const Measure *measure, const ThaPathSegment *segment)
{
    const GArray *waits = tha_sync_log_get_waits(measure->blocking->log, segment->thread);
    guint count = tha_time_search(waits, offsetof(ThaSyncWait, end), segment->end);

    if (!tha_profile_get_thread(measure->blocking->profile, segment->thread))
        return;
    while (count > 0 && g_array_index(waits, ThaSyncWait, count - 1).end > segment->start)
        add_wait(measure, segment->thread, &g_array_index(waits, ThaSyncWait, --count));
}

static void measure_along(ThaGroups *delays, const ThaBlocking *blocking, const ThaPath *path, gboolean by_family)
{
    g_autofree double *shares = tha_blocking_measure_shares(blocking, path);
    g_autoptr(ThaGroups) in_processes = THA_GROUPS_NEW(ProcessDelay);
    Measure measure = {blocking, by_family, in_processes};
    ThaRange range = blocking->profile->range;

    for (guint i = path->segments->len; i-- > 0;)
        add_segment(&measure, &g_array_index(path->segments, ThaPathSegment, i));
    for (guint i = 0; i < blocking->accounts->items->len; i++) {
        const ThaAccount *account = blocking->accounts->items->pdata[i];
        const ThaThread *thread = account->key.thread;

        /* Waits without events are taken to be spread evenly over their thread's time. */
        if (tha_account_is_thinned(account))
            get_delay(&measure, thread, account->key.object, account->key.kind)->unseen +=
                (account->total.wall - account->seen.wall) * shares[thread->index];
    }
    for (guint i = 0; i < in_processes->items->len; i++) {
        const ProcessDelay *found = in_processes->items->pdata[i];
        ThaDelay *delay = tha_groups_get(delays, &found->key.lock);
        double length = MAX(tha_range_overlap(range, found->key.process->start, found->key.process->end), 1);
        double time = found->seen + MIN(found->unseen, length) * MAX(0, 1 - found->seen / length);

        if (time > delay->time)
            *delay = (ThaDelay){found->key.lock, time, found->unseen > 0};
    }
}

ThaGroups *tha_delays_measure(const ThaBlocking *blocking, gboolean by_family)
{
    ThaGroups *delays = THA_GROUPS_NEW(ThaDelay);
    /* A holder that comes back again and again without ever waiting takes over the whole path at the last wait
     * behind it. The earlier waits held the program up just as much, and only the waiter's own way shows them. */
    g_autoptr(ThaPath) waiters = tha_path_new_from_log(blocking->trace, blocking->log, blocking->ends, TRUE);

    measure_along(delays, blocking, blocking->path, by_family);
    measure_along(delays, blocking, waiters, by_family);
    return delays;
}
