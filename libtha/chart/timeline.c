#include "chart/timeline.h"

#include <math.h>

#include "analysis/time-search.h"
#include "chart/axes.h"
#include "chart/legend.h"
#include "chart/parts.h"
#include "chart/picture.h"
#include "chart/timeline-parts.h"
#include "chart/words.h"

#define NAME_INDENT 26
#define MIN_NAMES_WIDTH 96
#define MAX_NAMES_WIDTH 210
#define SHORTEST_VIEW 50 /* nanoseconds */
#define FIRST_LANES 32   /* are read before the first frame, while there is time */
#define FIRST_LANES_TIME (100 * G_TIME_SPAN_MILLISECOND)
#define FEW_LANES 12   /* start out open */
#define SPARE_LANES 16 /* above and below the view are kept ready */
#define KEPT_LANES 64

static GArray *new_legend(const ThaTimeline *self)
{
    const ThaPalette *palette = self->chart.palette;
    GArray *legend = tha_legend_new();
    ThaKey paused = {"Paused", tha_timeline_paused_color(palette), .style = THA_KEY_HATCH};
    ThaKey folded = {self->chart.trace->instrumented ? "Folded calls: shares, not order"
                                                     : "Stacks: shares, not order",
                     tha_color_mix(palette->accent, palette->background, 0.45), .style = THA_KEY_HATCH};
    ThaKey path = {"Critical path", palette->path, .style = THA_KEY_LINE};

    tha_legend_add_states(legend, palette, self->states);
    if (self->states & 1U << THA_STATE_PAUSED)
        g_array_append_val(legend, paused);
    if (self->has_folded)
        g_array_append_val(legend, folded);
    if (self->path_shown)
        g_array_append_val(legend, path);
    return legend;
}

static char *lane_name(const ThaLane *lane)
{
    const ThaProcess *process = lane->thread->process;
    g_autofree char *caption = tha_thread_caption(lane->thread);

    if (process->trace->n_processes == 1)
        return g_steal_pointer(&caption);
    if (process->rank >= 0)
        return g_strdup_printf("rank %d / %s", process->rank, caption);
    return g_strdup_printf("%u / %s", process->pid, caption);
}

static double lane_height(const ThaLane *lane)
{
    int n_rows = !lane->open ? 0 : lane->n_rows < 0 ? 1 : lane->n_rows;

    return THA_LANE_HEIGHT + (n_rows ? n_rows * THA_ROW_HEIGHT + 5 : 0);
}

/* From the first and last lanes, as measuring thousands would be slow. */
static double measure_names(ThaTimeline *self)
{
    double widest = 0;

    for (guint i = 0; i < self->lanes.n_lanes; i++) {
        if (i >= FIRST_LANES && i + 1 < self->lanes.n_lanes)
            continue;

        g_autofree char *name = lane_name(&self->lanes.lanes[i]);
        widest = MAX(widest, tha_draw_measure(self->chart.list, name, (ThaTextStyle){0}));
    }
    return CLAMP(NAME_INDENT + widest + 12, MIN_NAMES_WIDTH, MAX_NAMES_WIDTH);
}

static void measure(ThaChart *chart)
{
    ThaTimeline *self = (ThaTimeline *)chart;
    g_autoptr(GArray) legend = new_legend(self);
    double top = 0;

    if (self->names_width == 0)
        self->names_width = measure_names(self);

    double left = MIN(self->names_width, floor(chart->width / 3));
    tha_chart_set_stretching(chart,
                             (ThaBox){left, THA_AXIS_HEIGHT, chart->width - left - THA_MARGIN,
                                      chart->height - THA_AXIS_HEIGHT - tha_legend_height(chart, legend)},
                             0);
    for (guint i = 0; i < self->lanes.n_lanes; i++) {
        ThaLane *lane = &self->lanes.lanes[i];

        /* With no repaint to come, heights must be right at once, as far down as a picture can reach. */
        if (lane->open && !chart->repaint && top < chart->origin[THA_AXIS_Y] + THA_PICTURE_MAX_SIZE &&
            top + lane_height(lane) > chart->origin[THA_AXIS_Y])
            tha_lanes_load_view(&self->lanes, lane);
        lane->top = top;
        top += lane_height(lane);
    }
    chart->total[THA_AXIS_Y] = top;
}

