#include "analysis/blocking/holds.h"

#include "analysis/groups.h"
#include "analysis/time-search.h"

/* A step function and its integral, as an array of these. */
typedef struct {
    guint64 time;
    double change; /* at this time */
    int opened;
    double level; /* from here on */
    double area;  /* up to here */
} Step;

typedef struct {
    guint64 since;
    guint64 earliest; /* `since` of this and all later holds */
} Hold;

struct ThaHolds {
    const GArray *releases;
    Hold *holds;
    GArray *sharing; /* Steps of 1 / holders; NULL if there is always one */
};

static void add_box(GArray *steps, guint64 start, guint64 end, double height)
{
    Step pair[] = {{.time = start, .change = height, .opened = 1}, {.time = end, .change = -height, .opened = -1}};

    g_array_append_vals(steps, pair, 2);
}

static int compare_steps(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(((const Step *)a)->time, ((const Step *)b)->time);
}

static void sum_levels(GArray *steps)
{
    double level = 0;
    int open = 0;

    g_array_sort(steps, compare_steps);
    for (guint i = 0; i < steps->len; i++) {
        Step *step = &g_array_index(steps, Step, i);

        /* Counting keeps rounding from leaving a level where there is no box. */
        open += step->opened;
        level = open != 0 ? level + step->change : 0;
        step->level = level;
    }
}

/* NULL before the first. */
static const Step *find_step(const GArray *steps, guint64 time)
{
    guint count = tha_time_search(steps, offsetof(Step, time), time);

    return count > 0 ? &g_array_index(steps, Step, count - 1) : NULL;
}

/* The time that a hold would have had for itself by then, had it lasted throughout. */
static double get_own_time(const ThaHolds *holds, guint64 time)
{
    if (!holds->sharing)
        return time;

    const Step *step = find_step(holds->sharing, time);

    return step ? step->area + step->level * (time - step->time) : 0;
}

static GArray *measure_sharing(const ThaHolds *holds)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));

    for (guint i = 0; i < holds->releases->len; i++)
        add_box(steps, holds->holds[i].since, g_array_index(holds->releases, ThaSyncSignal, i).time, 1);
    sum_levels(steps);
    for (guint i = 0; i < steps->len; i++) {
        Step *step = &g_array_index(steps, Step, i);

        step->level = step->level > 0 ? 1 / step->level : 0;
        if (i > 0)
            step->area = step[-1].area + step[-1].level * (step->time - step[-1].time);
    }
    return steps;
}

ThaHolds *tha_holds_new(const GArray *releases, gboolean shared)
{
    ThaHolds *holds = g_new(ThaHolds, 1);
    Hold *first = NULL;

    *holds = (ThaHolds){releases, g_new(Hold, releases->len), NULL};
    for (guint i = releases->len; i-- > 0;) {
        const ThaSyncSignal *release = &g_array_index(releases, ThaSyncSignal, i);
        guint64 previous = i > 0 ? release[-1].time : 0;
        Hold *hold = &holds->holds[i];

        hold->since = shared && release->held > 0 ? release->time - release->held : previous;
        /* Of the readers that still hold it at the end, not all need to have been timed. */
        if (shared && release->open && release->held == 0)
            hold->since = MIN(previous, release->thread->clocked);
        if (!first || hold->since < first->since)
            first = hold;
        /* A gap after a release goes to whoever came next. */
        first->since = MIN(first->since, previous);
        hold->earliest = first->since;
    }
    if (shared)
        holds->sharing = measure_sharing(holds);
    return holds;
}

void tha_holds_free(ThaHolds *holds)
{
    g_clear_pointer(&holds->sharing, g_array_unref);
    g_free(holds->holds);
    g_free(holds);
}

static double get_claimed(const ThaHolds *holds, const Step *step, guint64 time)
{
    return step ? step->area + step->level * (get_own_time(holds, time) - get_own_time(holds, step->time)) : 0;
}

static GArray *integrate_claims(const ThaHolds *holds, const GArray *claims)
{
    GArray *steps = g_array_sized_new(FALSE, FALSE, sizeof(Step), 2 * claims->len);

    for (guint i = 0; i < claims->len; i++) {
        const ThaClaim *claim = &g_array_index(claims, ThaClaim, i);

        add_box(steps, claim->start, claim->end, claim->weight);
    }
    sum_levels(steps);
    for (guint i = 1; i < steps->len; i++) {
        Step *step = &g_array_index(steps, Step, i);

        step->area = get_claimed(holds, step - 1, step->time);
    }
    return steps;
}

void tha_holds_divide(const ThaHolds *holds, const GArray *claims, ThaHoldFunc func, gpointer data)
{
    g_autoptr(GArray) steps = integrate_claims(holds, claims);

    if (steps->len == 0)
        return;

    const Step *first = &g_array_index(steps, Step, 0);
    guint64 last = g_array_index(steps, Step, steps->len - 1).time;

    for (guint i = tha_time_search(holds->releases, offsetof(ThaSyncSignal, time), first->time);
         i < holds->releases->len && holds->holds[i].earliest < last; i++) {
        const ThaSyncSignal *release = &g_array_index(holds->releases, ThaSyncSignal, i);
        guint64 since = MAX(holds->holds[i].since, first->time);
        const Step *before = find_step(steps, since);
        const Step *after = find_step(steps, release->time);
        double time = get_claimed(holds, after, release->time) - get_claimed(holds, before, since);

        if (time > 0 && (before->level > 0 || before < after))
            func(release, before->level > 0 ? since : before[1].time,
                 after->level > 0 ? release->time : after->time, time, data);
    }
}
