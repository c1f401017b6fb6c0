#include "analysis/lanes/lane-states.h"

#include <math.h>

#include "analysis/namer.h"
#include "trace/events.h"

#define FEW_EVENT_BYTES (16 << 20) /* some 50 ms of decoding */
#define ALIKE 0.004                /* the difference in a state's share below which two spans look the same */

typedef struct {
    const ThaThread *thread;
    ThaRange range;
    guint64 resolution;
    ThaLaneStates *states;
    ThaEventCursor *events; /* NULL if they are not read */
    const ThaEvent *event;  /* the next */
    GArray *waits;          /* of one slice, as ThaStateSpans */
} Reader;

static double length_of(const ThaStateSpan *span)
{
    return (double)(span->end - span->start);
}

static void join(ThaStateSpan *span, const ThaStateSpan *next)
{
    span->end = next->end;
    span->n_waits += next->n_waits;
    span->wait = THA_TALLY_UNUSED;
    for (guint state = THA_COST_FIRST_STATE; state <= THA_STATE_PAUSED; state++)
        span->times[state] += next->times[state];
}

gboolean tha_state_span_absorb(ThaStateSpan *span, const ThaStateSpan *next, guint64 resolution)
{
    if (span->end - span->start >= resolution || next->end - next->start >= resolution || next->start > span->end)
        return FALSE;
    join(span, next);
    return TRUE;
}

static gboolean look_alike(const ThaStateSpan *a, const ThaStateSpan *b)
{
    if (a->n_waits || b->n_waits || a->end != b->start)
        return FALSE;
    for (guint state = THA_COST_FIRST_STATE; state <= THA_STATE_PAUSED; state++)
        if (fabs(a->times[state] / length_of(a) - b->times[state] / length_of(b)) > ALIKE)
            return FALSE;
    return TRUE;
}

static void add_span(Reader *reader, const ThaStateSpan *span)
{
    GArray *spans = reader->states->spans;
    ThaStateSpan *last = spans->len ? &g_array_index(spans, ThaStateSpan, spans->len - 1) : NULL;

    if (span->end <= MAX(span->start, reader->range.from) || span->start >= reader->range.to)
        return;
    if (last && look_alike(last, span))
        join(last, span);
    else if (!last || !tha_state_span_absorb(last, span, reader->resolution))
        g_array_append_val(spans, *span);
}

/* Divides the time in the proportions of `times`. */
static void add_mixture(Reader *reader, guint64 start, guint64 end, const double *times)
{
    ThaStateSpan span = {.start = start, .end = end};
    double sum = 0;

    for (guint state = THA_COST_FIRST_STATE; state <= THA_STATE_PAUSED; state++)
        sum += MAX(times[state], 0);
    for (guint state = THA_COST_FIRST_STATE; state <= THA_STATE_PAUSED; state++)
        span.times[state] =
            (float)(length_of(&span) * (sum > 0 ? MAX(times[state], 0) / sum : state == THA_COST_CPU));
    add_span(reader, &span);
}

static void add_mark(Reader *reader, const ThaEvent *event)
{
    GArray *marks = reader->states->marks;
    ThaMark *last = marks->len ? &g_array_index(marks, ThaMark, marks->len - 1) : NULL;
    ThaMark mark = {event->time, event->object, 1};

    if (event->time < reader->range.from || event->time > reader->range.to)
        return;
    if (last && event->time - last->time < reader->resolution)
        last->count++;
    else
        g_array_append_val(marks, mark);
}

static void add_wait(Reader *reader, const ThaSlice *slice, const ThaEvent *event)
{
    GArray *waits = reader->waits;
    guint64 earliest = waits->len ? g_array_index(waits, ThaStateSpan, waits->len - 1).end : slice->start;
    ThaStateSpan span = {MAX(event->time - event->wall, earliest),
                         MIN(event->time, slice->end),
                         .n_waits = 1,
                         .wait = event->kind,
                         .context = event->context,
                         .object = event->object};

    if (span.end <= span.start)
        return;

    double off = length_of(&span) * MIN((double)event->off / (double)event->wall, 1);
    span.times[tha_cost_for_tally_kind(event->kind)] = (float)off;
    span.times[THA_COST_CPU] = (float)(length_of(&span) - off);
    g_array_append_val(waits, span);
}

static void read_events(Reader *reader, const ThaSlice *slice)
{
    const ThaThread *thread = reader->thread;
    const ThaThreadState *last = &thread->state;

    g_array_set_size(reader->waits, 0);
    for (; reader->event; reader->event = tha_event_cursor_next(reader->events)) {
        const ThaEvent *event = reader->event;
        gboolean is_wait = event->tag == THA_EVENT_WAIT;

        if (event->time - (is_wait ? event->wall / 2 : 0) > slice->end)
            break;
        if (is_wait)
            add_wait(reader, slice, event);
        else
            add_mark(reader, event);
    }
    if (last->wait_kind && slice->end > tha_thread_get_tail_start(thread) &&
        slice->end <= tha_thread_get_tail_end(thread)) {
        guint64 wall = slice->end - slice->start;

        add_wait(reader, slice,
                 &(ThaEvent){.time = slice->end,
                             .context = last->context,
                             .object = last->wait_object,
                             .kind = last->wait_kind,
                             .wall = wall,
                             .off = last->wait_kind == THA_TALLY_SPIN ? 0 : wall});
    }
}

