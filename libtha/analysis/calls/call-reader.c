#include "analysis/calls/call-reader.h"

#include "analysis/profile/portions.h"
#include "trace/event-block.h"

#define SHORTEST_CALL_EVENT 3 /* bytes: a tag, a delta and a context */
#define WINDOW 1024           /* calls */

/* A timed call that is open. */
typedef struct {
    guint64 start;
    guint64 off;   /* of the block up to its start */
    ThaCall *slot; /* kept for it among the block's calls, or NULL if it is not wanted */
    guint32 context;
    guint32 depth; /* visible frames up to and with it */
} Frame;

/* Contexts know of the folded frames between two timed calls, but not how deep recursion has gone. */
static inline guint32 measure_depth(const ThaCallReader *reader, const Frame *outer, const ThaEvent *event)
{
    const ThaFilteredContext *context = &reader->contexts[event->context];
    guint32 between = tha_excess(context->depth, reader->contexts[outer->context].depth);

    if (event->tag == THA_EVENT_WAIT)
        return outer->depth + between + 1;
    return outer->depth + MAX(between, (guint32)context->visible);
}

static Frame get_spanning_frame(const ThaCallReader *reader, guint32 link)
{
    if (!link)
        return (Frame){0};
    return (Frame){.context = reader->index->calls[link - 1].event.context,
                   .depth = reader->spanning_depths[link - 1]};
}

static gboolean has_wanted_function(const ThaThread *thread, const ThaCallFilter *filter)
{
    for (guint32 i = 0; i < thread->n_contexts; i++)
        if (filter->functions[tha_thread_get_function(thread, i)->index])
            return TRUE;
    return FALSE;
}

static ThaFilteredContext *filter_contexts(const ThaThread *thread, const ThaCallFilter *filter)
{
    ThaFilteredContext *contexts = g_new0(ThaFilteredContext, thread->n_contexts);

    for (guint32 i = 0; i < thread->n_contexts; i++) {
        const ThaFunction *function = tha_thread_get_function(thread, i);

        contexts[i] = contexts[thread->contexts[i].parent];
        contexts[i].visible = i > 0 && !filter->hidden[function->index];
        contexts[i].depth += contexts[i].visible;
        if (i == 0 || contexts[i].visible)
            contexts[i].function = filter->functions[function->index] ? function : NULL;
    }
    return contexts;
}

ThaCallReader *tha_call_reader_new(const ThaThread *thread, const ThaCallFilter *filter, GCancellable *cancellable)
{
    if (!tha_range_holds_thread(filter->range, thread) || thread->end - thread->start < filter->min_time ||
        !has_wanted_function(thread, filter))
        return NULL;
    const ThaCallIndex *index = tha_thread_get_call_index(thread, cancellable);
    if (!index)
        return NULL;

    ThaCallReader *reader = g_new(ThaCallReader, 1);
    guint n_blocks;
    const ThaBlock *blocks = tha_thread_get_event_blocks(thread, &n_blocks);
    *reader = (ThaCallReader){
        .thread = thread,
        .filter = filter,
        .index = index,
        .blocks = blocks,
        .first_block = tha_thread_find_event_block(thread, filter->range.from),
        .end_block = THA_COUNT_UP_TO(blocks, n_blocks, time, filter->range.to),
        .contexts = filter_contexts(thread, filter),
        .spanning_depths = g_new(guint32, index->n_calls),
    };
    for (guint32 i = 0; i < index->n_calls; i++) {
        Frame outer = get_spanning_frame(reader, index->calls[i].outer);
        reader->spanning_depths[i] = measure_depth(reader, &outer, &index->calls[i].event);
    }
    return reader;
}

void tha_call_reader_free(ThaCallReader *reader)
{
    g_free(reader->contexts);
    g_free(reader->spanning_depths);
    g_free(reader);
}

/* A hidden function's waits are its caller's. */
static inline gboolean wants_context(const ThaCallReader *reader, const ThaEvent *event)
{
    const ThaFilteredContext *context = &reader->contexts[event->context];

    return context->function && (context->visible || event->tag == THA_EVENT_WAIT);
}

