/* Thins out a thread's waits, releases and wakes where a trace has too many to keep in memory, much as the runtime
 * does in a flood. All threads keep the same slots of time, so within those, waits still meet what ended them.
 * Events that are long, or rare for their object, are kept wherever they are. */
#pragma once

#include "trace/events.h"
#include "trace/query.h"

#define THA_SIEVE_SLOT_BITS 23 /* of nanoseconds */
#define THA_SIEVE_OBJECTS 256

/* Starts as zeros but for the stride. */
typedef struct {
    guint64 stride;                    /* one slot in this many is kept */
    guint64 due[THA_SIEVE_OBJECTS][2]; /* when the next wait, and the next signal, counts as rare */
} ThaSieve;

/* From one kept slot to the next. */
static inline guint64 tha_sieve_get_period(guint64 stride)
{
    return stride << THA_SIEVE_SLOT_BITS;
}

/* The first half of a kept slot, the next to end after `time`. The waits in it mostly end within the slot too. */
static inline ThaRange tha_sieve_find_slot(guint64 stride, guint64 time)
{
    guint64 period = tha_sieve_get_period(stride);
    guint64 length = tha_sieve_get_period(1) / 2;
    guint64 start = (time + period - length) / period * period;

    return (ThaRange){start, start + length};
}

static inline gboolean tha_sieve_keeps(ThaSieve *sieve, const ThaEvent *event)
{
    guint64 period = tha_sieve_get_period(sieve->stride);
    guint64 *due = &sieve->due[event->object % THA_SIEVE_OBJECTS][event->tag == THA_EVENT_WAIT];
    gboolean is_long = event->tag != THA_EVENT_WAKE && event->wall >= period;

    if (sieve->stride == 1 || (event->time >> THA_SIEVE_SLOT_BITS) % sieve->stride == 0 || is_long)
        return TRUE;
    if (event->time < *due)
        return FALSE;
    *due = event->time + period;
    return TRUE;
}
