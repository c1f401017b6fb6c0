#include "analysis/blocking/delays.h"

#include "analysis/blocking/sieve.h"
#include "analysis/time-search.h"

/* The runtime records at least this many of a thread's waits, with what ended them, before it thins a flood. */
#define WAITS_BEFORE_THINNING 5000
#define SMALLEST_SAMPLE 100

typedef struct {
    struct ProcessKey {
        const ThaLock *lock;
        const ThaProcess *process;
    } key;
    double seen;
    double unseen;
    double total; /* of its waits, on the path or not */
    struct {
        double count;
        double total;
        double on_path;
    } sample;         /* the waits that ended where no events are missing */
    guint64 earliest; /* waits come latest first, and what lies after this is counted already */
} ProcessDelay;

typedef struct {
    const ThaBlocking *blocking;
    ThaDelayKind kind;
    ThaGroups *delays;
    ProcessDelay **of_account; /* NULL until it is needed */
    guint64 *whole_until;      /* for each process: when a flood may first have been thinned */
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

static gboolean is_in_sample(const Measure *measure, const ThaProcess *process, guint64 time)
{
    guint64 stride = tha_sync_log_get_stride(measure->blocking->log);

    return time <= measure->whole_until[process->index] &&
           (stride == 1 || tha_sieve_find_slot(stride, time).from <= time);
}

static void add_span(const Measure *measure, ProcessDelay *delay, guint64 start, guint64 end, double share)
{
    if (delay->earliest == 0)
        delay->earliest = G_MAXUINT64;

    double time = share * tha_range_overlap(measure->blocking->profile->range, start, MIN(end, delay->earliest));

    delay->seen += time;
    delay->sample.on_path += is_in_sample(measure, delay->key.process, end) ? time : 0;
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

static void add_to_sample(const ThaSyncWait *wait, ThaAccount *account, gpointer data)
{
    const Measure *measure = data;

    if (!is_in_sample(measure, wait->site->thread->process, wait->end))
        return;

    ProcessDelay *delay = get_account_delay(measure, account);

    delay->sample.count++;
    delay->sample.total += tha_range_overlap(measure->blocking->profile->range, wait->start, wait->end) *
                           (measure->kind == THA_DELAYS_IN_WAITS ? tha_sync_wait_get_share(wait) : 1);
}

static guint64 *find_whole_times(const ThaBlocking *blocking)
{
    const ThaTrace *trace = blocking->trace;
    guint64 *until = g_new(guint64, trace->n_processes);

    for (guint i = 0; i < trace->n_processes; i++) {
        const ThaProcess *process = trace->processes[i];

        until[i] = G_MAXUINT64;
        for (guint t = 0; t < process->n_threads; t++) {
            const GArray *waits = tha_sync_log_get_waits(blocking->log, process->threads[t]);
            gboolean may_thin = !(process->flags & THA_PROCESS_UNFOLDED) || process->flags & THA_PROCESS_COARSENED;

            if (may_thin && waits->len > WAITS_BEFORE_THINNING)
                until[i] = MIN(until[i], g_array_index(waits, ThaSyncWait, WAITS_BEFORE_THINNING).end);
        }
    }
    return until;
}

/* Where hand-overs are missing the path stays with one thread, and passes too few of the waits. So a flood's part
 * on the path is at least what it is where none are missing. */
static double estimate(const ProcessDelay *delay, double length)
{
    double time = delay->seen + MIN(delay->unseen, length) * MAX(0, 1 - delay->seen / length);

    if (delay->unseen <= 0 || delay->sample.count < SMALLEST_SAMPLE || delay->sample.total <= 0)
        return time;
    return MAX(time, MIN(delay->total * delay->sample.on_path / delay->sample.total, length));
}

/* Waits without events are taken to be spread evenly over their thread's time. */
static void add_unseen(const Measure *measure, const GArray *path)
{
    const GPtrArray *accounts = measure->blocking->accounts->items;
    g_autofree double *shares = tha_blocking_measure_shares(measure->blocking, path);

    for (guint i = 0; i < accounts->len; i++) {
        ThaAccount *account = accounts->pdata[i];
        double total = measure->kind == THA_DELAYS_IN_CALLS ? account->total.wall : account->total.time;
        double unseen = total - (measure->kind == THA_DELAYS_IN_CALLS ? account->seen.wall : account->seen.time);

        get_account_delay(measure, account)->total += total;
        if (tha_account_is_thinned(account) && unseen > 0)
            get_account_delay(measure, account)->unseen += unseen * shares[account->key.thread->index];
    }
}

static void measure_along(ThaGroups *delays, const ThaBlocking *blocking, const GArray *path, ThaDelayKind kind)
{
    g_autoptr(ThaGroups) in_processes = THA_GROUPS_NEW(ProcessDelay);
    g_autofree ProcessDelay **of_account = g_new0(ProcessDelay *, blocking->accounts->items->len);
    g_autofree guint *near = g_new0(guint, blocking->trace->n_threads);
    g_autofree guint64 *whole_until = find_whole_times(blocking);
    Measure measure = {blocking, kind, in_processes, of_account, whole_until, near};
    ThaRange range = blocking->profile->range;

    for (guint i = path->len; i-- > 0;)
        add_segment(&measure, &g_array_index(path, ThaPathSegment, i));
    add_unseen(&measure, path);
    tha_blocking_foreach_wait(blocking, add_to_sample, &measure);
    for (guint i = 0; i < in_processes->items->len; i++) {
        const ProcessDelay *found = in_processes->items->pdata[i];
        ThaDelay *delay = tha_groups_get(delays, &found->key.lock);
        double length = MAX(tha_range_overlap(range, found->key.process->start, found->key.process->end), 1);
        double time = estimate(found, length);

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
