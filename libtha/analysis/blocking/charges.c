#include "analysis/blocking/charges.h"

#include "analysis/blocking/holds.h"
#include "analysis/time-search.h"

#define FLOOD_WAITS 1000

/* Waits for one address, which are divided together. */
typedef struct {
    struct QueueKey {
        ThaWaiter waiter;
        const ThaLock *mutex;
        const GArray *releases;
        guint64 shared;
    } key;
    GArray *claims;
} Queue;

/* A guess at who caused an object's waits that have no events. */
typedef struct {
    struct SuspectKey {
        const ThaThread *thread;
        guint32 context;
        guint32 cause;
        guint64 object;
    } key;
    double weight;
} Suspect;

typedef struct {
    struct LineupKey {
        const ThaProcess *process;
        guint64 object;
    } key;
    GPtrArray *suspects;
    double weight;
} Lineup;

/* The waits of one waiter for one object that the events leave unexplained. */
typedef struct {
    struct DebtKey {
        ThaWaiter waiter;
        const Lineup *lineup;
    } key;
    double per_weight; /* the sum, over its threads, of each one's time over the weight of its suspects */
} Debt;

/* A thread is no suspect in its own waits. */
typedef struct {
    struct AlibiKey {
        gconstpointer of; /* a Lineup, for the weight that the thread has in it, or a Debt, for its per_weight */
        const ThaThread *thread;
    } key;
    double amount;
} Alibi;

typedef struct {
    const ThaBlocking *blocking;
    const ThaLock *family;
    gboolean by_thread;
    ThaCharges *result;
    double *explained; /* for each account */
    ThaGroups *queues;
    ThaGroups *suspects;
    ThaGroups *lineups;
    ThaGroups *alibis;
    const Queue *dividing;
} Charging;

/* One wait, as it is charged. */
typedef struct {
    const ThaSyncWait *wait;
    const ThaAccount *account;
    ThaWaiter waiter;
    const ThaLock *mutex;
    double weight;
} Bill;

static ThaWaiter get_waiter(const Charging *charging, const ThaAccount *account)
{
    return (ThaWaiter){tha_account_get_lock(account, charging->blocking), account->key.function,
                       charging->by_thread ? account->key.thread : NULL};
}

static gboolean is_wanted(const Charging *charging, const ThaLock *lock)
{
    return !charging->family || (lock && lock->family == charging->family);
}

static ThaCharge *add_charge(Charging *charging, struct ThaChargeKey key, double time)
{
    ThaCharge *charge = tha_groups_get(charging->result->charges, &key);

    charge->time += time;
    return charge;
}

static void add_span(Charging *charging, const ThaCharge *charge, guint64 start, guint64 end, double time)
{
    ThaSpan span = {charge->key.holder, start, end, charge, time / MAX(end - start, 1)};

    g_array_append_val(charging->result->spans, span);
}

static void add_suspect(Charging *charging, const ThaProcess *process, struct SuspectKey key, double weight)
{
    Lineup *lineup = tha_groups_get(charging->lineups, &(struct LineupKey){process, key.object});
    /* A suspect without a thread is told from another process's by the main thread. */
    struct SuspectKey unique = {key.thread ? key.thread : process->threads[0], key.context, key.cause, key.object};
    Suspect *suspect = tha_groups_get(charging->suspects, &unique);

    if (!lineup->suspects)
        lineup->suspects = g_ptr_array_new();
    if (suspect->weight == 0)
        g_ptr_array_add(lineup->suspects, suspect);
    suspect->weight += weight;
    lineup->weight += weight;
    ((Alibi *)tha_groups_get(charging->alibis, &(struct AlibiKey){lineup, key.thread}))->amount += weight;
}