static inline gboolean wants_span(const ThaCallFilter *filter, guint64 start, guint64 wall)
{
    return wall >= filter->min_time && start + (wall > 0) <= filter->range.to &&
           start + wall >= filter->range.from + (wall > 0);
}

static inline ThaCall make_call(const ThaCallReader *reader, const ThaEvent *event, guint32 depth)
{
    gboolean estimated = event->tag == THA_EVENT_LONG_CALL || (event->flags & THA_EVENT_ESTIMATED);

    return (ThaCall){
        .thread = reader->thread,
        .function = reader->contexts[event->context].function,
        .start = tha_event_get_start(event),
        .wall = event->wall,
        .cpu = tha_excess(event->wall, event->off),
        .context = event->context,
        .depth = depth - 1,
        .flags = (estimated ? THA_CALL_ESTIMATED : 0) | (event->flags & THA_EVENT_FAILED ? THA_CALL_FAILED : 0),
        .wait = event->kind,
        .object = event->object,
        .amount = event->amount,
    };
}

/* For an event that reports a whole call or wait. */
static inline gboolean wants_event(const ThaCallReader *reader, const ThaEvent *event)
{
    return wants_context(reader, event) && wants_span(reader->filter, tha_event_get_start(event), event->wall);
}

gboolean tha_call_reader_get_spanning(const ThaCallReader *reader, guint32 index, ThaCall *call)
{
    const ThaSpanningCall *spanning = &reader->index->calls[index];

    if (!wants_event(reader, &spanning->event))
        return FALSE;
    *call = make_call(reader, &spanning->event, reader->spanning_depths[index]);
    call->flags |= spanning->open ? THA_CALL_OPEN : 0;
    return TRUE;
}

gboolean tha_call_reader_wants_block(const ThaCallReader *reader, guint block)
{
    return reader->index->blocks[block].longest >= reader->filter->min_time;
}

/* ---- Within a block ----
 *
 * A timed call takes its slot when it begins, so the calls come out in order with no sort. A slot that proves not
 * to be needed has no function. */

struct ThaBlockCalls {
    const ThaCallReader *reader;
    ThaEventBlock events;
    gboolean finished;
    gboolean in_order;
    ThaCall *slots;
    ThaCall *next_slot;
    ThaCall *end_slot;
    Frame *stack; /* stack[0] is the innermost call from an earlier block */
    gsize height;
    gsize capacity;
    guint32 spanning; /* that call */
    guint64 off;
};

ThaBlockCalls *tha_block_calls_new(const ThaCallReader *reader, guint block)
{
    const ThaBlockSummary *summary = &reader->index->blocks[block];
    gsize most = reader->blocks[block].size / SHORTEST_CALL_EVENT + 1;
    gsize n_slots = summary->in_order ? MIN(most, WINDOW) : most;
    ThaBlockCalls self = {reader, tha_event_block_load(reader->thread, block), .in_order = summary->in_order,
                          .capacity = 16, .spanning = summary->innermost};

    self.slots = g_new(ThaCall, n_slots);
    self.end_slot = self.slots + n_slots;
    self.stack = g_new(Frame, self.capacity);
    self.stack[0] = get_spanning_frame(reader, self.spanning);
    return g_memdup2(&self, sizeof self);
}

void tha_block_calls_free(ThaBlockCalls *calls)
{
    g_free(calls->events.stream.buffer);
    g_free(calls->slots);
    g_free(calls->stack);
    g_free(calls);
}

static inline void begin_call(ThaBlockCalls *self, const ThaEvent *event)
{
    Frame frame = {event->time, self->off, .context = event->context,
                   .depth = measure_depth(self->reader, &self->stack[self->height], event)};

    if (wants_context(self->reader, event)) {
        frame.slot = self->next_slot++;
        frame.slot->function = NULL;
    }
    if (G_UNLIKELY(++self->height == self->capacity)) {
        self->capacity *= 2;
        self->stack = g_renew(Frame, self->stack, self->capacity);
    }
    self->stack[self->height] = frame;
}