static void load_visible(ThaTimeline *self)
{
    ThaLanes *lanes = &self->lanes;
    double top = self->chart.origin[THA_AXIS_Y], bottom = top + self->chart.plot.height;
    guint first = 0, end;

    while (first + 1 < lanes->n_lanes && lanes->lanes[first + 1].top <= top)
        first++;
    for (end = first; end < lanes->n_lanes && lanes->lanes[end].top < bottom; end++)
        tha_lanes_load_view(lanes, &lanes->lanes[end]);
    for (guint i = 0; i < lanes->n_lanes; i++) {
        guint away = i < first ? first - i : i < end ? 0 : i - end + 1;

        if (away > KEPT_LANES)
            tha_lane_unload(&lanes->lanes[i]);
        else if (away <= SPARE_LANES && self->chart.repaint && !lanes->lanes[i].open)
            tha_lanes_load_overview(lanes, &lanes->lanes[i]);
    }
    if (self->path_shown)
        tha_lanes_load_path(lanes);
    self->first_visible = first;
    self->end_visible = end;
}

static ThaItem lane_item(const ThaLane *lane)
{
    return (ThaItem){THA_ITEM_THREAD, lane->thread->process, .thread = lane->thread};
}

/* The name of a tall lane stays in view while any of the lane is. */
static void draw_name(ThaTimeline *self, const ThaLane *lane)
{
    ThaChart *chart = &self->chart;
    double top = tha_timeline_lane_y(self, lane);
    double y = CLAMP(chart->plot.y, top, top + lane_height(lane) - THA_LANE_HEIGHT);
    ThaBox box = {4, y + 2, chart->plot.x - 8, THA_LANE_HEIGHT - 3};
    g_autofree char *name = lane_name(lane);

    tha_draw_expander(chart, (ThaPoint){THA_MARGIN + 4, box.y + box.height / 2}, 8, lane->open);
    tha_draw_text(chart->list, (ThaBox){NAME_INDENT, box.y, chart->plot.x - NAME_INDENT - 8, box.height}, name,
                  (ThaTextStyle){.color = chart->palette->text});
    tha_draw_region(chart->list, &(ThaRegion){lane_item(lane), box, .radius = 4});
    tha_draw_region(chart->list,
                    &(ThaRegion){lane_item(lane), {0, box.y, NAME_INDENT, box.height}, .expander = TRUE});
}

/* Selects the call that tha_timeline_reveal asked for, when it first appears. */
static void select_revealed(ThaTimeline *self)
{
    const GArray *regions = self->chart.list->regions;
    ThaRange wanted = self->revealed_range;
    guint64 least = G_MAXUINT64;

    for (guint i = 0; i < regions->len; i++) {
        const ThaItem *item = &g_array_index(regions, ThaRegion, i).item;
        guint64 off = ABS((gint64)(item->range.from - wanted.from)) + ABS((gint64)(item->range.to - wanted.to));

        if (item->thread == self->revealing->thread && item->range.to && off < least &&
            off <= wanted.to - wanted.from &&
            (!self->revealed_function || item->function == self->revealed_function)) {
            least = off;
            self->chart.selected = *item;
        }
    }
}

