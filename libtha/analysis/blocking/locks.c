#include "analysis/blocking/locks.h"

#include "analysis/blocking/delays.h"
#include "trace/numbers.h"

/* A wait with an event stands for those without one if it is at most this many times their mean. */
#define LIKE_UNSEEN 10
/* Percentiles are right to one part in a thousand. */
#define BIN_BITS 11

typedef struct {
    const ThaLock *key;
    ThaLockTotals totals;
    GPtrArray *bins; /* or NULL if nobody waited */
    double main_use;
} Lock;

/* The waits for a lock whose lengths agree in their leading bits. */
typedef struct {
    struct BinKey {
        const Lock *lock;
        guint64 leading;
    } key;
    guint64 longest;
    double count;
} Bin;

typedef struct {
    struct UseKey {
        const Lock *lock;
        const ThaFunction *function;
    } key;
    double time;
} Use;

typedef struct {
    const ThaBlocking *blocking;
    ThaGroups *locks;
    ThaGroups *uses;
    ThaGroups *bins;
    Lock **of_account; /* NULL for one that is left out */
    guint *stand_ins;  /* for each account */
} Listing;

void tha_example_offer(ThaExample *example, const ThaThread *thread, guint64 start, guint64 end)
{
    if (end - start > example->end - example->start)
        *example = (ThaExample){thread, start, end};
}

static Lock *get_lock(Listing *listing, const ThaLock *which)
{
    Lock *lock = tha_groups_get(listing->locks, &which);

    lock->totals.lock = which;
    return lock;
}

static void add_use(Listing *listing, Lock *lock, const ThaFunction *function, double time)
{
    Use *use = tha_groups_get(listing->uses, &(struct UseKey){lock, function});

    use->time += time;
    if (use->time >= lock->main_use) {
        lock->main_use = use->time;
        lock->totals.main_user = function;
    }
}

/* A hold reaches its tally when it ends or, if it is folded, at each tick. This is the rest of one that never
 * ended. */
static guint64 measure_open_holds(const ThaThread *thread, const ThaTally *tally, ThaRange range)
{
    guint64 time = 0;

    for (const ThaHeldLock *held = thread->state.held; held < thread->state.held + thread->state.n_held; held++) {
        guint64 start = held->since && !tally->amount ? held->since : MAX(held->since, thread->clocked);
        if (held->object == tally->object && held->context == tally->context)
            time += tha_range_overlap(range, start + thread->state.paused_first, tha_thread_get_tail_end(thread));
    }
    return time;
}

static void add_holds(Listing *listing, const ThaBreakdown *breakdown)
{
    const ThaBlocking *blocking = listing->blocking;
    const ThaThread *thread = breakdown->thread;
    const ThaTally *tallies = tha_breakdown_get_tallies(breakdown);

    for (const ThaTally *tally = tallies; tally < tallies + thread->n_tallies; tally++) {
        if (tally->kind != THA_TALLY_HOLD)
            continue;

        guint64 open = measure_open_holds(thread, &thread->tallies[tally - tallies], blocking->profile->range);
        guint64 hold = tally->wall + tally->amount + open;

        if (tally->count == 0 && hold == 0)
            continue;

        const ThaFunction *user = tha_namer_get_user(blocking->namer, thread, tally->context);

        if (!blocking->functions[user->index])
            continue;

        Lock *lock =
            get_lock(listing, tha_namer_get_lock(blocking->namer, thread->process, tally->object, tally->kind));

        lock->totals.acquisitions += tally->count;
        lock->totals.hold += hold;
        lock->totals.max_hold = MAX(lock->totals.max_hold, MAX(tally->longest, open));
        lock->totals.hold_estimated |= tally->amount > 0;
        add_use(listing, lock, user, hold);
    }
}

static Lock *add_account(Listing *listing, ThaAccount *account)
{
    if (account->key.kind == THA_TALLY_JOIN || !listing->blocking->functions[account->key.function->index])
        return NULL;

    Lock *lock = get_lock(listing, tha_account_get_lock(account, listing->blocking));
    ThaLockTotals *totals = &lock->totals;

    if (!tha_sync_is_lock_wait(account->key.kind)) {
        add_use(listing, lock, account->key.function, account->total.time);
        if (account->key.kind != THA_TALLY_SEMAPHORE)
            totals->acquisitions += account->total.count;
    }
    totals->contended += account->total.count;
    totals->wait += account->total.time;
    totals->spin += MAX(account->total.wall - account->total.time, 0);
    totals->max_wait = MAX(totals->max_wait, MIN(account->longest, account->total.time));
    totals->thinned |= tha_account_is_thinned(account);
    if (!lock->bins)
        lock->bins = g_ptr_array_new();
    return lock;
}

static gboolean is_stand_in(const ThaSyncWait *wait, const ThaAccount *account)
{
    return tha_account_is_thinned(account) &&
           (wait->end - wait->start) * (account->total.count - account->seen.count) <=
               LIKE_UNSEEN * (account->total.wall - account->seen.wall);
}

