/* Where a thread is: its stack, its wait and the locks that it holds. */
#include "trace/private.h"

#define FRAMES_PER_READ 64u

/* The size of what follows the header of the block at this offset; 0 if there is no such block. */
static gsize measure_block(const ThaProcess *process, guint64 offset, guint type)
{
    struct tha_block_header header;

    if (!offset || offset >= process->size)
        return 0;
    tha_process_read_file(process, &header, sizeof header, offset);
    if (header.magic != THA_BLOCK_MAGIC || header.type != type || header.size < THA_BLOCK_ALIGN)
        return 0;
    return header.size - sizeof header;
}

/* The state is read last, so in a running process it can name what did not exist when the rest was read. */
static guint32 check_id(const ThaThread *thread, guint32 id, guint count)
{
    if (id > 0 && id >= count)
        ((ThaProcessPrivate *)thread->process)->outrun = TRUE;
    return id < count ? id : 0;
}

static guint32 check_object(const ThaThread *thread, guint32 id)
{
    return check_id(thread, id, thread->process->n_objects);
}

static guint32 check_context(const ThaThreadPrivate *self, guint32 node)
{
    return tha_thread_map_context(self, check_id(&self->thread, node, self->thread.n_nodes));
}

/* Adds the open frames among `count` at `offset`. FALSE at the top of the stack. */
static gboolean read_frames(const ThaThreadPrivate *self, guint64 offset, gsize count, GArray *stack,
                            guint *closed_in_a_row)
{
    struct tha_frame frames[FRAMES_PER_READ];

    for (gsize i = 0; i < count; i++) {
        if (i % FRAMES_PER_READ == 0)
            tha_process_read_file(self->thread.process, frames, MIN(count - i, FRAMES_PER_READ) * sizeof *frames,
                                  offset + i * sizeof *frames);
        const struct tha_frame *record = &frames[i % FRAMES_PER_READ];
        ThaFrame frame = {check_context(self, record->open ? record->context : 0),
                          record->flags & (THA_FRAME_TIMED | THA_FRAME_WATCHED | THA_FRAME_ANNOUNCED), 0};

        *closed_in_a_row = record->open ? 0 : *closed_in_a_row + 1;
        if (*closed_in_a_row == 2)
            return FALSE;
        if (frame.flags)
            frame.start = MIN(record->start, THA_MAX_TIME);
        if (record->open && frame.context)
            g_array_append_val(stack, frame);
    }
    return TRUE;
}

/* A wait that was unwound lies deeper than the top instrumented frame. */
static void add_unwound_frames(const ThaThread *thread, guint32 context, GArray *stack)
{
    guint count = 0;

    for (guint32 unwound = context; unwound && !thread->contexts[unwound].counted; count++)
        unwound = thread->contexts[unwound].parent;
    g_array_set_size(stack, stack->len + count);
    for (guint i = 1; i <= count; i++, context = thread->contexts[context].parent)
        g_array_index(stack, ThaFrame, stack->len - i) = (ThaFrame){.context = context};
}

static void read_stack(ThaThreadPrivate *self, guint64 offset, guint32 wait_context)
{
    GArray *stack = g_array_sized_new(FALSE, FALSE, sizeof(ThaFrame), 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    ThaThreadState *state = &self->thread.state;
    const gsize skipped = sizeof(struct tha_frames_record) + sizeof(struct tha_frame);
    guint closed_in_a_row = 0;

    for (gsize size; (size = measure_block(self->thread.process, offset, THA_BLOCK_FRAMES)) >= skipped &&
                     g_hash_table_add(seen, GSIZE_TO_POINTER(offset));) {
        guint64 body = offset + sizeof(struct tha_block_header);
        if (!read_frames(self, body + skipped, (size - skipped) / sizeof(struct tha_frame), stack,
                         &closed_in_a_row))
            break;
        tha_process_read_file(self->thread.process, &offset, sizeof offset,
                              body + offsetof(struct tha_frames_record, next));
    }
    add_unwound_frames(&self->thread, wait_context, stack);
    state->n_frames = stack->len;
    g_free(state->frames);
    state->frames = (ThaFrame *)g_array_free(stack, FALSE);
    state->context = state->n_frames ? state->frames[state->n_frames - 1].context : 0;
}

void tha_thread_read_state(ThaThreadPrivate *thread)
{
    ThaThreadState *state = &thread->thread.state;
    struct tha_live_record live;

    if (measure_block(thread->thread.process, thread->record.live, THA_BLOCK_LIVE) < sizeof live)
        return;
    tha_process_read_file(thread->thread.process, &live, sizeof live,
                          thread->record.live + sizeof(struct tha_block_header));
    if (tha_tally_kind_is_wait(live.wait_kind)) {
        state->wait_kind = live.wait_kind;
        state->wait_object = check_object(&thread->thread, live.wait_object);
        state->wait_address = live.wait_address;
        state->wait_mutex = live.wait_mutex;
        state->wait_has_timeout = live.wait_has_timeout != 0;
    }
    state->n_held = MIN(live.held_count, THA_MAX_HELD);
    state->held = g_renew(ThaHeldLock, state->held, MAX(state->n_held, 1));
    for (guint i = 0; i < state->n_held; i++)
        state->held[i] = (ThaHeldLock){live.held[i].address, MIN(live.held[i].since, THA_MAX_TIME),
                                       check_object(&thread->thread, live.held[i].object),
                                       check_context(thread, live.held[i].context)};
    read_stack(thread, live.frames, state->wait_kind ? check_context(thread, live.wait_context) : 0);
}
