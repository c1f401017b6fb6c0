#include "runtime/thread/streams.h"

#include "runtime/process/settings.h"
#include "runtime/process/store.h"
#include "runtime/thread/timing.h"

#define FIRST_BLOCK 288
#define LONGEST_VARINT 10
#define LONG_EVENT MILLISECOND
/* A burst of 20,000 details for each thread, then 5,000 a second. */
#define DETAIL_COST (200 * MICROSECOND)
#define DETAIL_CREDIT (20000 * DETAIL_COST)

static NOINLINE bool start_block(struct recorder *recorder, struct stream *stream, enum tha_block_type type)
{
    uint64_t began = timing_work_begin(recorder);
    uint32_t size = store_next_size(stream->block_size, FIRST_BLOCK);
    uint8_t *body = store_block((struct tha_block_header){.type = type,
                                                          .size = size,
                                                          .thread = recorder->number,
                                                          .first = stream->blocks,
                                                          .depth = recorder->now.announced_depth,
                                                          .time = recorder->now.event_time},
                                NULL);
    if (body) {
        if (stream->end)
            store_evict(stream->end - stream->block_size, stream->block_size);
        *stream =
            (struct stream){.cursor = body, .end = body + size, .block_size = size, .blocks = stream->blocks + 1};
    }
    timing_work_end(recorder, began);
    return body;
}

static bool has_room(const struct stream *stream, size_t fields)
{
    return (size_t)(stream->end - stream->cursor) > fields * LONGEST_VARINT;
}

static uint8_t *put_varint(uint8_t *cursor, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *cursor++ = (uint8_t)(value | 0x80);
    *cursor++ = (uint8_t)value;
    return cursor;
}

static void finish_entry(struct stream *stream, uint8_t tag, uint8_t *cursor, const uint64_t *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cursor = put_varint(cursor, fields[i]);
    PUBLISH(*stream->cursor, tag);
    stream->cursor = cursor;
}

bool stream_slice_entry(struct recorder *recorder, enum tha_slice_tag tag, const uint64_t *fields, size_t count)
{
    struct stream *slices = &recorder->now.slices;
    if (!has_room(slices, count) &&
        (LOAD(store_pressure) >= PRESSURE_TOTALS_ONLY || !start_block(recorder, slices, THA_BLOCK_SLICES)))
        return false;
    finish_entry(slices, tag, slices->cursor + 1, fields, count);
    return true;
}

bool stream_event(struct recorder *recorder, enum tha_event_tag tag, uint64_t time, const uint64_t *fields,
                  size_t count)
{
    /* A call that was announced gets its EXIT at any pressure; there are only as many as the stack is deep. */
    if (LOAD(store_pressure) >= PRESSURE_NO_EVENTS && tag != THA_EVENT_EXIT)
        return false;
    struct stream *events = &recorder->now.events;
    if (!has_room(events, count + 1) && !start_block(recorder, events, THA_BLOCK_EVENTS))
        return false;
    time = MAX(time, recorder->now.event_time);
    finish_entry(events, tag, put_varint(events->cursor + 1, time - recorder->now.event_time), fields, count);
    recorder->now.event_time = time;
    return true;
}

bool stream_wants_long(uint64_t duration)
{
    return duration >= (LOAD(store_pressure) == PRESSURE_NONE ? LONG_EVENT / 2 : 10 * LONG_EVENT);
}

bool stream_take_detail(struct recorder *recorder, uint64_t now)
{
    if (LOAD(store_pressure) != PRESSURE_NONE || recorder->now.paused)
        return false;
    if (settings.fold && recorder->now.detail_debt > now + DETAIL_CREDIT) {
        recorder->now.in_flood = true;
        return false;
    }
    recorder->now.detail_debt = MAX(recorder->now.detail_debt, now) + DETAIL_COST;
    return true;
}
