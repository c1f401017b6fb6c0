/* What the files of the timeline share: timeline.c places the lanes, timeline-spans.c fills one, and
 * timeline-path.c draws across them. */
#pragma once

#include "chart/lanes.h"

/* A lane is a strip of states under some room for the critical path, and then, if it is open, rows of calls. */
#define THA_LANE_HEIGHT 28
#define THA_STRIP_TOP 5
#define THA_STRIP_HEIGHT 19
#define THA_ROW_HEIGHT 19
#define THA_NARROWEST_SPAN 3 /* pixels */

typedef struct {
    ThaChart chart;
    ThaLanes lanes;
    guint32 states; /* a bit for each that the legend explains */
    gboolean has_folded;
    gboolean path_shown;
    double names_width;
    guint first_visible; /* lane, in the current frame */
    guint end_visible;
    ThaLane *revealing; /* to scroll to, and select a call in, once its calls are read */
    const ThaFunction *revealed_function;
    ThaRange revealed_range;
} ThaTimeline;

static inline double tha_timeline_lane_y(const ThaTimeline *self, const ThaLane *lane)
{
    return tha_chart_edge(&self->chart, THA_AXIS_Y) + lane->top;
}

void tha_timeline_draw_spans(ThaTimeline *self, ThaLane *lane);
void tha_timeline_explain_span(ThaTimeline *self, const ThaItem *item, GString *out);
ThaColor tha_timeline_paused_color(const ThaPalette *palette);
void tha_timeline_draw_path(ThaTimeline *self);
