/* Cuts a slice at instants inside it. Timed calls and recorded waits fall exactly where the events put them;
 * the rest is prorated. */
#pragma once

#include "trace/events.h"

typedef struct ThaCutter ThaCutter;

ThaCutter *tha_cutter_new(const ThaThread *thread, GCancellable *cancellable);
void tha_cutter_free(ThaCutter *cutter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaCutter, tha_cutter_free)

/* Slices come in order, with one entry for each node and tally, and stay valid while they are cut. Without
 * `exact` no events are read, and everything is prorated. */
void tha_cutter_begin(ThaCutter *cutter, const ThaSlice *slice, gboolean exact);
/* The piece from the last cut to `time`, good until the next call. The pieces add up to the slice. */
const ThaSlice *tha_cutter_cut(ThaCutter *cutter, guint64 time);
/* From the last cut to this time, which may lie past the slice, everything grows evenly. */
guint64 tha_cutter_get_even_until(const ThaCutter *cutter);