/* Cuts a part of the wait to the range, and notes that it is explained. */
static ThaClaim claim(Charging *charging, const Bill *bill, guint64 start, guint64 end)
{
    ThaRange range = charging->blocking->profile->range;
    guint64 length = is_wanted(charging, bill->mutex ? bill->mutex : bill->waiter.lock)
                         ? tha_range_overlap(range, start, end)
                         : 0;

    charging->explained[bill->account->index] += length * bill->weight;
    return (ThaClaim){MAX(start, range.from), MAX(start, range.from) + length, bill->weight};
}

static void charge_directly(Charging *charging, const Bill *bill, ThaCause cause, const ThaThread *holder,
                            guint32 context, ThaClaim part, guint64 active_until)
{
    double time = (part.end - part.start) * part.weight;

    if (time <= 0)
        return;

    ThaCharge *charge =
        add_charge(charging, (struct ThaChargeKey){bill->waiter, bill->mutex, holder, context, cause}, time);

    tha_example_offer(&charge->longest, bill->account->key.thread, bill->wait->start, bill->wait->end);
    /* What a joined thread ran is its whole profile, and not worth reading many events for. */
    if (holder && active_until > part.start &&
        (bill->wait->kind != THA_TALLY_JOIN || !tha_thread_has_many_events(holder)))
        add_span(charging, charge, part.start, MIN(active_until, part.end), time);
}

/* A wait that gave up did so during the hold that the next release ends. */
static gboolean is_held_at(const GArray *releases, guint64 time)
{
    guint count = tha_time_search(releases, offsetof(ThaSyncSignal, time), time - MIN(time, 1));
    const ThaSyncSignal *next = count < releases->len ? &g_array_index(releases, ThaSyncSignal, count) : NULL;

    return next && (next->held == 0 || next->estimated || next->time - next->held <= time);
}

static void charge_holders(Charging *charging, const Bill *bill, guint64 address, guint64 start)
{
    const ThaSyncWait *wait = bill->wait;
    const ThaThread *thread = bill->account->key.thread;
    const GArray *releases =
        tha_sync_log_get_signals(charging->blocking->log, thread->process, THA_SYNC_RELEASES, address);
    const ThaSyncSignal *last =
        tha_sync_signals_find_last(releases, start - MIN(start, THA_SYNC_LEAD), wait->end, thread);
    guint64 end = wait->end;

    if (!(wait->failed || wait->open) || !releases || !is_held_at(releases, end)) {
        if (!last)
            return;
        /* The time that the waiter took to wake is the last holder's. */
        end = CLAMP(last->time, start, end);
        charge_directly(charging, bill, THA_CAUSE_THREAD, last->thread, last->taker,
                        claim(charging, bill, end, wait->end), 0);
    }

    ThaClaim held = claim(charging, bill, start, end);

    if (held.start == held.end)
        return;

    gboolean shared = wait->kind == THA_TALLY_RDLOCK || wait->kind == THA_TALLY_WRLOCK;
    Queue *queue =
        tha_groups_get(charging->queues, &(struct QueueKey){bill->waiter, bill->mutex, releases, shared});

    if (!queue->claims)
        queue->claims = g_array_new(FALSE, FALSE, sizeof(ThaClaim));
    g_array_append_val(queue->claims, held);
}

