/* The critical path as a bar over each lane that it runs in, and hand-overs as arrows between lanes. */
#include <math.h>

#include "analysis/time-search.h"
#include "chart/timeline-parts.h"

#define BAR_HEIGHT 2
#define ARROW_SPACING 24 /* pixels: closer arrows would hide the lanes */
#define FEW_HANDOVERS 120
#define SEGMENTS_A_PIXEL 8

/* In an array that is by process and then time: the first of the process's elements that is later than `time`.
 * Each element has a thread and a time at these offsets. */
static guint search(const GArray *array, gsize thread_at, gsize time_at, const ThaProcess *process, guint64 time)
{
    gsize size = g_array_get_element_size((GArray *)array);
    guint low = 0, high = array->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;
        char *element = array->data + middle * size;
        guint index = G_STRUCT_MEMBER(const ThaThread *, element, thread_at)->process->index;

        if (index > process->index ||
            (index == process->index && G_STRUCT_MEMBER(guint64, element, time_at) > time))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static guint search_segments(const GArray *segments, const ThaProcess *process, guint64 time)
{
    return search(segments, offsetof(ThaPathSegment, thread), offsetof(ThaPathSegment, end), process, time);
}

static guint search_handovers(const GArray *handovers, const ThaProcess *process, guint64 time)
{
    return search(handovers, offsetof(ThaHandover, to), offsetof(ThaHandover, to_time), process, time);
}

static double strip_top(const ThaTimeline *self, const ThaLane *lane)
{
    return CLAMP(tha_timeline_lane_y(self, lane) + THA_STRIP_TOP, -100, self->chart.height + 100);
}

static void draw_arrow(ThaTimeline *self, const ThaHandover *handover, double opacity)
{
    ThaColor color = self->chart.palette->path;
    ThaChart *chart = &self->chart;
    const ThaLane *from = tha_lanes_find(&self->lanes, handover->from),
                  *to = tha_lanes_find(&self->lanes, handover->to);

    if (!from || !to || from == to)
        return;

    double down = to > from ? 1 : -1;
    ThaPoint tail = {MAX(floor(tha_chart_x_at(chart, handover->from_time)) + 0.5, -1e4),
                     strip_top(self, from) + THA_STRIP_HEIGHT / 2.0};
    ThaPoint tip = {MIN(floor(tha_chart_x_at(chart, handover->to_time)) + 0.5, 1e4),
                    strip_top(self, to) + THA_STRIP_HEIGHT / 2.0 - down * 2};
    double length = hypot(tip.x - tail.x, tip.y - tail.y);
    if (length < 8)
        return;

    ThaPoint along = {(tip.x - tail.x) / length, (tip.y - tail.y) / length};
    ThaPoint neck = {tip.x - 6 * along.x, tip.y - 6 * along.y};
    ThaPoint head[] = {
        tip, {neck.x - 3 * along.y, neck.y + 3 * along.x}, {neck.x + 3 * along.y, neck.y - 3 * along.x}};
    tha_draw_line(chart->list, (ThaPoint[]){tail, neck}, 2, 1, 0, tha_color_fade(color, 0.55 * opacity));
    color = tha_color_fade(color, opacity);
    tha_draw_polygon(chart->list, head, G_N_ELEMENTS(head), color);
    tha_draw_box(chart->list, (ThaBox){tail.x - 1.5, tail.y - 1.5, 3, 3}, 0, color);
}

/* Where segments are narrower than a pixel, a few places in each pixel stand for them. */
static void draw_bars(ThaTimeline *self, const ThaProcess *process, ThaRange range)
{
    ThaChart *chart = &self->chart;
    const GArray *segments = self->lanes.path->segments;
    guint64 step = (guint64)(tha_chart_resolution(chart) / SEGMENTS_A_PIXEL);

    for (guint i = search_segments(segments, process, range.from); i < segments->len;) {
        const ThaPathSegment *segment = &g_array_index(segments, ThaPathSegment, i);
        const ThaLane *lane = tha_lanes_find(&self->lanes, segment->thread);

        if (segment->thread->process != process || segment->start > range.to)
            break;
        if (lane) {
            double left = tha_chart_x_at(chart, segment->start), width = tha_chart_x_at(chart, segment->end) - left;

            tha_draw_tile(chart->list,
                          (ThaBox){left, strip_top(self, lane) - BAR_HEIGHT - 1, MAX(width, 1), BAR_HEIGHT},
                          tha_color_fade(chart->palette->path, CLAMP(width, 1.0 / SEGMENTS_A_PIXEL, 1)));
        }
        i = MAX(i + 1, search_segments(segments, process, segment->start + step));
    }
}

/* Only those with room around them: zooming in brings the rest. */
static void draw_path_arrows(ThaTimeline *self, const ThaProcess *process, ThaRange range)
{
    const GArray *handovers = self->lanes.path->handovers;
    guint64 spacing = (guint64)(ARROW_SPACING * tha_chart_resolution(&self->chart));

    for (guint i = search_handovers(handovers, process, range.from); i < handovers->len;) {
        const ThaHandover *handover = &g_array_index(handovers, ThaHandover, i);

        if (handover->to->process != process || handover->from_time > range.to)
            break;

        guint next = search_handovers(handovers, process, handover->to_time + spacing);
        for (guint near = i; near < next && next - i <= 2; near++)
            draw_arrow(self, &g_array_index(handovers, ThaHandover, near), 1);
        i = next;
    }
}

static void draw_other_arrows(ThaTimeline *self, ThaRange range)
{
    GArray *handovers = self->lanes.handovers;
    guint first = tha_time_search(handovers, offsetof(ThaHandover, to_time), range.from);
    guint end = tha_time_search(handovers, offsetof(ThaHandover, to_time), range.to);

    for (guint i = first; i < end && end - first <= FEW_HANDOVERS; i++)
        draw_arrow(self, &g_array_index(handovers, ThaHandover, i), 0.35);
}

void tha_timeline_draw_path(ThaTimeline *self)
{
    ThaRange range = tha_chart_visible_range(&self->chart);
    const ThaProcess *drawn = NULL;

    if (!self->lanes.path || !self->lanes.handovers)
        return;
    draw_other_arrows(self, range);
    for (guint i = self->first_visible; i < self->end_visible; i++) {
        const ThaProcess *process = self->lanes.lanes[i].thread->process;

        if (process != drawn) {
            draw_bars(self, process, range);
            draw_path_arrows(self, process, range);
        }
        drawn = process;
    }
}