static void sum_slice(const ThaThread *thread, const ThaSlice *slice, double *times)
{
    for (guint i = 0; i < slice->n_tallies; i++) {
        const ThaGrowth *growth = &slice->tallies[i];
        enum tha_tally_kind kind = thread->tallies[growth->index].kind;

        if (kind == THA_TALLY_PAUSED) {
            times[THA_STATE_PAUSED] += (double)growth->wall;
        } else if (kind >= THA_TALLY_RUN && kind <= THA_TALLY_SLEEP) {
            times[THA_COST_CPU] += (double)growth->wall - (double)growth->off;
            times[tha_cost_for_tally_kind(kind)] += (double)growth->off;
        }
    }
}

static void add_slice(Reader *reader, const ThaSlice *slice)
{
    double unplaced[THA_STATE_PAUSED + 1] = {0};
    guint64 reached = slice->start;

    sum_slice(reader->thread, slice, unplaced);
    read_events(reader, slice);
    for (guint i = 0; i < reader->waits->len; i++)
        for (guint state = THA_COST_FIRST_STATE; state <= THA_STATE_PAUSED; state++)
            unplaced[state] -= g_array_index(reader->waits, ThaStateSpan, i).times[state];
    for (guint i = 0; i < reader->waits->len; i++) {
        const ThaStateSpan *wait = &g_array_index(reader->waits, ThaStateSpan, i);

        add_mixture(reader, reached, wait->start, unplaced);
        add_span(reader, wait);
        reached = wait->end;
    }
    add_mixture(reader, reached, slice->end, unplaced);
}

static gboolean has_marks(const ThaProcess *process)
{
    for (guint i = 0; i < process->n_objects; i++)
        if (process->objects[i].kind == THA_OBJECT_LABEL)
            return TRUE;
    return FALSE;
}

static gboolean events_are_worth_reading(const ThaThread *thread, ThaRange range)
{
    guint n_blocks;
    const ThaBlock *blocks = tha_thread_get_event_blocks(thread, &n_blocks);
    guint64 bytes = 0;

    for (guint i = 0; i < n_blocks && blocks[i].time < range.to; i++)
        if (blocks[i].time >= range.from)
            bytes += blocks[i].size;
    return bytes <= FEW_EVENT_BYTES || has_marks(thread->process);
}

static void read_slices(Reader *reader, GCancellable *cancellable)
{
    g_autoptr(ThaSliceCursor) slices = tha_slice_cursor_new(reader->thread);
    const ThaSlice *slice = tha_slice_cursor_next(slices);

    while (slice && slice->end <= reader->range.from)
        slice = tha_slice_cursor_next(slices);
    if (slice && events_are_worth_reading(reader->thread, reader->range)) {
        reader->events = tha_event_cursor_new(reader->thread, slice->start,
                                              THA_EVENT_BIT(THA_EVENT_WAIT) | THA_EVENT_BIT(THA_EVENT_MARK));
        reader->event = tha_event_cursor_next(reader->events);
    }
    for (; slice && slice->start < reader->range.to && !g_cancellable_is_cancelled(cancellable);
         slice = tha_slice_cursor_next(slices))
        add_slice(reader, slice);
    g_clear_pointer(&reader->events, tha_event_cursor_free);
}

static void name_objects(ThaLaneStates *states, const ThaProcess *process)
{
    g_autoptr(ThaNamer) namer = NULL;

    for (guint i = 0; i < states->spans->len; i++) {
        ThaStateSpan *span = &g_array_index(states->spans, ThaStateSpan, i);
        const ThaObject *object = span->wait ? tha_process_get_object(process, span->object) : NULL;

        if (!object || !object->kind)
            continue;
        if (!namer)
            namer = tha_namer_new(process->trace, &(ThaQuery){0});
        span->object_name = g_string_chunk_insert_const(
            states->names, tha_namer_get_lock(namer, process, span->object, span->wait)->name);
    }
}

ThaLaneStates *tha_lane_states_read(const ThaThread *thread, ThaRange range, guint64 resolution,
                                    GCancellable *cancellable)
{
    g_autoptr(GArray) waits = g_array_new(FALSE, FALSE, sizeof(ThaStateSpan));
    Reader reader = {thread, range, resolution, g_new(ThaLaneStates, 1), .waits = waits};

    reader.states->spans = g_array_new(FALSE, FALSE, sizeof(ThaStateSpan));
    reader.states->marks = g_array_new(FALSE, FALSE, sizeof(ThaMark));
    reader.states->names = g_string_chunk_new(256);
    read_slices(&reader, cancellable);
    name_objects(reader.states, thread->process);
    return reader.states;
}

void tha_lane_states_free(ThaLaneStates *states)
{
    g_array_unref(states->spans);
    g_array_unref(states->marks);
    g_string_chunk_free(states->names);
    g_free(states);
}