static void charge_waker(Charging *charging, Bill *bill)
{
    const ThaBlocking *blocking = charging->blocking;
    const ThaSyncWait *wait = bill->wait;
    const ThaThread *thread = bill->account->key.thread;
    const ThaSyncSignal *wake =
        wait->kind == THA_TALLY_JOIN ? NULL : tha_sync_log_find_wake(blocking->log, thread, wait);
    struct SuspectKey by = {wake ? wake->thread : NULL, wake ? wake->context : 0, THA_CAUSE_THREAD, wait->object};
    guint64 woken = wait->end;
    ThaHandover handover;

    if (wait->kind == THA_TALLY_JOIN && !wait->failed)
        by.thread = tha_sync_log_find_joined(blocking->log, thread, wait);
    if (!by.thread)
        by.cause = wait->failed ? THA_CAUSE_TIMEOUT : wait->open ? THA_CAUSE_NOBODY : THA_CAUSE_UNKNOWN;
    /* In a flood a wake can go unrecorded: the waits that have one stand for such a wait too. */
    if (by.cause == THA_CAUSE_UNKNOWN && bill->account->total.count >= FLOOD_WAITS)
        return;
    if (!wait->open)
        add_suspect(charging, thread->process, by, 1);
    if (tha_handover_find(blocking->log, thread, wait, &handover) && handover.kind == THA_HANDOVER_RELEASE)
        woken -= handover.waited;
    charge_directly(charging, bill, by.cause, by.thread, by.context, claim(charging, bill, wait->start, woken),
                    wake ? wake->time : woken);
    if (woken < wait->end) {
        bill->mutex = tha_namer_get_lock(blocking->namer, thread->process, handover.object, THA_TALLY_MUTEX);
        charge_holders(charging, bill, wait->mutex, woken);
    }
}

static void charge_wait(const ThaSyncWait *wait, ThaAccount *account, gpointer data)
{
    Charging *charging = data;
    /* The events' times are made to add up to the tallies', as far as they stand for them. */
    double scale = account->total.time / MAX(account->seen.time, 1);
    Bill bill = {wait, account, get_waiter(charging, account), NULL,
                 (tha_account_is_thinned(account) ? MIN(scale, 1) : scale) * wait->time /
                     MAX(wait->end - wait->start, 1)};

    if (tha_sync_is_lock_wait(wait->kind))
        charge_holders(charging, &bill, wait->address, wait->start);
    else
        charge_waker(charging, &bill);
}

static void charge_hold(const ThaSyncSignal *release, guint64 start, guint64 end, double time, gpointer data)
{
    Charging *charging = data;
    const struct QueueKey *queue = &charging->dividing->key;
    ThaCharge *charge = add_charge(
        charging,
        (struct ThaChargeKey){queue->waiter, queue->mutex, release->thread, release->taker, THA_CAUSE_THREAD},
        time);

    charge->released = !release->open;
    charge->released_in = release->context;
    /* Before it had the lock, the holder was being woken. */
    if (release->held > 0 && !release->estimated && release->time - release->held < end)
        start = MAX(start, release->time - release->held);
    tha_example_offer(&charge->longest, release->thread, start, end);
    add_span(charging, charge, start, end, time);
}

static void divide_queues(Charging *charging)
{
    g_autoptr(GHashTable) by_releases = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tha_holds_free);

    for (guint i = 0; i < charging->queues->items->len; i++) {
        const Queue *queue = charging->queues->items->pdata[i];
        ThaHolds *holds = g_hash_table_lookup(by_releases, queue->key.releases);

        if (!holds) {
            holds = tha_holds_new(queue->key.releases, queue->key.shared != 0);
            g_hash_table_insert(by_releases, (gpointer)queue->key.releases, holds);
        }
        charging->dividing = queue;
        tha_holds_divide(holds, queue->claims, charge_hold, charging);
        g_array_unref(queue->claims);
    }
}

/* Short waits for a lock are taken to be caused in proportion to hold time. */
static void add_holders_as_suspects(Charging *charging, const ThaThread *thread)
{
    for (const ThaTally *tally = thread->tallies; tally < thread->tallies + thread->n_tallies; tally++) {
        const ThaObject *object = tha_process_get_object(thread->process, tally->object);

        if (tally->kind == THA_TALLY_HOLD && tally->count > 0 && object && object->kind != THA_OBJECT_SEMAPHORE)
            add_suspect(charging, thread->process,
                        (struct SuspectKey){thread, tally->context, THA_CAUSE_THREAD, tally->object},
                        1.0 + tally->wall + tally->amount);
    }
}

