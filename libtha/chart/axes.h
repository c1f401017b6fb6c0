/* Axes of amounts and of time, with their grid lines. */
#pragma once

#include "chart/kind.h"
#include "report/table/units.h"

#define THA_AXIS_HEIGHT 24

/* An upright axis from 0 to a round number. */
typedef struct {
    ThaBox box;
    ThaUnit unit;
    double step;
    double top;
} ThaScale;

ThaScale tha_scale_new(ThaBox box, ThaUnit unit, double highest);
double tha_scale_y(const ThaScale *scale, double value);
/* Grid lines across its box, and labels to the left. */
void tha_draw_scale(ThaChart *chart, const ThaScale *scale);
/* Grid lines down the plot at round times, with their labels in the axis's height from `label_y`. */
void tha_draw_time_axis(ThaChart *chart, double label_y);
