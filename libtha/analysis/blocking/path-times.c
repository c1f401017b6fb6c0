#include "analysis/blocking/path-times.h"

#include "analysis/blocking/activity.h"
#include "analysis/blocking/sieve.h"

/* A stretch that is this part of the range or more may be read from the profile, so there are few such. */
#define LONG_STRETCHES 16

typedef struct {
    const ThaBlocking *blocking;
    gboolean merge_threads;
    ThaGroups *times;
    ThaExample *longest; /* for each thread */
    guint *last_seen;    /* for each function: the activity that last had it on its stack */
} Measure;

static ThaPathTime *get_time(const Measure *measure, const ThaThread *thread, const ThaFunction *function)
{
    ThaPathTime *time =
        tha_groups_get(measure->times, &(struct ThaPathTimeKey){measure->merge_threads ? NULL : thread, function});
    const ThaExample *longest = &measure->longest[thread->index];

    tha_example_offer(&time->longest, thread, longest->start, longest->end);
    return time;
}

static void add_breakdown(const Measure *measure, const ThaBreakdown *breakdown)
{
    for (guint i = 0; i < breakdown->n_functions; i++) {
        const ThaFunctionCosts *costs = &breakdown->functions[i];
        ThaPathTime *time = get_time(measure, breakdown->thread, costs->function);

        time->time += costs->own->value[THA_COST_WALL];
        time->inclusive += costs->incl->value[THA_COST_WALL];
        time->estimated |= costs->own->estimated;
    }
}

/* Whether it is all that the query's own profile has of its thread. */
static gboolean is_whole(const ThaPathSegment *span, const ThaProfile *profile)
{
    return span->start <= MAX(span->thread->start, profile->range.from) &&
           span->end >= MIN(span->thread->end, profile->range.to);
}

/* Events give a stretch's ends exactly. A profile blurs them by a slice, but is quick, and complete where events
 * were dropped. */
static gboolean suits_profile(const ThaPathSegment *span, ThaRange range)
{
    return span->end - span->start >= (range.to - range.from) / LONG_STRETCHES &&
           (tha_thread_has_many_events(span->thread) || (span->thread->process->flags & THA_PROCESS_COARSENED));
}

static gboolean add_from_profile(const Measure *measure, const ThaPathSegment *span, GError **error)
{
    const ThaBlocking *blocking = measure->blocking;
    g_auto(ThaQuery) query = {.hide = g_strdupv(blocking->query->hide), .range = {span->start, span->end}};

    tha_query_set_thread(&query, span->thread);

    g_autoptr(ThaProfile) profile = tha_profile_new(blocking->trace, &query, blocking->cancellable, error);

    if (profile && profile->n_threads > 0)
        add_breakdown(measure, profile->threads[0]);
    return profile != NULL;
}

static void add_activity(const Measure *measure, const ThaActivity *activity, guint number)
{
    const ThaThread *thread = activity->thread;
    gboolean innermost = TRUE;

    for (guint32 context = activity->key.context;; context = thread->contexts[context].parent) {
        const ThaFunction *function = tha_thread_get_function(thread, context);

        if (measure->last_seen[function->index] != number &&
            (context == 0 || !tha_namer_is_hidden(measure->blocking->namer, function))) {
            ThaPathTime *time = get_time(measure, thread, function);

            time->time += innermost ? activity->time : 0;
            time->estimated |= innermost && activity->estimated;
            time->inclusive += activity->time;
            measure->last_seen[function->index] = number;
            innermost = FALSE;
        }
        if (context == 0)
            return;
    }
}

/* Where the log is sieved, the path is right in the kept slots, and between them it misses hand-overs. So those
 * slots stand for all of its short stretches. */
static void add_sieved(ThaSpans *spans, const GArray *stretches, guint64 stride)
{
    g_autoptr(GArray) sample = g_array_new(FALSE, FALSE, sizeof(ThaPathSegment));
    double whole = 0;
    double sampled = 0;

    for (guint i = 0; i < stretches->len; i++) {
        ThaPathSegment stretch = g_array_index(stretches, ThaPathSegment, i);

        whole += stretch.end - stretch.start;
        for (ThaRange slot = tha_sieve_find_slot(stride, stretch.start); slot.from < stretch.end;
             slot = tha_sieve_find_slot(stride, slot.to)) {
            ThaPathSegment part = {stretch.thread, MAX(stretch.start, slot.from), MIN(stretch.end, slot.to)};

            sampled += part.end - part.start;
            g_array_append_val(sample, part);
        }
    }

    const GArray *taken = sampled > 0 ? sample : stretches;

    for (guint i = 0; i < taken->len; i++) {
        ThaPathSegment part = g_array_index(taken, ThaPathSegment, i);

        tha_spans_add(spans, part.thread, (ThaRange){part.start, part.end}, NULL,
                      sampled > 0 ? whole / sampled : 1);
    }
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    const ThaPathTime *first = *(ThaPathTime *const *)a;
    const ThaPathTime *second = *(ThaPathTime *const *)b;

    return first->time != second->time ? THA_COMPARE(second->time, first->time)
                                       : THA_COMPARE(second->inclusive, first->inclusive);
}

ThaGroups *tha_path_times_measure(const ThaBlocking *blocking, ThaRange range, gboolean merge_threads,
                                  GError **error)
{
    g_autoptr(ThaGroups) times = THA_GROUPS_NEW(ThaPathTime);
    g_autofree ThaExample *longest = g_new0(ThaExample, blocking->trace->n_threads);
    g_autofree guint *last_seen = g_new0(guint, blocking->trace->n_functions);
    g_autoptr(ThaSpans) spans = tha_spans_new(blocking->trace);
    g_autoptr(GArray) sieved = g_array_new(FALSE, FALSE, sizeof(ThaPathSegment));
    guint64 stride = tha_sync_log_get_stride(blocking->log);
    Measure measure = {blocking, merge_threads, times, longest, last_seen};

    for (guint i = 0; i < blocking->path->len; i++) {
        const ThaPathSegment *segment = &g_array_index(blocking->path, ThaPathSegment, i);
        ThaPathSegment span = {segment->thread, MAX(segment->start, range.from), MIN(segment->end, range.to)};
        const ThaBreakdown *breakdown = tha_profile_get_thread(blocking->profile, span.thread);

        if (span.start >= span.end || !breakdown)
            continue;
        tha_example_offer(&longest[span.thread->index], span.thread, span.start, span.end);
        if (is_whole(&span, blocking->profile))
            add_breakdown(&measure, breakdown);
        else if (stride > 1 && span.end - span.start < 2 * tha_sieve_get_period(stride))
            g_array_append_val(sieved, span);
        else if (!suits_profile(&span, range))
            tha_spans_add(spans, span.thread, (ThaRange){span.start, span.end}, NULL, 1);
        else if (!add_from_profile(&measure, &span, error))
            return NULL;
    }
    add_sieved(spans, sieved, stride);

    g_autoptr(GArray) activities = tha_spans_divide(spans, blocking->cancellable, error);

    if (!activities)
        return NULL;
    for (guint i = 0; i < activities->len; i++)
        add_activity(&measure, &g_array_index(activities, ThaActivity, i), i + 1);
    g_ptr_array_sort(times->items, compare_times);
    return g_steal_pointer(&times);
}
