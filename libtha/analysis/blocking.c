#include "analysis/blocking.h"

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
        account->total.time += tha_sync_get_wait_time(tally->kind, tally->wall, tally->off);
        account->total.wall += tally->wall;
        account->longest = MAX(account->longest, tally->longest);
    }
}

static void count_seen(const ThaSyncWait *wait, ThaAccount *account, gpointer data)
{
    const ThaBlocking *blocking = data;
    double wall = tha_range_overlap(blocking->profile->range, wait->start, wait->end);

    account->seen.count++;
    account->seen.time += wall * wait->time / MAX(wait->end - wait->start, 1);
    account->seen.wall += wall;
}

static double *measure_path_shares(const ThaBlocking *blocking)
{
    const ThaTrace *trace = blocking->trace;
    ThaRange range = blocking->profile->range;
    double *shares = g_new0(double, trace->n_threads);
    g_autofree double *waited = g_new0(double, trace->n_threads);

    for (guint i = 0; i < blocking->path->segments->len; i++) {
        const ThaPathSegment *segment = &g_array_index(blocking->path->segments, ThaPathSegment, i);

        shares[segment->thread->index] += tha_range_overlap(range, segment->start, segment->end);
    }
    for (guint i = 0; i < blocking->accounts->items->len; i++) {
        const ThaAccount *account = blocking->accounts->items->pdata[i];

        waited[account->key.thread->index] += account->seen.wall;
    }
    for (guint i = 0; i < trace->n_threads; i++) {
        double active = tha_range_overlap(range, trace->threads[i]->start, trace->threads[i]->end) - waited[i];

        shares[i] = MIN(1, shares[i] / MAX(active, 1));
    }
    return shares;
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
    blocking->path = tha_path_new_from_log(trace, blocking->log);
    blocking->accounts = THA_GROUPS_NEW(ThaAccount);
    for (guint i = 0; i < blocking->profile->n_threads; i++)
        open_accounts(blocking, blocking->profile->threads[i]);
    for (guint i = 0; i < blocking->accounts->items->len; i++)
        ((ThaAccount *)blocking->accounts->items->pdata[i])->index = i;
    tha_blocking_foreach_wait(blocking, count_seen, blocking);
    blocking->path_shares = measure_path_shares(blocking);
    return g_steal_pointer(&blocking);
}

void tha_blocking_free(ThaBlocking *blocking)
{
    g_clear_pointer(&blocking->accounts, tha_groups_free);
    g_clear_pointer(&blocking->path, tha_path_free);
    g_clear_pointer(&blocking->log, tha_sync_log_free);
    g_clear_pointer(&blocking->namer, tha_namer_free);
    g_clear_pointer(&blocking->profile, tha_profile_unref);
    g_free(blocking->functions);
    g_free(blocking->path_shares);
    g_free(blocking);
}

void tha_blocking_foreach_wait(const ThaBlocking *blocking, ThaWaitFunc func, gpointer data)
{
    ThaRange range = blocking->profile->range;

    for (guint t = 0; t < blocking->profile->n_threads; t++) {
        const ThaThread *thread = blocking->profile->threads[t]->thread;
        const GArray *waits = tha_sync_log_get_waits(blocking->log, thread);

        for (guint i = 0; i < waits->len; i++) {
            const ThaSyncWait *wait = &g_array_index(waits, ThaSyncWait, i);
            struct ThaAccountKey key = get_key(blocking, thread, wait->context, wait->object, wait->kind);
            ThaAccount *account = tha_groups_find(blocking->accounts, &key);

            if (account && wait->end >= range.from && wait->start <= range.to)
                func(wait, account, data);
        }
    }
}

const ThaLock *tha_account_get_lock(const ThaAccount *account, const ThaBlocking *blocking)
{
    return tha_namer_get_lock(blocking->namer, account->key.thread->process, account->key.object,
                              account->key.kind);
}

gboolean tha_account_is_thinned(const ThaAccount *account)
{
    return account->seen.count < account->total.count && account->seen.wall < account->total.wall;
}
