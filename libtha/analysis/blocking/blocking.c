#include "analysis/blocking/blocking.h"

/* The part of a process's time that counts as all of it. */
#define NEARLY_ALL 0.85

static struct ThaAccountKey get_key(const ThaBlocking *blocking, const ThaThread *thread, guint32 context,
                                    guint32 object, guint32 kind)
{
    return (struct ThaAccountKey){thread, tha_namer_get_user(blocking->namer, thread, context), object, kind};
}

static void open_accounts(ThaBlocking *blocking, const ThaBreakdown *breakdown)
{
    const ThaTally *tallies = tha_breakdown_get_tallies(breakdown);

    for (const ThaTally *tally = tallies; tally < tallies + breakdown->thread->n_tallies; tally++) {
        if (!tha_sync_is_wait(tally->kind) || (tally->count == 0 && tally->wall == 0 && tally->off == 0))
            continue;

        struct ThaAccountKey key = get_key(blocking, breakdown->thread, tally->context, tally->object, tally->kind);
        ThaAccount *account = tha_groups_get(blocking->accounts, &key);

        account->total.count += tally->count;
        account->total.time +=
            tha_sync_get_wait_time(breakdown->thread->process, tally->object, tally->kind, tally->wall, tally->off);
        account->total.wall += tally->wall;
        account->longest = MAX(account->longest, tally->longest);
    }
}

static void index_accounts(ThaBlocking *blocking)
{
    const GPtrArray *sites = tha_sync_log_get_sites(blocking->log);

    for (guint i = 0; i < blocking->accounts->items->len; i++)
        ((ThaAccount *)blocking->accounts->items->pdata[i])->index = i;
    blocking->site_accounts = g_new(ThaAccount *, sites->len);
    for (guint i = 0; i < sites->len; i++) {
        const ThaWaitSite *site = sites->pdata[i];
        struct ThaAccountKey key = get_key(blocking, site->thread, site->context, site->object, site->kind);

        blocking->site_accounts[i] = tha_groups_find(blocking->accounts, &key);
    }
}

static void count_seen(const ThaSyncWait *wait, ThaAccount *account, gpointer data)
{
    const ThaBlocking *blocking = data;
    double wall = tha_range_overlap(blocking->profile->range, wait->start, wait->end);

    account->seen.count++;
    account->seen.time += wall * tha_sync_wait_get_share(wait);
    account->seen.wall += wall;
}

double *tha_blocking_measure_shares(const ThaBlocking *blocking, const GArray *path)
{
    const ThaTrace *trace = blocking->trace;
    ThaRange range = blocking->profile->range;
    double *shares = g_new0(double, trace->n_threads);
    g_autofree double *waited = g_new0(double, trace->n_threads);

    for (guint i = 0; i < path->len; i++) {
        const ThaPathSegment *segment = &g_array_index(path, ThaPathSegment, i);

        shares[segment->thread->index] += tha_range_overlap(range, segment->start, segment->end);
    }
    for (guint i = 0; i < blocking->accounts->items->len; i++) {
        const ThaAccount *account = blocking->accounts->items->pdata[i];

        waited[account->key.thread->index] += account->seen.wall;
    }
    for (guint i = 0; i < blocking->profile->n_threads; i++) {
        const ThaBreakdown *breakdown = blocking->profile->threads[i];
        guint index = breakdown->thread->index;

        shares[index] = MIN(1, shares[index] / MAX(breakdown->total->value[THA_COST_WALL] - waited[index], 1));
    }
    return shares;
}

double tha_blocking_measure_unfollowed(const ThaBlocking *blocking)
{
    double time = 0;

    for (guint i = 0; i < blocking->accounts->items->len; i++) {
        const ThaAccount *account = blocking->accounts->items->pdata[i];

        if (tha_account_is_thinned(account))
            time += (account->total.wall - account->seen.wall) * blocking->path_shares[account->key.thread->index];
    }
    return time;
}

GArray *tha_blocking_find_path(const ThaBlocking *blocking, ThaPathRule rule)
{
    return tha_path_find_segments(blocking->trace, blocking->log, blocking->ends, rule);
}

static void find_path(ThaBlocking *blocking)
{
    blocking->path = tha_blocking_find_path(blocking, THA_PATH_FOLLOWS_HOLDERS);
    blocking->path_shares = tha_blocking_measure_shares(blocking, blocking->path);
}

