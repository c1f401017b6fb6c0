#include "analysis/blocking/blame.h"

#include <math.h>

/* A row is marked as an estimate once this much of it is a guess. */
#define NOTABLE_GUESS 0.01

typedef struct {
    struct ThaBlameKey key;
    ThaBlame blame;
    double time;
    double guessed;
    double retaking;
    double observed; /* in which the holder's activity is known */
    double running;
} Row;

/* A sum for a pair of things. */
typedef struct {
    struct PairKey {
        gconstpointer first;
        gconstpointer second;
    } key;
    double time;
} Pair;

typedef struct {
    const ThaBlocking *blocking;
    const ThaBlameSpec *spec;
    ThaGroups *rows;
    ThaGroups *pairs; /* a row and a holder's thread, a row and what ran, a charge and NULL, a lock and NULL */
} Listing;

static Pair *get_pair(const Listing *listing, gconstpointer first, gconstpointer second)
{
    return tha_groups_get(listing->pairs, &(struct PairKey){first, second});
}

/* A joined thread goes by its outermost function. */
static guint32 get_holder_context(const ThaCharge *charge)
{
    return charge->key.waiter.lock->kind == 0 ? tha_thread_find_outermost(charge->key.culprit.thread)
                                              : charge->key.culprit.context;
}

static guint32 find_common_caller(const ThaThread *thread, guint32 a, guint32 b)
{
    while (a != b) {
        if (a > b)
            a = thread->contexts[a].parent;
        else
            b = thread->contexts[b].parent;
    }
    return a;
}

/* The first function on the way from the holder's stack to `context`; NULL outside all functions. */
static const ThaFunction *step_in(ThaNamer *namer, const ThaCharge *charge, guint32 context)
{
    const ThaThread *thread = charge->key.culprit.thread;
    guint32 taker = get_holder_context(charge);
    guint32 common = find_common_caller(thread, taker, context);
    const ThaFunction *holder = tha_namer_get_user(namer, thread, taker);
    const ThaFunction *running = tha_namer_get_user(namer, thread, common);

    /* A function that also released the lock had it throughout: what lies outside it is the blur of folding. */
    if (running != holder && charge->released &&
        tha_namer_get_user(namer, thread, find_common_caller(thread, taker, charge->released_in)) == holder)
        return holder;
    for (; context != common; context = thread->contexts[context].parent)
        if (!tha_namer_is_wrapper(namer, tha_thread_get_function(thread, context)))
            running = tha_thread_get_function(thread, context);
    return running->kind == THA_FUNCTION_CODE ? running : NULL;
}

/* Adds a part of a charge to its row. */
static Row *add_part(const Listing *listing, const ThaCharge *charge, const ThaFunction *running, double part)
{
    const ThaThread *thread = charge->key.culprit.thread;
    struct ThaBlameKey key = {.waiter = charge->key.waiter, .cause = charge->key.culprit.cause, .running = running};

    if (thread) {
        guint32 context = get_holder_context(charge);

        key.holder = context == 0 && key.waiter.lock->kind == 0 && thread->routine &&
                             !tha_namer_is_wrapper(listing->blocking->namer, thread->routine)
                         ? thread->routine
                         : tha_namer_get_user(listing->blocking->namer, thread, context);
        key.holder_thread = listing->spec->by_thread ? thread : NULL;
    }

    Row *row = tha_groups_get(listing->rows, &key);

    if (!row->blame.holder_threads)
        row->blame = (ThaBlame){.key = key, .running = running, .holder_threads = g_ptr_array_new()};
    if (thread && get_pair(listing, row, thread)->time++ == 0)
        g_ptr_array_add(row->blame.holder_threads, (gpointer)thread);
    row->time += part * (charge->time + charge->guessed);
    row->guessed += part * charge->guessed;
    if (charge->key.mutex) {
        row->retaking += part * charge->time;
        row->blame.mutex = charge->key.mutex;
    }
    tha_example_offer(&row->blame.longest, charge->longest.thread, charge->longest.start, charge->longest.end);
    return row;
}

