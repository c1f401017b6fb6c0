#include "chart/lanes.h"

#define OVERVIEW_SPANS 4096

typedef struct {
    ThaTrace *trace;
    const ThaThread *thread;
    GBytes *hidden;
    gboolean is_window;
    gboolean with_calls;
    ThaLaneDetail *result;
    ThaLane *lane;
} LaneJob;

typedef struct {
    ThaTrace *trace;
    ThaPath *path;
    GArray *handovers;
} PathJob;

static void free_detail(ThaLaneDetail *detail)
{
    g_clear_pointer(&detail->states, tha_lane_states_free);
    g_clear_pointer(&detail->calls, g_ptr_array_unref);
    g_free(detail);
}

void tha_lanes_init(ThaLanes *lanes, ThaChart *chart, const GPtrArray *threads, const ThaQuery *query)
{
    const ThaTrace *trace = chart->trace;

    *lanes =
        (ThaLanes){chart, g_new0(ThaLane, threads->len), threads->len, .places = g_new(guint, trace->n_threads)};
    lanes->hidden = g_bytes_new_take(tha_query_select_hidden(query, trace), trace->n_functions);
    lanes->cancellable = g_cancellable_new();
    for (guint i = 0; i < trace->n_threads; i++)
        lanes->places[i] = G_MAXUINT;
    for (guint i = 0; i < threads->len; i++) {
        lanes->lanes[i] = (ThaLane){threads->pdata[i], .n_rows = -1};
        lanes->places[lanes->lanes[i].thread->index] = i;
    }
}

void tha_lane_unload(ThaLane *lane)
{
    g_clear_pointer(&lane->window, free_detail);
    g_clear_pointer(&lane->overview, free_detail);
    g_clear_pointer(&lane->calls, g_free);
}

void tha_lanes_clear(ThaLanes *lanes)
{
    g_cancellable_cancel(lanes->cancellable);
    g_object_unref(lanes->cancellable);
    for (guint i = 0; i < lanes->n_lanes; i++)
        tha_lane_unload(&lanes->lanes[i]);
    g_free(lanes->lanes);
    g_free(lanes->places);
    g_bytes_unref(lanes->hidden);
    g_clear_pointer(&lanes->path, tha_path_free);
    g_clear_pointer(&lanes->handovers, g_array_unref);
}

ThaLane *tha_lanes_find(const ThaLanes *lanes, const ThaThread *thread)
{
    guint place = lanes->places[thread->index];

    return place == G_MAXUINT ? NULL : &lanes->lanes[place];
}

/* ---- Jobs ---- */

typedef struct {
    void (*run)(gpointer job, GCancellable *cancellable); /* must not touch the lanes, which may be gone */
    void (*install)(gpointer job, ThaLanes *lanes);
    GDestroyNotify free;
} JobKind;

typedef struct {
    const JobKind *kind;
    gpointer job;
} Task;

static void run_task(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data, GCancellable *cancellable)
{
    const Task *work = data;

    work->kind->run(work->job, cancellable);
    g_task_return_boolean(task, TRUE);
}

static void free_task(gpointer data)
{
    Task *work = data;

    work->kind->free(work->job);
    g_free(work);
}

static void finish_task(GObject *source G_GNUC_UNUSED, GAsyncResult *result, gpointer data)
{
    const Task *work = g_task_get_task_data(G_TASK(result));
    ThaLanes *lanes = data;

    if (!g_task_propagate_boolean(G_TASK(result), NULL))
        return;
    lanes->chart->n_jobs--;
    work->kind->install(work->job, lanes);
    tha_chart_invalidate(lanes->chart);
    if (lanes->chart->repaint)
        lanes->chart->repaint(lanes->chart->repaint_data);
}

static void start(ThaLanes *lanes, const JobKind *kind, gpointer job)
{
    if (!lanes->chart->repaint) {
        kind->run(job, NULL);
        kind->install(job, lanes);
        kind->free(job);
        return;
    }

    g_autoptr(GTask) task = g_task_new(NULL, lanes->cancellable, finish_task, lanes);
    g_task_set_task_data(task, g_memdup2(&(Task){kind, job}, sizeof(Task)), free_task);
    lanes->chart->n_jobs++;
    g_task_run_in_thread(task, run_task);
}

static void read_lane(gpointer data, GCancellable *cancellable)
{
    LaneJob *job = data;
    ThaLaneDetail *result = job->result;
    const guint8 *hidden = g_bytes_get_data(job->hidden, NULL);

    result->states = tha_lane_states_read(job->thread, result->range, result->resolution, cancellable);
    if (job->with_calls)
        result->calls = tha_lane_calls_read(job->thread, hidden, result->range, result->resolution, cancellable);
}

static void install_lane(gpointer data, ThaLanes *lanes G_GNUC_UNUSED)
{
    LaneJob *job = data;
    ThaLaneDetail **slot = job->is_window ? &job->lane->window : &job->lane->overview;

    g_clear_pointer(slot, free_detail);
    *slot = g_steal_pointer(&job->result);
    job->lane->loading = FALSE;
    if (job->with_calls)
        job->lane->n_rows = MAX(job->lane->n_rows, (int)(*slot)->calls->len);
}

static void free_lane_job(gpointer data)
{
    LaneJob *job = data;

    g_clear_pointer(&job->result, free_detail);
    g_bytes_unref(job->hidden);
    tha_trace_unref(job->trace);
    g_free(job);
}

