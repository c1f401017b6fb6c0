#include "chart/axes.h"

#include <math.h>

#include "chart/words.h"

#define TICK_SPACING 90
#define GRID_SPACING 36

ThaScale tha_scale_new(ThaBox box, ThaUnit unit, double highest)
{
    if (highest <= 0)
        highest = unit == THA_UNIT_PERCENT ? 100 : 1;

    double least = MAX(highest / MAX(floor(box.height / GRID_SPACING), 1), unit == THA_UNIT_PERCENT ? 0.1 : 1);
    /* Bytes are written in powers of 1024. */
    double base = unit == THA_UNIT_BYTE_RATE ? pow(1024, floor(log2(least) / 10)) : 1;
    double step =
        least > 500 * base && unit == THA_UNIT_BYTE_RATE ? 1024 * base : base * tha_round_step(least / base);

    /* Rounding can take a full core a little over 100%. */
    return (ThaScale){tha_box_snap(box), unit, step, MAX(ceil(highest / step - 0.02), 1) * step};
}

double tha_scale_y(const ThaScale *scale, double value)
{
    return scale->box.y + scale->box.height * (1 - MIN(value / scale->top, 1));
}

void tha_draw_scale(ThaChart *chart, const ThaScale *scale)
{
    ThaTextStyle style = {chart->palette->dim_text, THA_SMALL_TEXT_SIZE, FALSE, 1};

    for (guint i = 0; i * scale->step < scale->top + scale->step / 2; i++) {
        double y = round(tha_scale_y(scale, i * scale->step));

        tha_draw_tile(chart->list, (ThaBox){scale->box.x, y, scale->box.width, 1},
                      i == 0 ? chart->palette->line : chart->palette->grid);
        tha_draw_text(chart->list, (ThaBox){0, y - 8, scale->box.x - 7, 16},
                      tha_format_tick(scale->unit, i * scale->step).text, style);
    }
}

void tha_draw_time_axis(ThaChart *chart, double label_y)
{
    ThaTextStyle style = {chart->palette->dim_text, THA_SMALL_TEXT_SIZE, FALSE, 0.5};
    ThaRange range = tha_chart_visible_range(chart);
    guint64 step = (guint64)tha_round_step(MAX(1, TICK_SPACING * tha_chart_resolution(chart)));

    tha_draw_clip(chart->list, chart->list->bounds);
    for (guint64 time = (range.from + step - 1) / step * step; time <= range.to; time += step) {
        ThaFormatted label = tha_format_instant(time, range.to, (double)step);
        double x = round(tha_chart_x_at(chart, time)), width = tha_draw_measure(chart->list, label.text, style);

        tha_draw_tile(chart->list, (ThaBox){x, chart->plot.y, 1, chart->plot.height}, chart->palette->grid);
        x = MIN(x - width / 2, chart->width - width - 2);
        tha_draw_text(chart->list, (ThaBox){x, label_y, width, THA_AXIS_HEIGHT}, label.text, style);
    }
}
