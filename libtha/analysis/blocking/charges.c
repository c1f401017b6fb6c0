#include "analysis/blocking/charges.h"

#include "analysis/blocking/guesses.h"
#include "analysis/blocking/holds.h"

#define FLOOD_WAITS 1000

/* One waiter's waits for one address. */
typedef struct {
    struct LineKey {
        ThaWaiter waiter;
        const ThaLock *mutex;
        const GArray *releases;
    } key;
    ThaQueue *queue;
} Line;

typedef struct {
    const ThaBlocking *blocking;
    const ThaLock *family;
    gboolean by_thread;
    ThaCharges *result;
    ThaGuesses *guesses;
    ThaGroups *lines;
    GHashTable *holds; /* by their releases */
    const Line *dividing;
} Charging;

/* A wait, or the part of a condition wait before or after the signal, as it is charged. */
typedef struct {
    const ThaSyncWait *wait;
    const ThaAccount *account;
    ThaWaiter waiter;
    const ThaLock *mutex;
    double weight; /* what each nanosecond counts for */
    ThaRange span; /* within the range */
    double time;
} Bill;

static ThaWaiter get_waiter(const Charging *charging, ThaAccount *account)
{
    return (ThaWaiter){tha_account_get_lock(account, charging->blocking), account->key.function,
                       charging->by_thread ? account->key.thread : NULL};
}

static gboolean is_wanted(const Charging *charging, const ThaLock *lock)
{
    return !charging->family || lock->family == charging->family;
}

/* Makes the bill one for this part of the wait. FALSE if that comes to nothing. */
static gboolean set_part(const Charging *charging, Bill *bill, guint64 start, guint64 end)
{
    ThaRange range = charging->blocking->profile->range;

    bill->span = (ThaRange){MAX(start, range.from), MIN(end, range.to)};
    bill->time = bill->weight * tha_range_overlap(range, start, end);
    return bill->time > 0 && is_wanted(charging, bill->mutex ? bill->mutex : bill->waiter.lock);
}

static ThaCharge *add_charge(const Charging *charging, struct ThaChargeKey key, double time)
{
    ThaCharge *charge = tha_groups_get(charging->result->charges, &key);

    charge->time += time;
    return charge;
}

/* Within `span`, the culprit did what it is charged `time` for. */
static void add_span(const Charging *charging, const ThaCharge *charge, ThaRange span, double time)
{
    if (span.to > span.from)
        tha_spans_add(charging->result->spans, charge->key.culprit.thread, span, charge,
                      time / (span.to - span.from));
}

static ThaCharge *charge_directly(const Charging *charging, const Bill *bill, ThaCulprit culprit)
{
    ThaCharge *charge = add_charge(charging, (struct ThaChargeKey){bill->waiter, bill->mutex, culprit}, bill->time);

    tha_example_offer(&charge->longest, bill->account->key.thread, bill->wait->start, bill->wait->end);
    tha_guesses_explain(charging->guesses, bill->account, bill->span, bill->time);
    return charge;
}

static ThaCulprit get_holder(const ThaSignalSite *release)
{
    return (ThaCulprit){release->thread, release->taker, THA_CAUSE_THREAD};
}

static ThaQueue *get_queue(const Charging *charging, const Bill *bill, const GArray *releases)
{
    Line *line = tha_groups_get(charging->lines, &(struct LineKey){bill->waiter, bill->mutex, releases});

    if (!line->queue) {
        guint kind = bill->wait->site->kind;
        ThaHolds *holds = g_hash_table_lookup(charging->holds, releases);

        if (!holds) {
            holds = tha_holds_new(releases, kind == THA_TALLY_RDLOCK || kind == THA_TALLY_WRLOCK);
            g_hash_table_insert(charging->holds, (gpointer)releases, holds);
        }
        line->queue = tha_queue_new(holds);
    }
    return line->queue;
}

/* `last` is the release that let the waiter in, or NULL. */
static void charge_holders(const Charging *charging, const Bill *bill, const GArray *releases,
                           const ThaSyncSignal *last)
{
    const ThaWaitSite *site = bill->wait->site;
    ThaRange behind = {bill->span.from, last ? MIN(last->time, bill->span.to) : bill->span.to};

    if (!releases || !(last || site->failed || site->open))
        return;
    if (tha_queue_add(get_queue(charging, bill, releases), behind, bill->time))
        tha_guesses_explain(charging->guesses, bill->account, bill->span, bill->time);
    else if (last)
        charge_directly(charging, bill, get_holder(last->site));
}

static ThaCulprit find_waker(const ThaSyncWait *wait)
{
    if (wait->site->failed)
        return (ThaCulprit){.cause = THA_CAUSE_TIMEOUT};
    if (!wait->ender)
        return (ThaCulprit){.cause = wait->site->open ? THA_CAUSE_NOBODY : THA_CAUSE_UNKNOWN};
    return (ThaCulprit){wait->ender->site->thread, wait->ender->site->context, THA_CAUSE_THREAD};
}

