/* A chart's size, scroll, zoom and time axis. */
#include "chart/kind.h"

#include <math.h>

static double page(const ThaChart *chart, ThaAxis axis)
{
    return axis == THA_AXIS_X ? chart->plot.width : chart->plot.height;
}

static double offset(const ThaChart *chart, ThaAxis axis)
{
    return chart->origin[axis] * chart->unit[axis];
}

static void set_offset(ThaChart *chart, ThaAxis axis, double pixels)
{
    double last = MAX(0, chart->total[axis] - page(chart, axis));

    chart->origin[axis] = CLAMP(pixels, 0, last) / chart->unit[axis];
    chart->laid_out = FALSE;
}

void tha_chart_measure(ThaChart *chart)
{
    if (chart->measured)
        return;
    if (!chart->list)
        chart->list = tha_draw_list_new();
    chart->measured = TRUE;
    chart->kind->measure(chart);
    set_offset(chart, THA_AXIS_X, offset(chart, THA_AXIS_X));
    set_offset(chart, THA_AXIS_Y, offset(chart, THA_AXIS_Y));
}

void tha_chart_set_stretching(ThaChart *chart, ThaBox plot, double content_height)
{
    chart->plot = (ThaBox){plot.x, plot.y, MAX(plot.width, 1), MAX(plot.height, 1)};
    chart->total[THA_AXIS_X] = chart->unit[THA_AXIS_X] = chart->plot.width * chart->zoom;
    chart->total[THA_AXIS_Y] = content_height;
    chart->unit[THA_AXIS_Y] = 1;
}

void tha_chart_resize(ThaChart *chart, double width, double height)
{
    if (width == chart->width && height == chart->height)
        return;
    chart->width = width;
    chart->height = height;
    tha_chart_invalidate(chart);
}

double tha_chart_edge(const ThaChart *chart, ThaAxis axis)
{
    return (axis == THA_AXIS_X ? chart->plot.x : chart->plot.y) - round(offset(chart, axis));
}

ThaScroll tha_chart_scroll(ThaChart *chart, ThaAxis axis)
{
    tha_chart_measure(chart);
    return (ThaScroll){offset(chart, axis), page(chart, axis), MAX(chart->total[axis], page(chart, axis))};
}

void tha_chart_scroll_to(ThaChart *chart, ThaAxis axis, double pixels)
{
    tha_chart_measure(chart);
    set_offset(chart, axis, pixels);
}

static void reveal_span(ThaChart *chart, ThaAxis axis, double start, double length)
{
    double now = offset(chart, axis);

    if (length <= page(chart, axis) || start + length <= now || start >= now + page(chart, axis))
        set_offset(chart, axis, MIN(start, MAX(now, start + length - page(chart, axis))));
}

void tha_chart_reveal(ThaChart *chart, ThaBox box)
{
    tha_chart_measure(chart);
    reveal_span(chart, THA_AXIS_X, box.x, box.width);
    reveal_span(chart, THA_AXIS_Y, box.y, box.height);
}

static void set_zoom(ThaChart *chart, double zoom)
{
    chart->zoom = CLAMP(zoom, chart->min_zoom, chart->max_zoom);
    tha_chart_invalidate(chart);
}

void tha_chart_zoom(ThaChart *chart, double factor, double x, double y)
{
    tha_chart_measure(chart);

    double inside[2] = {CLAMP(x - chart->plot.x, 0, chart->plot.width),
                        CLAMP(y - chart->plot.y, 0, chart->plot.height)};
    double anchor[2];

    for (ThaAxis axis = THA_AXIS_X; axis <= THA_AXIS_Y; axis++)
        anchor[axis] = chart->origin[axis] + inside[axis] / chart->unit[axis];
    set_zoom(chart, chart->zoom * factor);
    tha_chart_measure(chart);
    for (ThaAxis axis = THA_AXIS_X; axis <= THA_AXIS_Y; axis++)
        set_offset(chart, axis, anchor[axis] * chart->unit[axis] - inside[axis]);
}

void tha_chart_zoom_reset(ThaChart *chart)
{
    set_zoom(chart, 1);
}

void tha_chart_show_fractions(ThaChart *chart, double left, double right)
{
    set_zoom(chart, right > left ? 1 / (right - left) : chart->max_zoom);
    chart->origin[THA_AXIS_X] = (left + right - 1 / chart->zoom) / 2;
}

gboolean tha_chart_has_time(const ThaChart *chart)
{
    return chart->extent.to > chart->extent.from;
}

static double extent_length(const ThaChart *chart)
{
    return (double)MAX(chart->extent.to - chart->extent.from, 1);
}

static double fraction_at(const ThaChart *chart, guint64 time)
{
    return (double)(gint64)(time - chart->extent.from) / extent_length(chart);
}

double tha_chart_resolution(const ThaChart *chart)
{
    return extent_length(chart) / chart->total[THA_AXIS_X];
}

guint64 tha_chart_time_at(ThaChart *chart, double x)
{
    tha_chart_measure(chart);

    double pixels = offset(chart, THA_AXIS_X) + CLAMP(x - chart->plot.x, 0, chart->plot.width);
    return MIN(chart->extent.from + (guint64)llround(pixels * tha_chart_resolution(chart)), chart->extent.to);
}

double tha_chart_x_at(ThaChart *chart, guint64 time)
{
    tha_chart_measure(chart);
    return chart->plot.x + (fraction_at(chart, time) - chart->origin[THA_AXIS_X]) * chart->total[THA_AXIS_X];
}

ThaRange tha_chart_visible_range(ThaChart *chart)
{
    return (ThaRange){tha_chart_time_at(chart, 0), tha_chart_time_at(chart, G_MAXINT)};
}

void tha_chart_show_range(ThaChart *chart, ThaRange range)
{
    if (tha_chart_has_time(chart))
        tha_chart_show_fractions(chart, fraction_at(chart, range.from),
                                 range.to ? fraction_at(chart, range.to) : 1);
}

void tha_chart_mark_range(ThaChart *chart, ThaRange range)
{
    chart->marked = range;
    if (range.from && !range.to)
        chart->marked.to = chart->extent.to;
    chart->laid_out = FALSE;
}

/* A view of everything stays one when the trace grows; a closer view keeps its times. */
static void inherit_times(ThaChart *chart, const ThaChart *old)
{
    double from = (double)old->extent.from + old->origin[THA_AXIS_X] * extent_length(old);
    ThaRange range = {(guint64)MAX(from, 0), (guint64)(from + extent_length(old) / old->zoom)};

    if (old->zoom > 1 && range.from < chart->extent.to && range.to > chart->extent.from)
        tha_chart_show_range(chart, range);
    else
        tha_chart_show_fractions(chart, 0, 1);
}

void tha_chart_inherit(ThaChart *chart, const ThaChart *old)
{
    g_return_if_fail(chart->kind == old->kind);

    tha_chart_resize(chart, old->width, old->height);
    tha_chart_search(chart, old->search);
    set_zoom(chart, old->zoom);
    memcpy(chart->origin, old->origin, sizeof chart->origin);
    chart->marked = old->marked;
    if (tha_chart_has_time(chart))
        inherit_times(chart, old);
    if (chart->kind->inherit)
        chart->kind->inherit(chart, old);
}
