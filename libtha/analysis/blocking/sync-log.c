#include "analysis/blocking/sync-log.h"

#include "analysis/groups.h"
#include "analysis/time-search.h"
#include "trace/events.h"
#include "trace/parallel.h"

/* How far the clocks of two threads may disagree. */
#define CLOCK_SKEW 300
/* A thread's events are shared between cores in pieces of this size. */
#define PIECE_BYTES (4 << 20)

typedef struct {
    guint64 address;
    guint32 process;
    guint32 stream;
} StreamKey;

typedef struct {
    StreamKey key;
    GArray *signals;
} Stream;

struct ThaSyncLog {
    GPtrArray *waits; /* a GArray for each thread */
    ThaGroups *streams;
};

typedef struct {
    StreamKey key;
    ThaSyncSignal signal;
} KeyedSignal;

typedef struct {
    const ThaThread *thread;
    guint first_block;
    guint n_blocks;
    guint32 mask;
    GArray *waits;
    GArray *signals; /* KeyedSignal */
    guint64 held_up; /* since its last wait */
} Piece;

static void clear_piece(gpointer data)
{
    Piece *piece = data;

    g_clear_pointer(&piece->waits, g_array_unref);
    g_clear_pointer(&piece->signals, g_array_unref);
}

static guint32 get_wait_kinds(const ThaThread *thread)
{
    guint32 kinds = 0;

    for (guint i = 0; i < thread->n_tallies; i++)
        if (tha_sync_is_wait(thread->tallies[i].kind))
            kinds |= 1U << thread->tallies[i].kind;
    return kinds;
}

/* The tallies tell which events can matter, which spares most threads of an uncontended program the reading. */
static guint32 get_event_mask(guint32 process_kinds, guint32 thread_kinds)
{
    guint32 mask = thread_kinds ? THA_EVENT_BIT(THA_EVENT_WAIT) : 0;

    if (process_kinds & ~(1U << THA_TALLY_JOIN))
        mask |= THA_EVENT_BIT(THA_EVENT_RELEASE) | THA_EVENT_BIT(THA_EVENT_WAKE);
    if (thread_kinds & (1U << THA_TALLY_BARRIER))
        mask |= THA_EVENT_BIT(THA_EVENT_OFF);
    return mask;
}

static void plan_process(GArray *pieces, const ThaProcess *process)
{
    guint32 kinds = 0;

    for (guint i = 0; i < process->n_threads; i++)
        kinds |= get_wait_kinds(process->threads[i]);
    for (guint i = 0; i < process->n_threads; i++) {
        Piece piece = {.thread = process->threads[i],
                       .mask = get_event_mask(kinds, get_wait_kinds(process->threads[i]))};
        guint n_blocks;
        const ThaBlock *blocks = tha_thread_get_event_blocks(piece.thread, &n_blocks);

        for (; piece.mask && piece.first_block < n_blocks; piece.first_block += piece.n_blocks) {
            guint end = piece.first_block;

            for (gsize bytes = 0; end < n_blocks && bytes < PIECE_BYTES; end++)
                bytes += blocks[end].size;
            piece.n_blocks = end - piece.first_block;
            g_array_append_val(pieces, piece);
        }
    }
}

static void read_wait(Piece *piece, const ThaEvent *event)
{
    guint64 wall = MIN(event->wall, event->time);
    ThaSyncWait wait = {
        .start = event->time - wall,
        .end = event->time,
        .time = MIN(tha_sync_get_wait_time(event->kind, wall, event->off), wall),
        .address = event->address,
        .mutex = event->amount,
        .held_up = piece->held_up,
        .context = event->context,
        .object = event->object,
        .kind = event->kind,
        .failed = (event->flags & THA_EVENT_FAILED) != 0,
    };

    g_array_append_val(piece->waits, wait);
    piece->held_up = 0;
}

