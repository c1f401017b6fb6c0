/* Writes a thread's events and slices. */
#pragma once

#include "runtime/thread/recorder.h"

#define FIELDS(...) (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t)

/* Both return false if the entry was dropped for lack of room. An event's delta is added here. */
bool stream_slice_entry(struct recorder *recorder, enum tha_slice_tag tag, const uint64_t *fields, size_t count);
bool stream_event(struct recorder *recorder, enum tha_event_tag tag, uint64_t time, const uint64_t *fields,
                  size_t count);

/* Whether to write an event about something that lasted this long, however many there have been. */
bool stream_wants_long(uint64_t duration);
/* Whether one more short wait or hand-over may be written. Past a steady rate they are only tallied. */
bool stream_take_detail(struct recorder *recorder, uint64_t now);

typedef uint32_t __attribute__((may_alias, aligned(1))) unaligned_u32;
typedef uint16_t __attribute__((may_alias, aligned(1))) unaligned_u16;

ALWAYS_INLINE bool stream_enter(struct recorder *recorder, uint64_t time, uint32_t context)
{
    struct stream *events = &recorder->now.events;
    uint64_t delta = time - recorder->now.event_time;
    if (LIKELY(!(delta >> THA_SHORT_ENTER_DELTA_BITS) && !(context >> THA_SHORT_ENTER_CONTEXT_BITS) &&
               events->end - events->cursor >= 4)) {
        *(unaligned_u32 *)events->cursor =
            (context << THA_SHORT_ENTER_DELTA_BITS | (uint32_t)delta) << 2 | THA_SHORT_ENTER;
        events->cursor += 4;
        recorder->now.event_time = time;
    } else if (!stream_event(recorder, THA_EVENT_ENTER, time, FIELDS(context))) {
        return false;
    }
    recorder->now.announced_depth++;
    return true;
}

ALWAYS_INLINE void stream_exit(struct recorder *recorder, uint64_t time)
{
    struct stream *events = &recorder->now.events;
    uint64_t delta = time - recorder->now.event_time;
    if (LIKELY(!(delta >> THA_SHORT_EXIT_DELTA_BITS) && events->end - events->cursor >= 2)) {
        *(unaligned_u16 *)events->cursor = (uint16_t)(delta << 2 | THA_SHORT_EXIT);
        events->cursor += 2;
        recorder->now.event_time = time;
    } else {
        stream_event(recorder, THA_EVENT_EXIT, time, NULL, 0);
    }
    recorder->now.announced_depth--;
}
