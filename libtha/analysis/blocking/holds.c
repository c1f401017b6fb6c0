#include "analysis/blocking/holds.h"

#include "analysis/time-search.h"

/* A step function and its integral, as an array of these. */
typedef struct {
    guint64 time;
    double level; /* from here on; until sum_levels, the change here */
    double area;  /* up to here */
} Step;

/* One for each release. */
typedef struct {
    guint64 earliest; /* start of this and all later holds */
    guint64 covered;  /* the time up to its release in which the lock was held */
} Hold;

struct ThaHolds {
    const GArray *releases;
    gboolean shared;
    Hold *holds;
    GArray *sharing; /* if shared: Steps of 1 / holders */
};

struct ThaQueue {
    const ThaHolds *holds;
    GArray *steps; /* what a nanosecond of holding is to blame for */
    /* Where the last searches ended. */
    guint near_release;
    guint near_step;
    guint near_sharing;
};

/* ---- Step functions ---- */

static void add_box(GArray *steps, ThaRange span, double height)
{
    Step pair[] = {{span.from, height, 0}, {span.to, -height, 0}};

    g_array_append_vals(steps, pair, 2);
}

static void sum_levels(GArray *steps)
{
    double level = 0;
    int open = 0;

    tha_time_sort(steps, offsetof(Step, time));
    for (guint i = 0; i < steps->len; i++) {
        Step *step = &g_array_index(steps, Step, i);

        /* Counting keeps rounding from leaving a level where there is no box. */
        open += step->level > 0 ? 1 : -1;
        level = open != 0 ? level + step->level : 0;
        step->level = level;
    }
}

/* NULL before the first. */
static const Step *find_step(const GArray *steps, guint64 time, guint *near)
{
    guint count = tha_time_search_near(steps, offsetof(Step, time), time, near);

    return count > 0 ? &g_array_index(steps, Step, count - 1) : NULL;
}

/* ---- Holds ---- */

static const ThaSyncSignal *get_release(const ThaHolds *holds, guint index)
{
    return &g_array_index(holds->releases, ThaSyncSignal, index);
}

static guint64 get_previous_release(const ThaHolds *holds, guint index)
{
    return index > 0 ? get_release(holds, index - 1)->time : 0;
}

static ThaRange get_hold(const ThaHolds *holds, guint index)
{
    const ThaSyncSignal *release = get_release(holds, index);
    guint64 start = release->time - release->held;
    gboolean may_overlap = holds->shared && !release->site->guessed;

    return (ThaRange){may_overlap ? start : MAX(start, get_previous_release(holds, index)), release->time};
}

/* The time up to `time` in which the lock was held. `next` is the first release after it. */
static guint64 get_covered(const ThaHolds *holds, guint next, guint64 time)
{
    guint64 before = next > 0 ? holds->holds[next - 1].covered : 0;

    if (next == holds->releases->len)
        return before;
    return before + tha_excess(time, MAX(holds->holds[next].earliest, get_previous_release(holds, next)));
}

static GArray *measure_sharing(const ThaHolds *holds)
{
    GArray *steps = g_array_sized_new(FALSE, FALSE, sizeof(Step), 2 * holds->releases->len);

    for (guint i = 0; i < holds->releases->len; i++)
        add_box(steps, get_hold(holds, i), 1);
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
    guint64 earliest = G_MAXUINT64;

    *holds = (ThaHolds){releases, shared, g_new0(Hold, releases->len), NULL};
    for (guint i = releases->len; i-- > 0;) {
        earliest = MIN(earliest, get_hold(holds, i).from);
        holds->holds[i].earliest = earliest;
    }
    for (guint i = 0; i < releases->len; i++)
        holds->holds[i].covered = get_covered(holds, i, get_release(holds, i)->time);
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

/* ---- Queues ---- */

ThaQueue *tha_queue_new(const ThaHolds *holds)
{
    return g_memdup2(&(ThaQueue){holds, .steps = g_array_new(FALSE, FALSE, sizeof(Step))}, sizeof(ThaQueue));
}

void tha_queue_free(ThaQueue *queue)
{
    g_array_unref(queue->steps);
    g_free(queue);
}

static guint find_release_after(ThaQueue *queue, guint64 time)
{
    return tha_time_search_near(queue->holds->releases, offsetof(ThaSyncSignal, time), time, &queue->near_release);
}

gboolean tha_queue_add(ThaQueue *queue, ThaRange span, double time)
{
    guint64 before = get_covered(queue->holds, find_release_after(queue, span.from), span.from);
    guint64 held = tha_excess(get_covered(queue->holds, find_release_after(queue, span.to), span.to), before);

    if (held > 0 && time > 0)
        add_box(queue->steps, span, time / held);
    return held > 0;
}

/* The time that a hold would have had for itself by then, had it lasted throughout. */
static double get_own_time(ThaQueue *queue, guint64 time)
{
    if (!queue->holds->shared)
        return time;

    const Step *step = find_step(queue->holds->sharing, time, &queue->near_sharing);

    return step ? step->area + step->level * (time - step->time) : 0;
}

/* What such a hold would be to blame for by then. */
static double get_blame(ThaQueue *queue, const Step *step, guint64 time)
{
    if (step->level == 0)
        return step->area;

    double start = get_own_time(queue, step->time);

    return step->area + step->level * (get_own_time(queue, time) - start);
}

static void divide_hold(ThaQueue *queue, guint index, ThaHoldFunc func, gpointer data)
{
    ThaRange hold = get_hold(queue->holds, index);

    hold.from = MAX(hold.from, g_array_index(queue->steps, Step, 0).time);

    const Step *before = find_step(queue->steps, hold.from, &queue->near_step);
    const Step *after = find_step(queue->steps, hold.to, &queue->near_step);
    double time = get_blame(queue, after, hold.to) - get_blame(queue, before, hold.from);

    if (time > 0 && (before->level > 0 || before < after))
        func(get_release(queue->holds, index)->site,
             (ThaRange){before->level > 0 ? hold.from : before[1].time, after->level > 0 ? hold.to : after->time},
             time, data);
}

void tha_queue_divide(ThaQueue *queue, ThaHoldFunc func, gpointer data)
{
    const ThaHolds *holds = queue->holds;
    Step *steps = (Step *)queue->steps->data;
    guint n_steps = queue->steps->len;

    if (n_steps == 0)
        return;
    sum_levels(queue->steps);
    for (guint i = 1; i < n_steps; i++)
        steps[i].area = get_blame(queue, &steps[i - 1], steps[i].time);
    for (guint i = find_release_after(queue, steps[0].time);
         i < holds->releases->len && holds->holds[i].earliest < steps[n_steps - 1].time; i++)
        divide_hold(queue, i, func, data);
}
