#include "analysis/blocking/guesses.h"

#include "trace/events.h"

/* Holds and waits are matched within this many parts of the range. */
#define INTERVALS 64

typedef struct {
    double unexplained;
    double held;
} Interval;

/* The suspects for the waits on one object. */
typedef struct {
    struct LineupKey {
        const ThaProcess *process;
        guint64 object;
    } key;
    GPtrArray *suspects;
    double weight;
    gboolean needs_holders;
    Interval *intervals; /* only for a lock in a flood */
} Lineup;

typedef struct {
    struct SuspectKey {
        const Lineup *lineup;
        ThaCulprit culprit;
    } key;
    double weight;
} Suspect;

/* The unexplained waits of one waiter for one object. */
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

struct ThaGuesses {
    const ThaBlocking *blocking;
    double *explained;   /* for each account */
    Lineup **of_account; /* likewise */
    ThaGroups *lineups;
    ThaGroups *suspects;
    ThaGroups *alibis;
};

ThaGuesses *tha_guesses_new(const ThaBlocking *blocking)
{
    const GPtrArray *accounts = blocking->accounts->items;
    ThaGuesses *guesses = g_new(ThaGuesses, 1);

    *guesses = (ThaGuesses){
        .blocking = blocking,
        .explained = g_new0(double, accounts->len),
        .of_account = g_new(Lineup *, accounts->len),
        .lineups = THA_GROUPS_NEW(Lineup),
        .suspects = THA_GROUPS_NEW(Suspect),
        .alibis = THA_GROUPS_NEW(Alibi),
    };
    for (guint i = 0; i < accounts->len; i++) {
        const ThaAccount *account = accounts->pdata[i];
        Lineup *lineup = tha_groups_get(guesses->lineups,
                                        &(struct LineupKey){account->key.thread->process, account->key.object});

        guesses->of_account[i] = lineup;
        if (!lineup->intervals && tha_sync_is_lock_wait(account->key.kind) && tha_account_is_thinned(account))
            lineup->intervals = g_new0(Interval, INTERVALS);
    }
    return guesses;
}

void tha_guesses_free(ThaGuesses *guesses)
{
    for (guint i = 0; i < guesses->lineups->items->len; i++) {
        Lineup *lineup = guesses->lineups->items->pdata[i];

        g_clear_pointer(&lineup->suspects, g_ptr_array_unref);
        g_free(lineup->intervals);
    }
    tha_groups_free(guesses->lineups);
    tha_groups_free(guesses->suspects);
    tha_groups_free(guesses->alibis);
    g_free(guesses->of_account);
    g_free(guesses->explained);
    g_free(guesses);
}

/* ---- Intervals ---- */

/* The intervals that a span meets, one after another. */
typedef struct {
    ThaRange span;
    ThaRange range;
    guint64 length; /* of an interval */
    guint next;
} Spread;

static Spread spread_over(const ThaGuesses *guesses, ThaRange span)
{
    ThaRange range = guesses->blocking->profile->range;
    guint64 length = (range.to - range.from) / INTERVALS + 1;

    return (Spread){span, range, length, MIN(tha_excess(span.from, range.from) / length, INTERVALS)};
}

/* Gives the next interval, and the part of the span that is in it. */
static gboolean spread_next(Spread *spread, guint *interval, double *part)
{
    guint64 from = spread->range.from + spread->next * spread->length;
    ThaRange within = {from, MIN(from + spread->length, spread->range.to)};

    *interval = spread->next++;
    *part = (double)tha_range_overlap(within, spread->span.from, spread->span.to) /
            MAX(spread->span.to - spread->span.from, 1);
    return *part > 0;
}

static void add_to_intervals(const ThaGuesses *guesses, Lineup *lineup, ThaRange span, Interval amount)
{
    Spread spread = spread_over(guesses, span);
    guint i;

    for (double part; spread_next(&spread, &i, &part);) {
        lineup->intervals[i].unexplained += part * amount.unexplained;
        lineup->intervals[i].held += part * amount.held;
    }
}