/* FALSE if the call is not wanted after all. */
static inline gboolean fill_slot(const ThaCallReader *reader, const Frame *frame, guint64 end, guint64 off)
{
    ThaEvent ended = {THA_EVENT_ENTER, .time = end, .context = frame->context, .wall = end - frame->start,
                      .off = off - frame->off};

    if (!wants_span(reader->filter, frame->start, ended.wall))
        return FALSE;
    *frame->slot = make_call(reader, &ended, frame->depth);
    return TRUE;
}

static inline void end_call(ThaBlockCalls *self, const ThaEvent *event)
{
    const Frame *frame = &self->stack[self->height--];

    if (frame->slot && !fill_slot(self->reader, frame, event->time, self->off) &&
        frame->slot + 1 == self->next_slot)
        self->next_slot--;
}

static inline void take_other(ThaBlockCalls *self, const ThaEvent *event)
{
    const ThaCallReader *reader = self->reader;

    self->off += tha_event_get_own_off(event);
    if (tha_event_is_span(event) && tha_event_get_start(event) >= self->events.header->time &&
        wants_event(reader, event))
        *self->next_slot++ = make_call(reader, event, measure_depth(reader, &self->stack[self->height], event));
}

static inline void end_spanning_call(ThaBlockCalls *self, const ThaEvent *event)
{
    const ThaSpanningCall *calls = self->reader->index->calls;

    while (self->spanning && calls[self->spanning - 1].event.depth >= event->depth)
        self->spanning = calls[self->spanning - 1].outer;
    self->stack[0] = get_spanning_frame(self->reader, self->spanning);
}

/* Reads until the slots are taken. It works on a copy, which can stay in registers. */
static void take_slots(ThaBlockCalls *calls)
{
    ThaBlockCalls self = *calls;
    ThaEvent event;

    self.next_slot = self.slots;
    while (self.next_slot < self.end_slot && tha_event_block_next(&self.events, &event)) {
        if (event.tag == THA_EVENT_ENTER)
            begin_call(&self, &event);
        else if (event.tag == THA_EVENT_EXIT && self.height)
            end_call(&self, &event);
        else if (event.tag == THA_EVENT_EXIT)
            end_spanning_call(&self, &event);
        else
            take_other(&self, &event);
    }
    self.finished = self.next_slot < self.end_slot;
    *calls = self;
}

/* Looks ahead for the ends of the open calls that have slots. Those that end in a later block are in the index. */
static void fill_open_slots(ThaBlockCalls *self)
{
    ThaEventBlock events = self->events;
    gsize lowest = 1, open = self->height, height = self->height;
    guint64 off = self->off;

    while (lowest <= open && !self->stack[lowest].slot)
        lowest++;
    for (ThaEvent event; open >= lowest && tha_event_block_next(&events, &event);) {
        off += tha_event_get_own_off(&event);
        height += event.tag == THA_EVENT_ENTER;
        if (event.tag != THA_EVENT_EXIT || height-- > open)
            continue;
        if (self->stack[open].slot)
            fill_slot(self->reader, &self->stack[open], event.time, off);
        open--;
    }
    for (gsize i = lowest; i <= self->height; i++)
        self->stack[i].slot = NULL;
}

/* Returns how many calls there are. */
static guint close_gaps(const ThaBlockCalls *self)
{
    ThaCall *kept = self->slots;

    while (kept < self->next_slot && kept->function)
        kept++;
    for (const ThaCall *call = kept; call < self->next_slot; call++)
        if (call->function)
            *kept++ = *call;
    return kept - self->slots;
}

static gint compare_starts(gconstpointer a, gconstpointer b)
{
    return tha_call_compare_starts(a, b);
}

const ThaCall *tha_block_calls_next(ThaBlockCalls *calls, guint *count)
{
    for (*count = 0; *count == 0 && !calls->finished; *count = close_gaps(calls)) {
        take_slots(calls);
        if (!calls->finished)
            fill_open_slots(calls);
    }
    if (!calls->in_order)
        qsort(calls->slots, *count, sizeof(ThaCall), compare_starts);
    return *count ? calls->slots : NULL;
}