static void read_signal(Piece *piece, const ThaEvent *event)
{
    KeyedSignal keyed = {
        .key = {event->address, piece->thread->process->index, THA_SYNC_WAKES},
        .signal = {.time = event->time,
                   .thread = piece->thread,
                   .context = event->context,
                   .object = event->object},
    };

    if (event->tag == THA_EVENT_RELEASE) {
        keyed.key.stream = THA_SYNC_RELEASES;
        keyed.signal.held = MIN(event->wall, event->time);
        keyed.signal.taker = event->taker;
        keyed.signal.estimated = (event->flags & THA_EVENT_ESTIMATED) != 0;
    }
    g_array_append_val(piece->signals, keyed);
}

static void read_piece(guint index, gpointer pieces)
{
    Piece *piece = &g_array_index((GArray *)pieces, Piece, index);
    g_autoptr(ThaEventCursor) cursor =
        tha_event_cursor_new_for_blocks(piece->thread, piece->first_block, piece->n_blocks, piece->mask);

    piece->waits = g_array_new(FALSE, FALSE, sizeof(ThaSyncWait));
    piece->signals = g_array_new(FALSE, FALSE, sizeof(KeyedSignal));
    for (const ThaEvent *event; (event = tha_event_cursor_next(cursor));) {
        if (event->tag == THA_EVENT_OFF)
            piece->held_up += event->off;
        else if (event->tag != THA_EVENT_WAIT)
            read_signal(piece, event);
        else if (tha_sync_is_wait(event->kind))
            read_wait(piece, event);
    }
}

static void add_signal(ThaSyncLog *log, const KeyedSignal *keyed)
{
    Stream *stream = tha_groups_get(log->streams, &keyed->key);

    if (!stream->signals)
        stream->signals = g_array_new(FALSE, FALSE, sizeof(ThaSyncSignal));
    g_array_append_val(stream->signals, keyed->signal);
}

static void join_pieces(ThaSyncLog *log, GArray *pieces)
{
    guint64 held_up = 0;

    for (guint i = 0; i < pieces->len; i++) {
        Piece *piece = &g_array_index(pieces, Piece, i);

        if (piece->first_block == 0)
            held_up = 0;
        if (piece->waits->len > 0) {
            g_array_index(piece->waits, ThaSyncWait, 0).held_up += held_up;
            held_up = 0;
        }
        held_up += piece->held_up;
        g_array_append_vals(log->waits->pdata[piece->thread->index], piece->waits->data, piece->waits->len);
        for (guint s = 0; s < piece->signals->len; s++)
            add_signal(log, &g_array_index(piece->signals, KeyedSignal, s));
        clear_piece(piece);
    }
}

static void add_final_state(ThaSyncLog *log, const ThaThread *thread)
{
    const ThaThreadState *state = &thread->state;
    guint32 process = thread->process->index;

    add_signal(
        log, &(KeyedSignal){{thread->handle, process, THA_SYNC_EXITS}, {.time = thread->start, .thread = thread}});
    for (guint i = 0; i < state->n_held; i++) {
        const ThaHeldLock *held = &state->held[i];
        ThaSyncSignal release = {
            .time = thread->process->end,
            .held = held->since ? thread->process->end - MIN(held->since, thread->process->end) : 0,
            .thread = thread,
            .context = state->context,
            .taker = held->context,
            .object = held->object,
            .open = TRUE,
        };

        add_signal(log, &(KeyedSignal){{held->address, process, THA_SYNC_RELEASES}, release});
    }
    if (tha_sync_is_wait(state->wait_kind)) {
        guint64 end = MAX(thread->end, thread->clocked);
        ThaSyncWait wait = {
            .start = thread->clocked,
            .end = end,
            .time = end - thread->clocked,
            .address = state->wait_address,
            .mutex = state->wait_mutex,
            .context = state->context,
            .object = state->wait_object,
            .kind = state->wait_kind,
            .open = TRUE,
        };

        g_array_append_val(log->waits->pdata[thread->index], wait);
    }
}