/* What a nanosecond of holding within a span weighs. A hold that met no such wait still beats no suspect. */
static double weigh_holding(const ThaGuesses *guesses, const Lineup *lineup, ThaRange span)
{
    Spread spread = spread_over(guesses, span);
    double weight = 0;
    guint i;

    for (double part; spread_next(&spread, &i, &part);) {
        const Interval *interval = lineup->intervals ? &lineup->intervals[i] : NULL;

        weight += interval ? part * MAX(interval->unexplained, 1) / MAX(interval->held, 1) : part;
    }
    return weight;
}

/* ---- Suspects ---- */

static void add_suspect(ThaGuesses *guesses, Lineup *lineup, ThaCulprit culprit, double weight)
{
    Suspect *suspect = tha_groups_get(guesses->suspects, &(struct SuspectKey){lineup, culprit});

    if (!lineup->suspects)
        lineup->suspects = g_ptr_array_new();
    if (suspect->weight == 0)
        g_ptr_array_add(lineup->suspects, suspect);
    suspect->weight += weight;
    lineup->weight += weight;
}

void tha_guesses_explain(ThaGuesses *guesses, const ThaAccount *account, ThaRange span, double time)
{
    Lineup *lineup = guesses->of_account[account->index];

    guesses->explained[account->index] += time;
    if (lineup->intervals)
        add_to_intervals(guesses, lineup, span, (Interval){.unexplained = -time});
}

void tha_guesses_add_culprit(ThaGuesses *guesses, const ThaAccount *account, ThaCulprit culprit)
{
    add_suspect(guesses, guesses->of_account[account->index], culprit, 1);
}

typedef void (*GrowthFunc)(ThaGuesses *guesses, Lineup *lineup, const ThaThread *thread, ThaRange span,
                           const ThaGrowth *growth);

/* Calls `func` for what a thread's holds of, and waits for, the locks that need suspects grew by in each slice. */
static void foreach_growth(ThaGuesses *guesses, const ThaThread *thread, GrowthFunc func)
{
    g_autofree Lineup **of_tally = g_new0(Lineup *, thread->n_tallies);
    gboolean any = FALSE;

    for (guint i = 0; i < thread->n_tallies; i++) {
        const ThaTally *tally = &thread->tallies[i];
        Lineup *lineup = tha_groups_find(guesses->lineups, &(struct LineupKey){thread->process, tally->object});

        if (lineup && lineup->needs_holders &&
            (tally->kind == THA_TALLY_HOLD || tha_sync_is_lock_wait(tally->kind))) {
            of_tally[i] = lineup;
            any = TRUE;
        }
    }
    if (!any)
        return;

    g_autoptr(ThaSliceCursor) cursor = tha_slice_cursor_new(thread);

    for (const ThaSlice *slice; (slice = tha_slice_cursor_next(cursor));) {
        ThaRange span = {slice->start, MAX(slice->end, slice->start + 1)};

        for (const ThaGrowth *growth = slice->tallies; growth < slice->tallies + slice->n_tallies; growth++)
            if (of_tally[growth->index])
                func(guesses, of_tally[growth->index], thread, span, growth);
    }
}

/* Holds that no tick fell in count a nanosecond each. */
static double get_held(const ThaGrowth *growth)
{
    return (double)growth->wall + growth->amount + growth->count;
}

static void measure_growth(ThaGuesses *guesses, Lineup *lineup, const ThaThread *thread, ThaRange span,
                           const ThaGrowth *growth)
{
    const ThaTally *tally = &thread->tallies[growth->index];
    double waited = tha_sync_get_wait_time(thread->process, tally->object, tally->kind, growth->wall, growth->off);

    if (!lineup->intervals)
        return;
    if (tally->kind == THA_TALLY_HOLD)
        add_to_intervals(guesses, lineup, span, (Interval){.held = get_held(growth)});
    else if (tha_profile_get_thread(guesses->blocking->profile, thread))
        add_to_intervals(guesses, lineup, span, (Interval){.unexplained = waited});
}

static void suspect_growth(ThaGuesses *guesses, Lineup *lineup, const ThaThread *thread, ThaRange span,
                           const ThaGrowth *growth)
{
    const ThaTally *tally = &thread->tallies[growth->index];
    double weight = tally->kind == THA_TALLY_HOLD ? get_held(growth) * weigh_holding(guesses, lineup, span) : 0;

    if (weight > 0)
        add_suspect(guesses, lineup, (ThaCulprit){thread, tally->context, THA_CAUSE_THREAD}, weight);
}

