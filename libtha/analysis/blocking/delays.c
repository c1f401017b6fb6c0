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
    ThaDelayKind kind;
    ThaGroups *delays;
    ProcessDelay **of_account; /* NULL until it is needed */
    guint *near;               /* for each thread: where the last search in its waits ended */
} Measure;

static ProcessDelay *get_delay(const Measure *measure, const ThaLock *lock, const ThaProcess *process)
{
    return tha_groups_get(
        measure->delays, &(struct ProcessKey){measure->kind == THA_DELAYS_IN_CALLS ? lock->family : lock, process});
}

static ProcessDelay *get_account_delay(const Measure *measure, ThaAccount *account)
{
    ProcessDelay **delay = &measure->of_account[account->index];

    if (!*delay)
        *delay = get_delay(measure, tha_account_get_lock(account, measure->blocking), account->key.thread->process);
    return *delay;
}

static void add_span(const Measure *measure, ProcessDelay *delay, guint64 start, guint64 end, double share)
{
    if (delay->earliest == 0)
        delay->earliest = G_MAXUINT64;
    delay->seen += share * tha_range_overlap(measure->blocking->profile->range, start, MIN(end, delay->earliest));
    delay->earliest = CLAMP(start, 1, delay->earliest);
}

static void add_wait(const Measure *measure, const ThaSyncWait *wait)
{
    ThaAccount *account = measure->blocking->site_accounts[wait->site->index];
    const ThaProcess *process = wait->site->thread->process;
    ThaHandover handover;

    if (!account)
        return;
    if (measure->kind == THA_DELAYS_IN_WAITS) {
        add_span(measure, get_account_delay(measure, account), wait->start, wait->end,
                 tha_sync_wait_get_share(wait));
    } else if (wait->site->kind != THA_TALLY_CONDITION) {
        add_span(measure, get_account_delay(measure, account), wait->start, wait->end, 1);
    } else if (tha_handover_find(wait, &handover) && handover.kind == THA_HANDOVER_RELEASE) {
        const ThaLock *mutex =
            tha_namer_get_lock(measure->blocking->namer, process, handover.object, THA_TALLY_MUTEX);

        add_span(measure, get_delay(measure, mutex, process), wait->end - handover.waited, wait->end, 1);
    }
}

static void add_segment(const Measure *measure, const ThaPathSegment *segment)
{
    const GArray *waits = tha_sync_log_get_waits(measure->blocking->log, segment->thread);
    guint count = tha_time_search_near(waits, offsetof(ThaSyncWait, end), segment->end,
                                       &measure->near[segment->thread->index]);

    while (count > 0 && g_array_index(waits, ThaSyncWait, count - 1).end > segment->start)
        add_wait(measure, &g_array_index(waits, ThaSyncWait, --count));
}

/* Waits without events are taken to be spread evenly over their thread's time. */
static void add_unseen(const Measure *measure, const GArray *path)
{
    const GPtrArray *accounts = measure->blocking->accounts->items;
    g_autofree double *shares = tha_blocking_measure_shares(measure->blocking, path);

    for (guint i = 0; i < accounts->len; i++) {
        ThaAccount *account = accounts->pdata[i];
        double unseen = measure->kind == THA_DELAYS_IN_CALLS ? account->total.wall - account->seen.wall
                                                             : account->total.time - account->seen.time;

        if (tha_account_is_thinned(account) && unseen > 0)
            get_account_delay(measure, account)->unseen += unseen * shares[account->key.thread->index];
    }
}

static void measure_along(ThaGroups *delays, const ThaBlocking *blocking, const GArray *path, ThaDelayKind kind)
{
    g_autoptr(ThaGroups) in_processes = THA_GROUPS_NEW(ProcessDelay);
    g_autofree ProcessDelay **of_account = g_new0(ProcessDelay *, blocking->accounts->items->len);
    g_autofree guint *near = g_new0(guint, blocking->trace->n_threads);
    Measure measure = {blocking, kind, in_processes, of_account, near};
    ThaRange range = blocking->profile->range;

    for (guint i = path->len; i-- > 0;)
        add_segment(&measure, &g_array_index(path, ThaPathSegment, i));
    add_unseen(&measure, path);
    for (guint i = 0; i < in_processes->items->len; i++) {
        const ProcessDelay *found = in_processes->items->pdata[i];
        ThaDelay *delay = tha_groups_get(delays, &found->key.lock);
        double length = MAX(tha_range_overlap(range, found->key.process->start, found->key.process->end), 1);
        double time = found->seen + MIN(found->unseen, length) * MAX(0, 1 - found->seen / length);

        if (time > delay->time)
            *delay = (ThaDelay){found->key.lock, time, found->unseen > 0};
    }
}

static gboolean has_lock_waits(const ThaSyncLog *log)
{
    const GPtrArray *sites = tha_sync_log_get_sites(log);

    for (guint i = 0; i < sites->len; i++)
        if (tha_sync_is_lock_wait(((const ThaWaitSite *)sites->pdata[i])->kind))
            return TRUE;
    return FALSE;
}

ThaGroups *tha_delays_measure(const ThaBlocking *blocking, ThaDelayKind kind)
{
    ThaGroups *delays = THA_GROUPS_NEW(ThaDelay);

    measure_along(delays, blocking, blocking->path, kind);
    /* A holder that comes back again and again without ever waiting takes over the whole path at the last wait
     * behind it. The earlier waits held the program up just as much, and only the waiter's own way shows them. */
    if (has_lock_waits(blocking->log)) {
        g_autoptr(GArray) path = tha_blocking_find_path(blocking, THA_PATH_STAYS_WITH_WAITERS);

        measure_along(delays, blocking, path, kind);
    }
    return delays;
}