static void add_activity(const Listing *listing, const ThaActivity *activity)
{
    const ThaCharge *charge = activity->key.tag;
    const ThaFunction *running = step_in(listing->blocking->namer, charge, activity->key.context);
    double part = activity->time / get_pair(listing, charge, NULL)->time;
    Row *row = add_part(listing, charge, listing->spec->by_running ? running : NULL, part);
    Pair *ran = get_pair(listing, row, running);
    double time = part * (charge->time + charge->guessed);

    ran->time += time;
    row->observed += time;
    if (running && ran->time > row->running) {
        row->running = ran->time;
        row->blame.running = running;
    }
    row->blame.estimated |= listing->spec->by_running && activity->estimated;
}

static int compare_threads(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE((*(ThaThread *const *)a)->index, (*(ThaThread *const *)b)->index);
}

static void finish_row(const Listing *listing, Row *row, GArray *list)
{
    ThaBlame *blame = &row->blame;
    const guint8 *selected = listing->blocking->functions;
    /* Rounding a running sum keeps each lock's total to the nanosecond. */
    Pair *total = get_pair(listing, row->key.waiter.lock, NULL);

    blame->wait = llround(total->time + row->time) - llround(total->time);
    total->time += row->time;
    blame->estimated |= row->guessed > NOTABLE_GUESS * row->time;
    blame->retaking = MIN(row->retaking, blame->wait);
    blame->running_share = row->observed > 0 ? row->running / row->observed : 0;
    g_ptr_array_sort(blame->holder_threads, compare_threads);
    if (blame->wait > 0 &&
        (selected[row->key.waiter.function->index] || (row->key.holder && selected[row->key.holder->index])))
        g_array_append_vals(list, blame, 1);
    else
        g_ptr_array_unref(blame->holder_threads);
}

static void clear_blame(gpointer blame)
{
    g_ptr_array_unref(((ThaBlame *)blame)->holder_threads);
}

static int compare_blames(gconstpointer a, gconstpointer b)
{
    const ThaBlame *first = a;
    const ThaBlame *second = b;
    int joins_last = (first->key.waiter.lock->kind == 0) - (second->key.waiter.lock->kind == 0);

    return joins_last != 0 ? joins_last : THA_COMPARE(second->wait, first->wait);
}

GArray *tha_blame_list(const ThaBlocking *blocking, const ThaBlameSpec *spec, GError **error)
{
    g_autoptr(ThaCharges) charges = tha_charges_new(blocking, spec->family, spec->by_thread);
    g_autoptr(GArray) activities = tha_spans_divide(charges->spans, blocking->cancellable, error);
    g_autoptr(ThaGroups) rows = THA_GROUPS_NEW(Row);
    g_autoptr(ThaGroups) pairs = THA_GROUPS_NEW(Pair);
    Listing listing = {blocking, spec, rows, pairs};

    if (!activities)
        return NULL;
    for (guint i = 0; i < activities->len; i++)
        get_pair(&listing, g_array_index(activities, ThaActivity, i).key.tag, NULL)->time +=
            g_array_index(activities, ThaActivity, i).time;
    for (guint i = 0; i < activities->len; i++)
        add_activity(&listing, &g_array_index(activities, ThaActivity, i));
    for (guint i = 0; i < charges->charges->items->len; i++)
        if (get_pair(&listing, charges->charges->items->pdata[i], NULL)->time == 0)
            add_part(&listing, charges->charges->items->pdata[i], NULL, 1);

    GArray *list = g_array_new(FALSE, FALSE, sizeof(ThaBlame));

    g_array_set_clear_func(list, clear_blame);
    for (guint i = 0; i < rows->items->len; i++)
        finish_row(&listing, rows->items->pdata[i], list);
    g_array_sort(list, compare_blames);
    return list;
}