/* ---- Debts ---- */

/* 0 if all that is left is rounding. */
static double get_unexplained(const ThaGuesses *guesses, const ThaAccount *account)
{
    double time = account->total.time - guesses->explained[account->index];

    return time >= 0.5 ? time : 0;
}

static void add_holders(ThaGuesses *guesses, const ThaWaiter *waiters)
{
    const ThaTrace *trace = guesses->blocking->trace;
    const GPtrArray *accounts = guesses->blocking->accounts->items;

    for (guint i = 0; i < accounts->len; i++) {
        const ThaAccount *account = accounts->pdata[i];

        if (waiters[i].lock && tha_sync_is_lock_wait(account->key.kind) && get_unexplained(guesses, account) > 0)
            guesses->of_account[i]->needs_holders = TRUE;
    }
    for (guint i = 0; i < trace->n_threads; i++)
        foreach_growth(guesses, trace->threads[i], measure_growth);
    for (guint i = 0; i < trace->n_threads; i++)
        foreach_growth(guesses, trace->threads[i], suspect_growth);
}

static Alibi *get_alibi(const ThaGuesses *guesses, gconstpointer of, const ThaThread *thread)
{
    return tha_groups_get(guesses->alibis, &(struct AlibiKey){of, thread});
}

static double find_alibi(const ThaGuesses *guesses, gconstpointer of, const ThaThread *thread)
{
    const Alibi *alibi = tha_groups_find(guesses->alibis, &(struct AlibiKey){of, thread});

    return alibi ? alibi->amount : 0;
}

/* FALSE if there is no suspect. */
static gboolean add_debt(const ThaGuesses *guesses, ThaGroups *debts, const ThaAccount *account, ThaWaiter waiter)
{
    const Lineup *lineup = guesses->of_account[account->index];
    double others = lineup->weight - find_alibi(guesses, lineup, account->key.thread);

    /* What is left where the thread is the only suspect is rounding. */
    if (others <= 1e-9 * lineup->weight)
        return FALSE;

    Debt *debt = tha_groups_get(debts, &(struct DebtKey){waiter, lineup});
    double per_weight = get_unexplained(guesses, account) / others;

    debt->per_weight += per_weight;
    get_alibi(guesses, debt, account->key.thread)->amount += per_weight;
    return TRUE;
}

static ThaCharge *get_charge(ThaGroups *charges, ThaWaiter waiter, ThaCulprit culprit)
{
    return tha_groups_get(charges, &(struct ThaChargeKey){waiter, NULL, culprit});
}

static void charge_suspects(const ThaGuesses *guesses, const Debt *debt, ThaGroups *charges)
{
    const GPtrArray *suspects = debt->key.lineup->suspects;

    for (guint i = 0; i < suspects->len; i++) {
        const Suspect *suspect = suspects->pdata[i];
        double time = suspect->weight * (debt->per_weight - find_alibi(guesses, debt, suspect->key.culprit.thread));

        if (time > 0)
            get_charge(charges, debt->key.waiter, suspect->key.culprit)->guessed += time;
    }
}

void tha_guesses_charge(ThaGuesses *guesses, const ThaWaiter *waiters, ThaGroups *charges)
{
    const GPtrArray *accounts = guesses->blocking->accounts->items;
    g_autoptr(ThaGroups) debts = THA_GROUPS_NEW(Debt);

    add_holders(guesses, waiters);
    for (guint i = 0; i < guesses->suspects->items->len; i++) {
        const Suspect *suspect = guesses->suspects->items->pdata[i];

        get_alibi(guesses, suspect->key.lineup, suspect->key.culprit.thread)->amount += suspect->weight;
    }
    for (guint i = 0; i < accounts->len; i++) {
        double time = get_unexplained(guesses, accounts->pdata[i]);

        if (waiters[i].lock && time > 0 && !add_debt(guesses, debts, accounts->pdata[i], waiters[i]))
            get_charge(charges, waiters[i], (ThaCulprit){.cause = THA_CAUSE_UNKNOWN})->time += time;
    }
    for (guint i = 0; i < debts->items->len; i++)
        charge_suspects(guesses, debts->items->pdata[i], charges);
}
