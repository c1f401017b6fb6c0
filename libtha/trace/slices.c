#include "trace/numbers.h"
#include "trace/private.h"
#include "trace/stream.h"

/* What a tally has yet to be given by slices. */
typedef struct {
    ThaGrowth left;
    guint64 late_off; /* came after its wall, and waits for a slice with room */
} Balance;

struct ThaSliceCursor {
    const ThaThreadPrivate *thread;
    gboolean in_tail;
    guint next_tail; /* tally */
    ThaStream stream;
    guint next_block;
    gsize next_sample;
    guint64 *calls_left;
    Balance *balances;
    GArray *nodes;
    GArray *tallies;
    ThaSlice slice;
};

ThaGrowth tha_thread_get_total(const ThaThread *thread, guint tally)
{
    const ThaTally *total = &thread->tallies[tally];

    return (ThaGrowth){tally, total->count, total->wall, total->off, total->amount};
}

ThaSliceCursor *tha_slice_cursor_new(const ThaThread *thread)
{
    ThaSliceCursor *cursor = g_new0(ThaSliceCursor, 1);

    cursor->thread = (const ThaThreadPrivate *)thread;
    cursor->slice.end = thread->start;
    cursor->nodes = g_array_sized_new(FALSE, FALSE, sizeof(ThaGrowth), 1);
    cursor->tallies = g_array_sized_new(FALSE, FALSE, sizeof(ThaGrowth), 1);
    cursor->calls_left = g_new(guint64, thread->n_nodes);
    cursor->balances = g_new0(Balance, thread->n_tallies);
    for (guint i = 0; i < thread->n_nodes; i++)
        cursor->calls_left[i] = thread->nodes[i].calls;
    for (guint i = 0; i < thread->n_tallies; i++)
        if (!thread->tallies[i].tail)
            cursor->balances[i].left = tha_thread_get_total(thread, i);
    return cursor;
}

void tha_slice_cursor_free(ThaSliceCursor *cursor)
{
    g_array_unref(cursor->nodes);
    g_array_unref(cursor->tallies);
    g_free(cursor->calls_left);
    g_free(cursor->balances);
    g_free(cursor->stream.buffer);
    g_free(cursor);
}

static guint64 take(guint64 *left, guint64 wanted)
{
    guint64 taken = MIN(*left, wanted);

    *left -= taken;
    return taken;
}

static void add_calls(ThaSliceCursor *cursor, guint64 node, guint64 calls)
{
    if (node >= cursor->thread->thread.n_nodes)
        return;
    ThaGrowth growth = {.index = node, .count = take(&cursor->calls_left[node], calls)};
    if (growth.count)
        g_array_append_val(cursor->nodes, growth);
}

static void add_growth(ThaSliceCursor *cursor, ThaGrowth growth)
{
    Balance *balance = &cursor->balances[growth.index];

    growth.count = take(&balance->left.count, growth.count);
    growth.wall = take(&balance->left.wall, growth.wall);
    growth.amount = take(&balance->left.amount, growth.amount);
    balance->late_off += MIN(growth.off, THA_MAX_TIME);
    growth.off = take(&balance->left.off, take(&balance->late_off, growth.wall));
    if (growth.count || growth.wall || growth.amount)
        g_array_append_val(cursor->tallies, growth);
}

static void read_growth(ThaSliceCursor *cursor)
{
    guint64 index = tha_stream_read_number(&cursor->stream);
    ThaGrowth growth = {.index = index};

    growth.count = tha_stream_read_number(&cursor->stream);
    growth.wall = tha_stream_read_number(&cursor->stream);
    growth.off = tha_stream_read_number(&cursor->stream);
    growth.amount = tha_stream_read_number(&cursor->stream);
    if (index < cursor->thread->thread.n_tallies)
        add_growth(cursor, growth);
}

/* FALSE if the blocks end before the slice does. */
static gboolean read_recorded(ThaSliceCursor *cursor)
{
    const ThaThread *thread = &cursor->thread->thread;
    ThaStream *stream = &cursor->stream;

    for (;;) {
        guint8 tag = stream->buffer && stream->at < stream->end ? *stream->at++ : 0;

        if (tag == THA_SLICE_NODE) {
            guint64 node = tha_stream_read_number(stream);
            add_calls(cursor, node, tha_stream_read_number(stream));
        } else if (tag == THA_SLICE_TALLY) {
            read_growth(cursor);
        } else if (tag == THA_SLICE_END) {
            guint64 end = tha_stream_read_number(stream) + thread->process->start;
            if (end >= cursor->slice.start && end <= thread->clocked) {
                cursor->slice.end = end;
                return TRUE;
            }
        } else if (cursor->next_block < cursor->thread->n_slice_blocks) {
            tha_stream_load(stream, thread, &cursor->thread->slice_blocks[cursor->next_block++]);
        } else {
            return FALSE;
        }
    }
}

static void add_rest(ThaSliceCursor *cursor)
{
    const ThaThread *thread = &cursor->thread->thread;

    for (guint i = 0; i < thread->n_nodes; i++)
        add_calls(cursor, i, G_MAXUINT64);
    for (guint i = 0; i < thread->n_tallies; i++) {
        const ThaGrowth *left = &cursor->balances[i].left;
        if (left->count || left->wall || left->off || left->amount)
            g_array_append_vals(cursor->tallies, left, 1);
    }
    cursor->slice.end = thread->clocked;
}

/* A thread known only from samples has one tally. Its slices are the samples and the gaps between them. */
static gboolean make_sampled(ThaSliceCursor *cursor)
{
    const ThaThread *thread = &cursor->thread->thread;
    ThaGrowth growth = {0};

    if (cursor->next_sample == thread->n_samples)
        return FALSE;
    const ThaSample *sample = &thread->samples[cursor->next_sample];
    growth.wall = growth.off = tha_sample_get_start(sample, cursor->slice.start) - cursor->slice.start;
    if (!growth.wall) {
        growth.wall = sample->cpu;
        cursor->next_sample++;
    }
    add_growth(cursor, growth);
    cursor->slice.end = MIN(cursor->slice.start + growth.wall, thread->clocked);
    return TRUE;
}

const ThaSlice *tha_slice_cursor_next(ThaSliceCursor *cursor)
{
    const ThaThread *thread = &cursor->thread->thread;
    ThaSlice *slice = &cursor->slice;

    slice->start = slice->end;
    cursor->nodes->len = cursor->tallies->len = 0;
    if (!cursor->in_tail) {
        if (!(thread->recorded ? read_recorded(cursor) : make_sampled(cursor))) {
            add_rest(cursor);
            cursor->in_tail = TRUE;
            cursor->next_tail = thread->n_tallies;
            while (cursor->next_tail > 0 && thread->tallies[cursor->next_tail - 1].tail)
                cursor->next_tail--;
        }
    } else if (cursor->next_tail < thread->n_tallies) {
        ThaGrowth tail = tha_thread_get_total(thread, cursor->next_tail++);
        g_array_append_val(cursor->tallies, tail);
        slice->end = slice->start + tail.wall;
    } else {
        return NULL;
    }
    slice->nodes = (ThaGrowth *)cursor->nodes->data;
    slice->n_nodes = cursor->nodes->len;
    slice->tallies = (ThaGrowth *)cursor->tallies->data;
    slice->n_tallies = cursor->tallies->len;
    return slice;
}
