#include "analysis/profile/event-walk.h"

#include "trace/call-index.h"
#include "trace/numbers.h"

#define WALKED_EVENTS                                                                                              \
    (THA_EVENT_BIT(THA_EVENT_ENTER) | THA_EVENT_BIT(THA_EVENT_EXIT) | THA_EVENT_BIT(THA_EVENT_WAIT))
#define KIND_BITS 5

typedef struct {
    guint32 context;
    guint32 depth;
} TimedCall;

typedef struct {
    ThaEventWalk walk;
    const ThaThread *thread;
    const ThaCallIndex *index;
    GHashTable *wait_tallies; /* context, object and kind -> 1 + index */
    ThaEventCursor *cursor;
    const ThaEvent *next; /* read ahead, since a wait is reported when it ends */
    GArray *stack;        /* TimedCall */
    guint64 now;
} Walk;

static gpointer wait_key(guint32 context, guint32 object, enum tha_tally_kind kind)
{
    return tha_pair(context, object << KIND_BITS | kind);
}

ThaEventWalk *tha_event_walk_new(const ThaThread *thread, GCancellable *cancellable)
{
    const ThaCallIndex *index = tha_thread_get_call_index(thread, cancellable);

    if (!index)
        return NULL;
    Walk *self = g_new0(Walk, 1);
    self->walk =
        (ThaEventWalk){g_new0(ThaContextMeasure, thread->n_contexts), g_new0(ThaGrowth, thread->n_tallies)};
    self->thread = thread;
    self->index = index;
    self->stack = g_array_new(FALSE, FALSE, sizeof(TimedCall));
    self->wait_tallies = tha_pair_table_new();
    for (guint i = 0; i < thread->n_tallies; i++) {
        const ThaTally *tally = &thread->tallies[i];
        if (tha_tally_kind_is_wait(tally->kind) && !tally->tail)
            tha_index_table_intern(self->wait_tallies, wait_key(tally->context, tally->object, tally->kind), i + 1);
    }
    return &self->walk;
}

void tha_event_walk_free(ThaEventWalk *walk)
{
    Walk *self = (Walk *)walk;

    g_free(walk->contexts);
    g_free(walk->waits);
    g_hash_table_unref(self->wait_tallies);
    g_clear_pointer(&self->cursor, tha_event_cursor_free);
    g_array_unref(self->stack);
    g_free(self);
}

static void restart(Walk *self, const ThaBlock *blocks, guint block)
{
    g_clear_pointer(&self->cursor, tha_event_cursor_free);
    self->cursor = tha_event_cursor_new_for_blocks(self->thread, block, G_MAXUINT, WALKED_EVENTS);
    self->next = tha_event_cursor_next(self->cursor);
    self->now = block ? blocks[block].time : self->thread->start;

    const ThaSpanningCall *calls = self->index->calls;
    guint32 innermost = block ? self->index->blocks[block].innermost : 0, height = 0;
    for (guint32 call = innermost; call; call = calls[call - 1].outer)
        height++;
    g_array_set_size(self->stack, height);
    for (guint32 call = innermost; call; call = calls[call - 1].outer)
        g_array_index(self->stack, TimedCall, --height) =
            (TimedCall){calls[call - 1].event.context, calls[call - 1].event.depth};
}

void tha_event_walk_skip(ThaEventWalk *walk, guint64 time)
{
    Walk *self = (Walk *)walk;
    guint n_blocks, block = tha_thread_find_event_block(self->thread, time);
    const ThaBlock *blocks = tha_thread_get_event_blocks(self->thread, &n_blocks);

    if (!self->cursor || (block && blocks[block].time > self->now))
        restart(self, blocks, block);
    tha_event_walk_advance(walk, time);
}

static ThaGrowth *find_wait(const Walk *self, const ThaEvent *wait)
{
    guint found = GPOINTER_TO_UINT(
        g_hash_table_lookup(self->wait_tallies, wait_key(wait->context, wait->object, wait->kind)));

    return found ? &self->walk.waits[found - 1] : NULL;
}

/* No event lies between now and `time`. */
static void pass_time(Walk *self, guint64 time)
{
    ThaGrowth *wait = self->next && self->next->tag == THA_EVENT_WAIT ? find_wait(self, self->next) : NULL;
    guint64 passed = tha_excess(time, self->now);
    guint64 waited = wait ? MIN(passed, tha_excess(time, tha_event_get_start(self->next))) : 0;
    guint32 top = self->stack->len ? g_array_index(self->stack, TimedCall, self->stack->len - 1).context : 0;

    if (wait)
        wait->wall += waited;
    self->walk.contexts[top].time += passed - waited;
    self->now += passed;
}

static void apply(Walk *self, const ThaEvent *event)
{
    if (event->tag == THA_EVENT_WAIT) {
        ThaGrowth *wait = find_wait(self, event);
        if (wait) {
            wait->count++;
            wait->amount += event->amount;
        }
        return;
    }
    while (self->stack->len && g_array_index(self->stack, TimedCall, self->stack->len - 1).depth >= event->depth)
        self->stack->len--;
    if (event->tag == THA_EVENT_ENTER) {
        TimedCall call = {event->context, event->depth};
        g_array_append_val(self->stack, call);
        self->walk.contexts[event->context].entries++;
    }
}

void tha_event_walk_advance(ThaEventWalk *walk, guint64 time)
{
    Walk *self = (Walk *)walk;

    /* What ends at `time` is before it, and what begins then is not. */
    while (self->next && self->next->time + (self->next->tag == THA_EVENT_ENTER) <= time) {
        pass_time(self, self->next->time);
        apply(self, self->next);
        self->next = tha_event_cursor_next(self->cursor);
    }
    pass_time(self, time);
}

guint64 tha_event_walk_get_next_change(const ThaEventWalk *walk)
{
    const Walk *self = (const Walk *)walk;

    if (!self->next)
        return G_MAXUINT64;
    if (self->next->tag == THA_EVENT_WAIT && tha_event_get_start(self->next) > self->now)
        return tha_event_get_start(self->next);
    return self->next->time;
}