ThaBlocking *tha_blocking_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable,
                              GError **error)
{
    g_autoptr(ThaBlocking) blocking = g_new0(ThaBlocking, 1);

    blocking->trace = trace;
    blocking->query = query;
    blocking->cancellable = cancellable;
    blocking->functions = tha_query_select_functions(query, trace, error);
    blocking->profile = blocking->functions ? tha_profile_new(trace, query, cancellable, error) : NULL;
    blocking->log = blocking->profile ? tha_sync_log_new(trace, cancellable, error) : NULL;
    if (!blocking->log)
        return NULL;
    blocking->namer = tha_namer_new(trace, query);
    blocking->ends = g_new0(const ThaThread *, trace->n_processes);
    blocking->accounts = THA_GROUPS_NEW(ThaAccount);
    for (guint i = 0; i < blocking->profile->n_threads; i++)
        open_accounts(blocking, blocking->profile->threads[i]);
    index_accounts(blocking);
    tha_blocking_foreach_wait(blocking, count_seen, blocking);
    find_path(blocking);
    return g_steal_pointer(&blocking);
}

void tha_blocking_free(ThaBlocking *blocking)
{
    g_clear_pointer(&blocking->accounts, tha_groups_free);
    g_clear_pointer(&blocking->path, g_array_unref);
    g_clear_pointer(&blocking->log, tha_sync_log_free);
    g_clear_pointer(&blocking->namer, tha_namer_free);
    g_clear_pointer(&blocking->profile, tha_profile_unref);
    g_free(blocking->site_accounts);
    g_free(blocking->ends);
    g_free(blocking->functions);
    g_free(blocking->path_shares);
    g_free(blocking);
}

static const ThaThread *find_thread_behind_timer(const ThaBlocking *blocking, const ThaProcessCosts *process)
{
    const ThaThread *busiest = NULL;
    guint64 most = 0;
    gboolean timed = FALSE;

    for (guint i = 0; i < process->n_threads; i++) {
        const ThaThread *thread = process->threads[i]->thread;
        const guint64 *costs = process->threads[i]->total->value;
        double idle = (costs[THA_COST_SLEEP] + costs[THA_COST_POLL_WAIT] + costs[THA_COST_READ_WAIT]) *
                      blocking->path_shares[thread->index];
        guint64 busy = costs[THA_COST_CPU] + costs[THA_COST_MUTEX_WAIT] + costs[THA_COST_RDLOCK_WAIT] +
                       costs[THA_COST_WRLOCK_WAIT] + costs[THA_COST_BARRIER_WAIT];

        if (thread->number == 0) {
            timed = idle > NEARLY_ALL * process->total.value[THA_COST_WALL];
        } else if (busy > most && thread->end - thread->process->start >
                                      NEARLY_ALL * (thread->process->end - thread->process->start)) {
            busiest = thread;
            most = busy;
        }
    }
    return timed ? busiest : NULL;
}

void tha_blocking_look_past_timers(ThaBlocking *blocking)
{
    const ThaThread **ends = blocking->ends;
    gboolean any = FALSE;

    for (guint i = 0; i < blocking->profile->n_processes; i++) {
        const ThaProcessCosts *process = &blocking->profile->processes[i];

        ends[process->process->index] = find_thread_behind_timer(blocking, process);
        any |= ends[process->process->index] != NULL;
    }
    if (!any)
        return;
    g_array_unref(blocking->path);
    g_free(blocking->path_shares);
    find_path(blocking);
}

void tha_blocking_foreach_wait(const ThaBlocking *blocking, ThaWaitFunc func, gpointer data)
{
    ThaRange range = blocking->profile->range;

    for (guint t = 0; t < blocking->profile->n_threads; t++) {
        const ThaThread *thread = blocking->profile->threads[t]->thread;
        const GArray *waits = tha_sync_log_get_waits(blocking->log, thread);

        for (guint i = 0; i < waits->len; i++) {
            const ThaSyncWait *wait = &g_array_index(waits, ThaSyncWait, i);
            ThaAccount *account = blocking->site_accounts[wait->site->index];

            if (account && wait->end >= range.from && wait->start <= range.to)
                func(wait, account, data);
        }
    }
}

const ThaLock *tha_account_get_lock(ThaAccount *account, const ThaBlocking *blocking)
{
    if (!account->lock)
        account->lock = tha_namer_get_lock(blocking->namer, account->key.thread->process, account->key.object,
                                           account->key.kind);
    return account->lock;
}

gboolean tha_account_is_thinned(const ThaAccount *account)
{
    return account->seen.count < account->total.count && account->seen.wall < account->total.wall;
}