static void count_stand_in(const ThaSyncWait *wait, ThaAccount *account, gpointer listing)
{
    ((Listing *)listing)->stand_ins[account->index] += is_stand_in(wait, account);
}

static void add_to_bin(const Listing *listing, const Lock *lock, guint64 time, double count)
{
    guint dropped = tha_excess(g_bit_storage(time), BIN_BITS);
    Bin *bin = tha_groups_get(listing->bins, &(struct BinKey){lock, time >> dropped << dropped});

    if (bin->count == 0)
        g_ptr_array_add(lock->bins, bin);
    bin->count += count;
    bin->longest = MAX(bin->longest, time);
}

static void bin_wait(const ThaSyncWait *wait, ThaAccount *account, gpointer data)
{
    Listing *listing = data;
    Lock *lock = listing->of_account[account->index];
    guint64 time = MIN(tha_excess(wait->end - wait->start, wait->busy),
                       tha_range_overlap(listing->blocking->profile->range, wait->start, wait->end));
    double count = 1;

    if (!lock)
        return;
    if (is_stand_in(wait, account))
        count += (account->total.count - account->seen.count) / listing->stand_ins[account->index];
    add_to_bin(listing, lock, time, count);
    lock->totals.max_wait = MAX(lock->totals.max_wait, MIN(time, account->total.time));
    tha_example_offer(&lock->totals.longest, account->key.thread, wait->start, wait->end);
}

/* Waits with no event and no stand-in all count as their mean. */
static void bin_unseen(const Listing *listing, const ThaAccount *account)
{
    const Lock *lock = listing->of_account[account->index];
    double unseen = account->total.count - account->seen.count;

    if (lock && tha_account_is_thinned(account) && listing->stand_ins[account->index] == 0)
        add_to_bin(listing, lock, MAX(account->total.time - account->seen.time, 0) / unseen, unseen);
}

static int compare_bins(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE((*(Bin *const *)a)->longest, (*(Bin *const *)b)->longest);
}

static void find_percentiles(ThaLockTotals *totals, GPtrArray *bins)
{
    static const double ranks[THA_LOCK_PERCENTILES] = {0.5, 0.9, 0.99};
    double whole = 0;
    double below = 0;
    guint next = 0;

    g_ptr_array_sort(bins, compare_bins);
    for (guint i = 0; i < bins->len; i++)
        whole += ((const Bin *)bins->pdata[i])->count;
    for (guint i = 0; i < bins->len; i++) {
        const Bin *bin = bins->pdata[i];

        below += bin->count;
        while (next < THA_LOCK_PERCENTILES && below >= ranks[next] * whole)
            totals->percentiles[next++] = MIN(bin->longest, totals->max_wait);
    }
}

static int compare_totals(gconstpointer a, gconstpointer b)
{
    const ThaLockTotals *first = a;
    const ThaLockTotals *second = b;

    return first->wait != second->wait ? THA_COMPARE(second->wait, first->wait)
                                       : THA_COMPARE(second->acquisitions, first->acquisitions);
}

GArray *tha_locks_list(const ThaBlocking *blocking)
{
    const GPtrArray *accounts = blocking->accounts->items;
    g_autoptr(ThaGroups) locks = THA_GROUPS_NEW(Lock);
    g_autoptr(ThaGroups) uses = THA_GROUPS_NEW(Use);
    g_autoptr(ThaGroups) bins = THA_GROUPS_NEW(Bin);
    g_autoptr(ThaGroups) delays = tha_delays_measure(blocking, THA_DELAYS_IN_WAITS);
    g_autofree Lock **of_account = g_new(Lock *, accounts->len);
    g_autofree guint *stand_ins = g_new0(guint, accounts->len);
    Listing listing = {blocking, locks, uses, bins, of_account, stand_ins};
    GArray *list = g_array_new(FALSE, FALSE, sizeof(ThaLockTotals));

    for (guint i = 0; i < blocking->profile->n_threads; i++)
        add_holds(&listing, blocking->profile->threads[i]);
    for (guint i = 0; i < accounts->len; i++)
        of_account[i] = add_account(&listing, accounts->pdata[i]);
    tha_blocking_foreach_wait(blocking, count_stand_in, &listing);
    tha_blocking_foreach_wait(blocking, bin_wait, &listing);
    for (guint i = 0; i < accounts->len; i++)
        bin_unseen(&listing, accounts->pdata[i]);
    for (guint i = 0; i < locks->items->len; i++) {
        Lock *lock = locks->items->pdata[i];
        const ThaDelay *delay = tha_groups_find(delays, &lock->key);
        g_autoptr(GPtrArray) own_bins = lock->bins;

        if (own_bins)
            find_percentiles(&lock->totals, own_bins);
        if (delay) {
            lock->totals.on_path = MIN(delay->time, lock->totals.wait);
            lock->totals.on_path_estimated = delay->estimated;
        }
        g_array_append_val(list, lock->totals);
    }
    g_array_sort(list, compare_totals);
    return list;
}