static int compare_signals(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(((const ThaSyncSignal *)a)->time, ((const ThaSyncSignal *)b)->time);
}

static void sort_stream(guint index, gpointer streams)
{
    Stream *stream = ((GPtrArray *)streams)->pdata[index];

    g_array_sort(stream->signals, compare_signals);
}

ThaSyncLog *tha_sync_log_new(const ThaTrace *trace, GCancellable *cancellable, GError **error)
{
    g_autoptr(ThaSyncLog) log = g_new(ThaSyncLog, 1);
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));

    log->waits = g_ptr_array_new_full(trace->n_threads, (GDestroyNotify)g_array_unref);
    log->streams = THA_GROUPS_NEW(Stream);
    g_array_set_clear_func(pieces, clear_piece);
    for (guint i = 0; i < trace->n_threads; i++)
        g_ptr_array_add(log->waits, g_array_new(FALSE, FALSE, sizeof(ThaSyncWait)));
    for (guint i = 0; i < trace->n_processes; i++)
        plan_process(pieces, trace->processes[i]);
    if (!tha_parallel_for(pieces->len, read_piece, pieces, cancellable, error))
        return NULL;
    join_pieces(log, pieces);
    for (guint i = 0; i < trace->n_threads; i++)
        add_final_state(log, trace->threads[i]);
    if (!tha_parallel_for(log->streams->items->len, sort_stream, log->streams->items, cancellable, error))
        return NULL;
    return g_steal_pointer(&log);
}

void tha_sync_log_free(ThaSyncLog *log)
{
    for (guint i = 0; i < log->streams->items->len; i++)
        g_array_unref(((Stream *)log->streams->items->pdata[i])->signals);
    tha_groups_free(log->streams);
    g_ptr_array_unref(log->waits);
    g_free(log);
}

const GArray *tha_sync_log_get_waits(const ThaSyncLog *log, const ThaThread *thread)
{
    return log->waits->pdata[thread->index];
}

const GArray *tha_sync_log_get_signals(const ThaSyncLog *log, const ThaProcess *process, ThaSyncStream stream,
                                       guint64 address)
{
    const Stream *found = tha_groups_find(log->streams, &(StreamKey){address, process->index, stream});

    return found ? found->signals : NULL;
}

const ThaSyncSignal *tha_sync_signals_find_last(const GArray *signals, guint64 from, guint64 to,
                                                const ThaThread *waiter)
{
    guint count = signals ? tha_time_search(signals, offsetof(ThaSyncSignal, time), to + CLOCK_SKEW) : 0;

    while (count > 0) {
        const ThaSyncSignal *signal = &g_array_index(signals, ThaSyncSignal, --count);

        if (signal->time < from)
            break;
        if (!signal->open && signal->thread != waiter)
            return signal;
    }
    return NULL;
}

const ThaSyncSignal *tha_sync_log_find_wake(const ThaSyncLog *log, const ThaThread *thread, const ThaSyncWait *wait)
{
    if (wait->failed || wait->open)
        return NULL;
    /* At a barrier, the last to arrive ends its own wait. */
    return tha_sync_signals_find_last(tha_sync_log_get_signals(log, thread->process, THA_SYNC_WAKES, wait->address),
                                      wait->start - MIN(wait->start, THA_SYNC_LEAD), wait->end,
                                      wait->kind == THA_TALLY_BARRIER ? NULL : thread);
}

const ThaThread *tha_sync_log_find_joined(const ThaSyncLog *log, const ThaThread *thread, const ThaSyncWait *wait)
{
    /* A handle is reused only after the join. */
    const ThaSyncSignal *exit = tha_sync_signals_find_last(
        tha_sync_log_get_signals(log, thread->process, THA_SYNC_EXITS, wait->address), 0, wait->start, thread);

    return exit ? exit->thread : NULL;
}
