/* The data behind a timeline, read as it comes into view: on workers if the chart can repaint, else at once.
 * A lane has an overview of the whole trace, and when the view is closer than that serves, a window around it. */
#pragma once

#include "analysis/blocking/path.h"
#include "analysis/lanes/lane-calls.h"
#include "analysis/lanes/lane-states.h"
#include "chart/kind.h"

typedef struct {
    ThaRange range;
    guint64 resolution;
    ThaLaneStates *states;
    GPtrArray *calls; /* see tha_lane_calls_read; NULL unless the lane was open */
} ThaLaneDetail;

typedef struct {
    const ThaThread *thread;
    gboolean open;
    double top; /* in the content's pixels */
    int n_rows; /* the most that it has had, so that it does not jump while scrolling; -1 if not yet read */
    ThaLaneDetail *overview; /* these two may be NULL */
    ThaLaneDetail *window;
    gboolean loading;
    guint64 *calls; /* by context, or NULL: see tha_lane_count_calls */
} ThaLane;

typedef struct {
    ThaChart *chart;
    ThaLane *lanes;
    guint n_lanes;
    guint *places;  /* by ThaThread.index: its lane, or G_MAXUINT */
    GBytes *hidden; /* a flag for each function */
    GCancellable *cancellable;

    ThaPath *path; /* these are NULL until tha_lanes_load_path is done */
    GArray *handovers;
    gboolean loading_path;
} ThaLanes;

void tha_lanes_init(ThaLanes *lanes, ThaChart *chart, const GPtrArray *threads, const ThaQuery *query);
void tha_lanes_clear(ThaLanes *lanes);

/* NULL if the thread has no lane. */
ThaLane *tha_lanes_find(const ThaLanes *lanes, const ThaThread *thread);
/* Each starts reading what is missing, and invalidates the chart when it is there. */
void tha_lanes_load_overview(ThaLanes *lanes, ThaLane *lane);
void tha_lanes_load_view(ThaLanes *lanes, ThaLane *lane);
void tha_lanes_load_path(ThaLanes *lanes);
/* For a lane far out of view. */
void tha_lane_unload(ThaLane *lane);

/* The best that there is for a range, or NULL. */
const ThaLaneStates *tha_lane_get_states(const ThaLane *lane, ThaRange range, double resolution);
const GPtrArray *tha_lane_get_calls(const ThaLane *lane, ThaRange range, double resolution);
/* In the whole run, folded or not. */
guint64 tha_lane_count_calls(ThaLane *lane, guint32 context);
