/* Imbalance at barriers: in each round, how much longer the slowest thread worked than the mean. Time spent waiting
 * for a core or for other threads is not work, so neither a busy machine nor a lock looks like imbalance. */
#include "analysis/findings/findings.h"

typedef struct {
    gconstpointer key; /* the wake that ended it, or for a flood of rounds taken together, the object */
    const ThaLock *barrier;
    const ThaThread *slowest;
    guint64 last_start;
    guint threads;
    double most_work;
    double work;
    double waited;
} Round;

typedef struct {
    struct BarrierKey {
        const ThaLock *lock;
        const ThaProcess *process;
        const ThaThread *thread; /* for one thread's part of it, else NULL */
    } key;
    double lost;
    const ThaThread *slowest;
    double slowest_lost;
} Barrier;

typedef struct {
    const ThaBlocking *blocking;
    ThaGroups *rounds;
    GHashTable *flooded; /* ThaObjects */
} Search;

static void add_work(Round *round, const ThaThread *thread, double work, double waited)
{
    round->threads++;
    round->work += work;
    round->waited += waited;
    if (!round->slowest || work > round->most_work) {
        round->most_work = work;
        round->slowest = thread;
    }
}

/* The first pass finds when each round's last thread came to be, and the second counts work from then. */
static void add_arrivals(const Search *search, const ThaThread *thread, gboolean first_pass)
{
    const ThaBlocking *blocking = search->blocking;
    const GArray *waits = tha_sync_log_get_waits(blocking->log, thread);
    guint64 start = thread->start;
    double idle = 0;

    for (guint i = 0; i < waits->len; i++) {
        const ThaSyncWait *wait = &g_array_index(waits, ThaSyncWait, i);

        idle += wait->held_up;
        if (wait->site->kind != THA_TALLY_BARRIER) {
            idle += wait->end - wait->start;
            continue;
        }

        const ThaSyncSignal *wake = wait->ender;
        ThaAccount *account = blocking->site_accounts[wait->site->index];

        if (wake && account && wake->time >= blocking->profile->range.from &&
            wake->time <= blocking->profile->range.to &&
            !g_hash_table_contains(search->flooded, tha_process_get_object(thread->process, account->key.object))) {
            Round *round = tha_groups_get(search->rounds, &wake);

            round->barrier = tha_account_get_lock(account, blocking);
            round->last_start = MAX(round->last_start, thread->start);
            if (!first_pass)
                add_work(round, thread, MAX(0, (double)wait->start - MAX(start, round->last_start) - idle),
                         wait->end - wait->start);
        }
        start = wait->end;
        idle = 0;
    }
}

/* Without an event for each round, only a thread that is slower throughout can be told. */
static void add_flooded_accounts(const Search *search)
{
    const ThaBlocking *blocking = search->blocking;
    const GPtrArray *accounts = blocking->accounts->items;
    g_autofree double *waited = g_new0(double, blocking->trace->n_threads);

    for (guint i = 0; i < accounts->len; i++) {
        const ThaAccount *account = accounts->pdata[i];

        waited[account->key.thread->index] += account->total.wall;
        if (account->key.kind == THA_TALLY_BARRIER && account->seen.count < 0.9 * account->total.count)
            g_hash_table_add(search->flooded,
                             (gpointer)tha_process_get_object(account->key.thread->process, account->key.object));
    }
    for (guint i = 0; i < accounts->len; i++) {
        ThaAccount *account = accounts->pdata[i];
        const ThaThread *thread = account->key.thread;
        const ThaObject *object = tha_process_get_object(thread->process, account->key.object);

        if (account->key.kind == THA_TALLY_BARRIER && object && g_hash_table_contains(search->flooded, object)) {
            const guint64 *costs = tha_profile_get_thread(blocking->profile, thread)->total->value;
            Round *round = tha_groups_get(search->rounds, &object);

            round->barrier = tha_account_get_lock(account, blocking);
            add_work(round, thread,
                     (double)costs[THA_COST_WALL] - costs[THA_COST_OTHER_WAIT] - waited[thread->index],
                     account->total.wall);
        }
    }
}

static void add_round(ThaGroups *barriers, const Round *round, double path_share)
{
    struct BarrierKey key = {round->barrier, round->slowest->process, NULL};
    Barrier *barrier = tha_groups_get(barriers, &key);
    double lost = MIN(round->most_work - round->work / round->threads, round->waited / round->threads) * path_share;

    key.thread = round->slowest;

    Barrier *part = tha_groups_get(barriers, &key);

    barrier->lost += lost;
    part->lost += lost;
    if (part->lost >= barrier->slowest_lost) {
        barrier->slowest_lost = part->lost;
        barrier->slowest = round->slowest;
    }
}

/* Whether the path ran through each thread at all. Teams that delay nobody are left out by it. */
static guint8 *find_threads_on_path(const ThaBlocking *blocking)
{
    guint8 *on_path = g_new0(guint8, blocking->trace->n_threads);

    for (guint i = 0; i < blocking->path->len; i++)
        on_path[g_array_index(blocking->path, ThaPathSegment, i).thread->index] = TRUE;
    return on_path;
}

void tha_findings_add_imbalance(GArray *findings, const ThaBlocking *blocking)
{
    g_autoptr(ThaGroups) rounds = THA_GROUPS_NEW(Round);
    g_autoptr(ThaGroups) barriers = THA_GROUPS_NEW(Barrier);
    g_autoptr(GHashTable) flooded = g_hash_table_new(NULL, NULL);
    g_autofree guint8 *on_path = find_threads_on_path(blocking);
    Search search = {blocking, rounds, flooded};

    add_flooded_accounts(&search);
    for (guint i = 0; i < blocking->profile->n_threads; i++)
        add_arrivals(&search, blocking->profile->threads[i]->thread, TRUE);
    for (guint i = 0; i < blocking->profile->n_threads; i++)
        add_arrivals(&search, blocking->profile->threads[i]->thread, FALSE);
    for (guint i = 0; i < rounds->items->len; i++) {
        const Round *round = rounds->items->pdata[i];

        add_round(barriers, round, on_path[round->slowest->index]);
    }
    for (guint i = 0; i < barriers->items->len; i++) {
        const Barrier *barrier = barriers->items->pdata[i];
        ThaFinding finding = {THA_FINDING_IMBALANCE, barrier->lost,
                              .imbalance = {barrier->key.lock, barrier->slowest}};

        if (barrier->slowest)
            g_array_append_val(findings, finding);
    }
}