static void load(ThaLanes *lanes, ThaLane *lane, gboolean is_window, ThaRange range, guint64 resolution)
{
    static const JobKind kind = {read_lane, install_lane, free_lane_job};
    LaneJob job = {tha_trace_ref(lanes->chart->trace), lane->thread, g_bytes_ref(lanes->hidden), .lane = lane};

    job.is_window = is_window;
    /* States come from slices and are quick, so they show while the calls are being indexed. */
    job.with_calls = lane->open && (lane->overview || !lanes->chart->repaint);
    job.result = g_new0(ThaLaneDetail, 1);
    job.result->range = range;
    job.result->resolution = MAX(resolution, 1);
    lane->loading = TRUE;
    start(lanes, &kind, g_memdup2(&job, sizeof job));
}

static gboolean may_load(const ThaLanes *lanes, const ThaLane *lane)
{
    return !lane->loading || !lanes->chart->repaint;
}

static gboolean is_whole(const ThaLaneDetail *detail, const ThaLane *lane)
{
    return detail && (detail->calls || !lane->open);
}

static guint64 overview_resolution(const ThaLanes *lanes)
{
    return lanes->chart->extent.to / OVERVIEW_SPANS;
}

void tha_lanes_load_overview(ThaLanes *lanes, ThaLane *lane)
{
    if (!is_whole(lane->overview, lane) && may_load(lanes, lane))
        load(lanes, lane, FALSE, lanes->chart->extent, overview_resolution(lanes));
}

/* A detail's blocks are under two of its resolutions long, and must be narrow enough to merge again in the view. */
static guint64 coarsest_for(double resolution)
{
    return (guint64)MAX(1.5 * resolution, 1);
}

static gboolean serves(const ThaLaneDetail *detail, ThaRange range, double resolution)
{
    return detail && detail->range.from <= range.from && detail->range.to >= range.to &&
           detail->resolution <= coarsest_for(resolution);
}

void tha_lanes_load_view(ThaLanes *lanes, ThaLane *lane)
{
    ThaRange view = tha_chart_visible_range(lanes->chart);
    double resolution = tha_chart_resolution(lanes->chart);
    guint64 margin = (view.to - view.from) / 2;

    if (lanes->chart->repaint && !lane->overview)
        tha_lanes_load_overview(lanes, lane);
    if (!may_load(lanes, lane) || (is_whole(lane->overview, lane) && serves(lane->overview, view, resolution)))
        return;
    if (overview_resolution(lanes) <= coarsest_for(resolution))
        tha_lanes_load_overview(lanes, lane);
    else if (!is_whole(lane->window, lane) || !serves(lane->window, view, resolution))
        load(lanes, lane, TRUE, (ThaRange){view.from - MIN(margin, view.from), view.to + margin},
             (guint64)(resolution * 0.75));
}

/* While a new window is read, one that has the middle of the view is better than a blurred overview. */
static const ThaLaneDetail *choose(const ThaLane *lane, gboolean with_calls, ThaRange range, double resolution)
{
    const ThaLaneDetail *window = lane->window;
    guint64 quarter = (range.to - range.from) / 4;

    if (!window || (with_calls && !window->calls) || serves(lane->overview, range, resolution) ||
        window->range.from > range.from + quarter || window->range.to < range.to - quarter)
        return lane->overview;
    return window;
}

const ThaLaneStates *tha_lane_get_states(const ThaLane *lane, ThaRange range, double resolution)
{
    const ThaLaneDetail *detail = choose(lane, FALSE, range, resolution);

    return detail ? detail->states : NULL;
}

const GPtrArray *tha_lane_get_calls(const ThaLane *lane, ThaRange range, double resolution)
{
    const ThaLaneDetail *detail = choose(lane, TRUE, range, resolution);

    return detail ? detail->calls : NULL;
}

guint64 tha_lane_count_calls(ThaLane *lane, guint32 context)
{
    const ThaThread *thread = lane->thread;

    if (!lane->calls) {
        lane->calls = g_new0(guint64, thread->n_contexts);
        for (guint i = 0; i < thread->n_nodes; i++)
            lane->calls[thread->nodes[i].callee] += thread->nodes[i].calls;
    }
    return lane->calls[context];
}

static void read_path(gpointer data, GCancellable *cancellable)
{
    PathJob *job = data;

    job->path = tha_path_new(job->trace, cancellable, NULL);
    job->handovers = tha_handovers_list(job->trace, cancellable, NULL);
}

static void install_path(gpointer data, ThaLanes *lanes)
{
    PathJob *job = data;

    if (lanes->path)
        return;
    lanes->path = g_steal_pointer(&job->path);
    lanes->handovers = g_steal_pointer(&job->handovers);
}

static void free_path_job(gpointer data)
{
    PathJob *job = data;

    g_clear_pointer(&job->path, tha_path_free);
    g_clear_pointer(&job->handovers, g_array_unref);
    tha_trace_unref(job->trace);
    g_free(job);
}

void tha_lanes_load_path(ThaLanes *lanes)
{
    static const JobKind kind = {read_path, install_path, free_path_job};

    if (lanes->path || (lanes->loading_path && lanes->chart->repaint))
        return;
    lanes->loading_path = TRUE;
    start(lanes, &kind, g_memdup2(&(PathJob){.trace = tha_trace_ref(lanes->chart->trace)}, sizeof(PathJob)));
}