static double get_alibi(const Charging *charging, gconstpointer of, const ThaThread *thread)
{
    const Alibi *alibi = tha_groups_find(charging->alibis, &(struct AlibiKey){of, thread});

    return alibi ? alibi->amount : 0;
}

static void add_debt(Charging *charging, ThaGroups *debts, const ThaAccount *account)
{
    double time = account->total.time - charging->explained[account->index];
    const ThaThread *thread = account->key.thread;
    ThaWaiter waiter = get_waiter(charging, account);

    if (time < 0.5 || !is_wanted(charging, waiter.lock))
        return;

    const Lineup *lineup =
        tha_groups_find(charging->lineups, &(struct LineupKey){thread->process, account->key.object});
    double weight = lineup ? lineup->weight - get_alibi(charging, lineup, thread) : 0;

    if (weight < 0.5) {
        add_charge(charging, (struct ThaChargeKey){.waiter = waiter, .cause = THA_CAUSE_UNKNOWN}, time);
        return;
    }

    Debt *debt = tha_groups_get(debts, &(struct DebtKey){waiter, lineup});

    debt->per_weight += time / weight;
    ((Alibi *)tha_groups_get(charging->alibis, &(struct AlibiKey){debt, thread}))->amount += time / weight;
}

static void charge_suspects(Charging *charging, const Debt *debt)
{
    const GPtrArray *suspects = debt->key.lineup->suspects;

    for (guint i = 0; i < suspects->len; i++) {
        const Suspect *suspect = suspects->pdata[i];
        const ThaThread *holder = suspect->key.cause == THA_CAUSE_THREAD ? suspect->key.thread : NULL;
        double time = suspect->weight * (debt->per_weight - get_alibi(charging, debt, holder));

        if (time > 0)
            add_charge(
                charging,
                (struct ThaChargeKey){debt->key.waiter, NULL, holder, suspect->key.context, suspect->key.cause}, 0)
                ->guessed += time;
    }
}

static void charge_unexplained(Charging *charging)
{
    const ThaBlocking *blocking = charging->blocking;
    g_autoptr(ThaGroups) debts = THA_GROUPS_NEW(Debt);

    for (guint i = 0; i < blocking->trace->n_threads; i++)
        add_holders_as_suspects(charging, blocking->trace->threads[i]);
    for (guint i = 0; i < blocking->accounts->items->len; i++)
        add_debt(charging, debts, blocking->accounts->items->pdata[i]);
    for (guint i = 0; i < debts->items->len; i++)
        charge_suspects(charging, debts->items->pdata[i]);
    for (guint i = 0; i < charging->lineups->items->len; i++)
        g_ptr_array_unref(((Lineup *)charging->lineups->items->pdata[i])->suspects);
}

ThaCharges *tha_charges_new(const ThaBlocking *blocking, const ThaLock *family, gboolean by_thread)
{
    ThaCharges *result = g_new(ThaCharges, 1);
    g_autofree double *explained = g_new0(double, blocking->accounts->items->len);
    g_autoptr(ThaGroups) queues = THA_GROUPS_NEW(Queue);
    g_autoptr(ThaGroups) suspects = THA_GROUPS_NEW(Suspect);
    g_autoptr(ThaGroups) lineups = THA_GROUPS_NEW(Lineup);
    g_autoptr(ThaGroups) alibis = THA_GROUPS_NEW(Alibi);
    Charging charging = {blocking, family, by_thread, result, explained, queues, suspects, lineups, alibis, NULL};

    *result = (ThaCharges){THA_GROUPS_NEW(ThaCharge), g_array_new(FALSE, FALSE, sizeof(ThaSpan))};
    tha_blocking_foreach_wait(blocking, charge_wait, &charging);
    divide_queues(&charging);
    charge_unexplained(&charging);
    return result;
}

void tha_charges_free(ThaCharges *charges)
{
    tha_groups_free(charges->charges);
    g_array_unref(charges->spans);
    g_free(charges);
}