/* Scrolls to the row of that call. */
static void scroll_to_revealed(ThaTimeline *self)
{
    ThaChart *chart = &self->chart;
    const ThaLane *lane = self->revealing;
    const GPtrArray *calls = tha_lane_get_calls(lane, tha_chart_visible_range(chart), tha_chart_resolution(chart));
    guint64 middle = self->revealed_range.from + (self->revealed_range.to - self->revealed_range.from) / 2;
    guint found = 0;

    for (guint row = 0; calls && row < calls->len; row++) {
        GArray *spans = calls->pdata[row];
        guint index = tha_time_search(spans, offsetof(ThaCallSpan, end), middle);
        const ThaCallSpan *span = index < spans->len ? &g_array_index(spans, ThaCallSpan, index) : NULL;

        if (span && span->start <= self->revealed_range.from && span->end >= self->revealed_range.to)
            found = row;
    }
    tha_chart_scroll_to(chart, THA_AXIS_Y,
                        lane->top + MAX(0, THA_LANE_HEIGHT + (found + 3.0) * THA_ROW_HEIGHT - chart->plot.height));
}

static void layout(ThaChart *chart)
{
    ThaTimeline *self = (ThaTimeline *)chart;
    g_autoptr(GArray) legend = new_legend(self);
    ThaBox band = {0, chart->plot.y, chart->width, chart->plot.height};

    if (self->revealing) {
        tha_lanes_load_view(&self->lanes, self->revealing);
        scroll_to_revealed(self);
    }
    load_visible(self);
    tha_draw_clip(chart->list, band);
    for (guint i = self->first_visible; i < self->end_visible; i++) {
        const ThaLane *lane = &self->lanes.lanes[i];

        if (i % 2 == 0)
            tha_draw_tile(chart->list,
                          (ThaBox){0, tha_timeline_lane_y(self, lane), chart->width, lane_height(lane)},
                          chart->palette->band);
        draw_name(self, lane);
    }
    tha_draw_time_axis(chart, 0);
    tha_legend_draw(chart, legend);
    tha_draw_clip(chart->list, chart->plot);
    for (guint i = self->first_visible; i < self->end_visible; i++)
        tha_timeline_draw_spans(self, &self->lanes.lanes[i]);
    if (self->path_shown)
        tha_timeline_draw_path(self);
    if (self->revealing && !self->revealing->loading) {
        select_revealed(self);
        self->revealing = NULL;
    }
}

static void explain(ThaChart *chart, const ThaItem *item, GString *out)
{
    if (item->kind != THA_ITEM_THREAD) {
        tha_timeline_explain_span((ThaTimeline *)chart, item, out);
        return;
    }
    tha_explain_thread(out, item->thread);
    g_string_append_printf(out, "\nThread id %u\n%s, from ", item->thread->tid,
                           tha_format_time(item->thread->end - item->thread->start).text);
    tha_explain_range(out, (ThaRange){item->thread->start, item->thread->end});
}

/* With some of its surroundings. */
static void focus(ThaChart *chart, ThaRange range)
{
    guint64 margin = (range.to - range.from) / 10 + 1;

    tha_chart_show_range(chart, (ThaRange){range.from - MIN(margin, range.from), range.to + margin});
}

static gboolean act(ThaChart *chart, const ThaItem *item, ThaAction action)
{
    ThaLane *lane = tha_lanes_find(&((ThaTimeline *)chart)->lanes, item->thread);

    if (action == THA_ACTION_HIDE || (action == THA_ACTION_FOCUS && item->kind == THA_ITEM_MARK))
        return FALSE;
    if (action == THA_ACTION_TOGGLE)
        lane->open = !lane->open;
    else
        focus(chart,
              item->kind == THA_ITEM_THREAD ? (ThaRange){item->thread->start, item->thread->end} : item->range);
    if (!lane->open && chart->selected.kind == THA_ITEM_CALL && chart->selected.thread == item->thread)
        chart->selected = lane_item(lane);
    return TRUE;
}

static gboolean is_same_thread(const ThaThread *a, const ThaThread *b)
{
    return a->tid == b->tid && a->number == b->number && a->process->pid == b->process->pid;
}

