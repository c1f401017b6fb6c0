/* Flame graphs, with the root on top. THA_ACTION_FOCUS zooms into a frame. */
#pragma once

#include "analysis/profile/profile.h"
#include "chart/chart.h"
#include "report/metric.h"

/* The profile's call trees, each frame as wide as its share of the metric: one tree for all threads, or with
 * `by_thread` one for each. */
ThaChart *tha_flame_new(const ThaProfile *profile, const ThaMetric *metric, gboolean by_thread, ThaNameStyle names);

/* Two runs, matched by name: a frame is as wide as its two amounts together, orange where the second run has more
 * and blue where it has less. The second run's amounts are multiplied by `scale`. Items belong to the second trace.
 */
ThaChart *tha_flame_new_differential(const ThaProfile *base, const ThaProfile *other, const ThaMetric *metric,
                                     double scale, ThaNameStyle names);
