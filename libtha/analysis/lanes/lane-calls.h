/* A thread's nested calls, against time and at a chosen level of detail.
 *
 * Timed calls are where they happened. Folded calls have no times of their own: between two events, each context
 * that ticks (or samples) found gets a span as long as its share of them, in the order first found. */
#pragma once

#include "analysis/lanes/lane-rows.h"

/* Gives ThaLaneRows.rows, each with a length in proportion to range / resolution. Only the blocks of events that
 * the range touches are decoded. `hidden` has a flag for each function. Once cancelled it returns what it has. */
GPtrArray *tha_lane_calls_read(const ThaThread *thread, const guint8 *hidden, ThaRange range, guint64 resolution,
                               GCancellable *cancellable);