/* A reloaded trace has the same threads in the same order, with new ones among them. */
static void inherit(ThaChart *chart, const ThaChart *old_chart)
{
    ThaTimeline *self = (ThaTimeline *)chart;
    const ThaTimeline *old = (const ThaTimeline *)old_chart;
    guint matched = 0;

    for (guint i = 0; i < self->lanes.n_lanes && matched < old->lanes.n_lanes; i++)
        if (is_same_thread(self->lanes.lanes[i].thread, old->lanes.lanes[matched].thread)) {
            self->lanes.lanes[i].n_rows = old->lanes.lanes[matched].n_rows;
            self->lanes.lanes[i].open = old->lanes.lanes[matched++].open;
        }
    self->path_shown = old->path_shown;
}

static void finalize(ThaChart *chart)
{
    tha_lanes_clear(&((ThaTimeline *)chart)->lanes);
}

static const ThaChartKind timeline_kind = {measure, layout, explain, finalize, act, .inherit = inherit};

static void survey(ThaTimeline *self, const ThaThread *thread)
{
    ThaCosts costs = {0};

    self->has_folded |= !thread->instrumented && thread->n_contexts > 1;
    for (guint i = 0; i < thread->n_tallies; i++) {
        const ThaTally *tally = &thread->tallies[i];

        if (tally->kind == THA_TALLY_HIT) {
            self->has_folded |= tally->context != tally->object;
        } else if (tally->kind == THA_TALLY_PAUSED) {
            self->states |= (tally->wall > 0) << THA_STATE_PAUSED;
        } else if (tally->kind >= THA_TALLY_RUN && tally->kind <= THA_TALLY_SLEEP) {
            costs.value[THA_COST_CPU] += tally->wall - MIN(tally->off, tally->wall);
            costs.value[tha_cost_for_tally_kind(tally->kind)] += tally->off;
        }
    }
    self->states |= tha_states_present(&costs);
}

ThaChart *tha_timeline_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable, GError **error)
{
    g_autoptr(GPtrArray) threads = tha_query_select_threads(query, trace, error);
    ThaRange range;

    if (!threads || !tha_query_get_range(query, trace, &range, error))
        return NULL;

    ThaTimeline *self = tha_chart_new(&timeline_kind, sizeof *self, trace, query->names);
    g_autoptr(ThaChart) chart = &self->chart;
    gint64 deadline = g_get_monotonic_time() + FIRST_LANES_TIME;
    chart->extent = (ThaRange){0, MAX(trace->duration, 1)};
    chart->max_zoom = CLAMP((double)trace->duration / SHORTEST_VIEW, 1, 1e11);
    tha_chart_show_range(chart, range);
    tha_lanes_init(&self->lanes, chart, threads, query);
    for (guint i = 0; i < threads->len; i++) {
        if (g_cancellable_set_error_if_cancelled(cancellable, error))
            return NULL;
        survey(self, threads->pdata[i]);
        if (i < FIRST_LANES && g_get_monotonic_time() < deadline)
            tha_lanes_load_overview(&self->lanes, &self->lanes.lanes[i]);
        self->lanes.lanes[i].open = threads->len <= FEW_LANES;
    }
    return g_steal_pointer(&chart);
}

void tha_timeline_set_open(ThaChart *chart, gboolean open)
{
    ThaLanes *lanes = &((ThaTimeline *)chart)->lanes;

    for (guint i = 0; i < lanes->n_lanes; i++)
        lanes->lanes[i].open = open;
    tha_chart_invalidate(chart);
}

void tha_timeline_show_path(ThaChart *chart, gboolean shown)
{
    ((ThaTimeline *)chart)->path_shown = shown && chart->trace->n_threads > 1;
    tha_chart_invalidate(chart);
}

void tha_timeline_reveal(ThaChart *chart, const ThaThread *thread, const ThaFunction *function, ThaRange range)
{
    ThaTimeline *self = (ThaTimeline *)chart;

    focus(chart, range);
    self->revealing = thread ? tha_lanes_find(&self->lanes, thread) : NULL;
    self->revealed_function = function;
    self->revealed_range = range;
    if (self->revealing) {
        self->revealing->open = TRUE;
        chart->selected = lane_item(self->revealing);
    }
}
