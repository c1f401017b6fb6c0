/* What a thread was doing, against time and at a chosen level of detail. Recorded waits are where they happened.
 * What else a slice counts (floods of short waits, waiting for a core) is spread over the time between them. */
#pragma once

#include "analysis/costs.h"
#include "trace/query.h"

/* The states are numbered as ThaCosts are, and this follows them. */
#define THA_STATE_PAUSED (THA_COST_LAST_STATE + 1)

typedef struct {
    guint64 start;
    guint64 end;
    float times[THA_STATE_PAUSED + 1]; /* by state; they add up to the span's length */
    guint32 n_waits;                   /* recorded ones */
    /* If the span is exactly one wait: */
    enum tha_tally_kind wait;
    guint32 context;
    guint32 object;
    const char *object_name; /* or NULL */
} ThaStateSpan;

typedef struct {
    guint64 time;
    guint32 label; /* an object */
    guint32 count; /* marks that are too close to tell apart; the rest is the first one's */
} ThaMark;

typedef struct {
    GArray *spans; /* ThaStateSpan, in order */
    GArray *marks; /* ThaMark, in order */
    GStringChunk *names;
} ThaLaneStates;

/* Covers the range, with a number of spans in proportion to range / resolution. Where that would mean decoding very
 * many events, it goes by the slices alone. Once cancelled it returns what it has. */
ThaLaneStates *tha_lane_states_read(const ThaThread *thread, ThaRange range, guint64 resolution,
                                    GCancellable *cancellable);
void tha_lane_states_free(ThaLaneStates *states);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaLaneStates, tha_lane_states_free)

/* Adds the next span to `span` if both are shorter than the resolution. */
gboolean tha_state_span_absorb(ThaStateSpan *span, const ThaStateSpan *next, guint64 resolution);