static void charge_waker(const Charging *charging, Bill *bill)
{
    const ThaSyncWait *wait = bill->wait;
    const ThaWaitSite *site = wait->site;
    ThaCulprit waker = find_waker(wait);
    guint64 woken = wait->end;
    ThaHandover handover;

    /* In a flood a wake can go unrecorded: the waits that have one stand for such a wait too. */
    if (waker.cause == THA_CAUSE_UNKNOWN && bill->account->total.count >= FLOOD_WAITS)
        return;
    if (!site->open)
        tha_guesses_add_culprit(charging->guesses, bill->account, waker);
    if (tha_handover_find(wait, &handover) && handover.kind == THA_HANDOVER_RELEASE)
        woken -= handover.waited;
    if (set_part(charging, bill, wait->start, woken)) {
        const ThaCharge *charge = charge_directly(charging, bill, waker);

        if (waker.thread && site->kind != THA_TALLY_JOIN)
            add_span(charging, charge, (ThaRange){bill->span.from, MIN(wait->ender->time, bill->span.to)},
                     bill->time);
        /* What a joined thread ran is its whole profile, and not worth reading many events for. */
        else if (waker.thread && !tha_thread_has_many_events(waker.thread))
            add_span(charging, charge, bill->span, bill->time);
    }
    if (woken == wait->end)
        return;
    bill->mutex =
        tha_namer_get_lock(charging->blocking->namer, site->thread->process, handover.object, THA_TALLY_MUTEX);
    if (set_part(charging, bill, woken, wait->end))
        charge_holders(charging, bill, site->mutex_releases, tha_sync_wait_find_mutex_release(wait));
}

static void charge_wait(const ThaSyncWait *wait, ThaAccount *account, gpointer data)
{
    const Charging *charging = data;
    /* The events' times are made to add up to the tallies', as far as they stand for them. */
    double scale = account->total.time / MAX(account->seen.time, 1);
    Bill bill = {wait, account, get_waiter(charging, account),
                 .weight =
                     (tha_account_is_thinned(account) ? MIN(scale, 1) : scale) * tha_sync_wait_get_share(wait)};

    if (!tha_sync_is_lock_wait(wait->site->kind))
        charge_waker(charging, &bill);
    else if (set_part(charging, &bill, wait->start, wait->end))
        charge_holders(charging, &bill, wait->site->signals, wait->ender);
}

static void charge_hold(const ThaSignalSite *release, ThaRange span, double time, gpointer data)
{
    const Charging *charging = data;
    const struct LineKey *line = &charging->dividing->key;
    ThaCharge *charge =
        add_charge(charging, (struct ThaChargeKey){line->waiter, line->mutex, get_holder(release)}, time);

    charge->released = !release->open;
    charge->released_in = release->context;
    tha_example_offer(&charge->longest, release->thread, span.from, span.to);
    add_span(charging, charge, span, time);
}

static void divide_queues(Charging *charging)
{
    for (guint i = 0; i < charging->lines->items->len; i++) {
        charging->dividing = charging->lines->items->pdata[i];

        g_autoptr(ThaQueue) queue = charging->dividing->queue;

        tha_queue_divide(queue, charge_hold, charging);
    }
}

static void charge_unexplained(const Charging *charging)
{
    const GPtrArray *accounts = charging->blocking->accounts->items;
    g_autofree ThaWaiter *waiters = g_new0(ThaWaiter, accounts->len);

    for (guint i = 0; i < accounts->len; i++)
        if (is_wanted(charging, tha_account_get_lock(accounts->pdata[i], charging->blocking)))
            waiters[i] = get_waiter(charging, accounts->pdata[i]);
    tha_guesses_charge(charging->guesses, waiters, charging->result->charges);
}

ThaCharges *tha_charges_new(const ThaBlocking *blocking, const ThaLock *family, gboolean by_thread)
{
    ThaCharges *result = g_new(ThaCharges, 1);
    g_autoptr(ThaGuesses) guesses = tha_guesses_new(blocking);
    g_autoptr(ThaGroups) lines = THA_GROUPS_NEW(Line);
    g_autoptr(GHashTable) holds = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)tha_holds_free);
    Charging charging = {blocking, family, by_thread, result, guesses, lines, holds, NULL};

    *result = (ThaCharges){THA_GROUPS_NEW(ThaCharge), tha_spans_new(blocking->trace)};
    tha_blocking_foreach_wait(blocking, charge_wait, &charging);
    divide_queues(&charging);
    charge_unexplained(&charging);
    return result;
}

void tha_charges_free(ThaCharges *charges)
{
    tha_groups_free(charges->charges);
    tha_spans_free(charges->spans);
    g_free(charges);
}
