#include "analysis/blocking/sync-log.h"

#include "analysis/blocking/sieve.h"
#include "analysis/groups.h"
#include "analysis/openmp.h"
#include "analysis/time-search.h"
#include "trace/events.h"
#include "trace/parallel.h"

/* How far the clocks of two threads may disagree. */
#define CLOCK_SKEW 300
/* A release is stamped just before the real call, so it can precede the wait that it ends by this much. */
#define LEAD 20000
#define TICK 1000000

/* Events are shared between cores in pieces of this size, and only a few pieces a core are in memory at once. */
#define PIECE_BYTES (1 << 20)
#define PIECES_PER_CORE 4
/* The analyses take about 100 bytes for each event that is kept. */
#define MAX_EVENTS 3000000

typedef struct {
    struct StreamKey {
        guint64 address;
        guint32 process;
        guint32 stream;
    } key;
    GArray *signals;
} Stream;

typedef struct {
    ThaSignalSite key;
    guint64 usual_hold;
    GArray *signals; /* of its stream */
} Source;

struct ThaSyncLog {
    GPtrArray *waits; /* a GArray for each thread */
    GPtrArray *sites;
    ThaGroups *streams;
    gsize n_events;
    guint64 stride;
    GPtrArray *storage; /* the ThaGroups that the sites are in */
};

/* Some blocks of one thread's events. The thread's last piece also has its final state. */
typedef struct {
    const ThaThread *thread;
    guint first_block;
    guint n_blocks;
    gsize bytes;
    guint32 mask;
    gboolean is_last;
    guint64 stride; /* see ThaSieve */
    /* The rest is set by reading it. */
    GArray *waits;
    GArray *signals;
    ThaGroups *sites;
    ThaGroups *sources;
    guint64 held_up; /* since its last wait */
} Piece;

/* OpenMP's threads also run tasks in their waits, which only instrumented code tells from spinning. */
guint64 tha_sync_get_wait_time(const ThaProcess *process, guint32 object, guint kind, guint64 wall, guint64 off)
{
    if (kind != THA_TALLY_BARRIER && kind != THA_TALLY_FUTEX)
        return kind == THA_TALLY_SPIN ? wall : off;

    const ThaObject *awaited = tha_process_get_object(process, object);

    return tha_object_is_openmp_idling(awaited) ||
                   (tha_object_is_openmp_barrier(awaited) && process->threads[0]->instrumented)
               ? wall
               : off;
}

/* ---- Planning ---- */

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

static void plan_thread(GArray *pieces, const ThaThread *thread, guint32 mask)
{
    Piece piece = {.thread = thread, .mask = mask};
    guint n_blocks;
    const ThaBlock *blocks = tha_thread_get_event_blocks(thread, &n_blocks);

    for (guint block = 0; mask && block < n_blocks; block++) {
        if (piece.bytes >= PIECE_BYTES) {
            g_array_append_val(pieces, piece);
            piece = (Piece){.thread = thread, .mask = mask, .first_block = block};
        }
        piece.n_blocks++;
        piece.bytes += blocks[block].size;
    }
    piece.is_last = TRUE;
    g_array_append_val(pieces, piece);
}

static void plan_process(GArray *pieces, const ThaProcess *process)
{
    guint32 kinds = 0;

    for (guint i = 0; i < process->n_threads; i++)
        kinds |= get_wait_kinds(process->threads[i]);
    for (guint i = 0; i < process->n_threads; i++)
        plan_thread(pieces, process->threads[i], get_event_mask(kinds, get_wait_kinds(process->threads[i])));
}

/* ---- Reading a piece ---- */

static void add_wait(Piece *piece, const ThaWaitSite *site, guint64 start, guint64 end, guint64 busy)
{
    ThaSyncWait wait = {start, end, tha_groups_get(piece->sites, site), NULL, busy, piece->held_up};

    g_array_append_val(piece->waits, wait);
    piece->held_up = 0;
}

static void add_signal(Piece *piece, const ThaSignalSite *site, guint64 time, guint64 held)
{
    ThaSyncSignal signal = {time, MIN(held, time), tha_groups_get(piece->sources, site)};

    g_array_append_val(piece->signals, signal);
}

static void read_wait(Piece *piece, const ThaEvent *event)
{
    ThaWaitSite site = {piece->thread,
                        event->address,
                        event->amount,
                        event->context,
                        event->object,
                        event->kind,
                        .failed = (event->flags & THA_EVENT_FAILED) != 0};

    add_wait(piece, &site, event->time - event->wall, event->time,
             event->wall - tha_sync_get_wait_time(piece->thread->process, event->object, event->kind, event->wall,
                                                  event->off));
}

static void read_wake(Piece *piece, const ThaEvent *event)
{
    ThaSignalSite site = {piece->thread, event->address, event->context, .object = event->object,
                          .stream = THA_SYNC_WAKES};

    add_signal(piece, &site, event->time, 0);
}

/* A short hold that a tick fell in stands for those of the whole tick, whose releases a flood leaves out. */
static void read_release(Piece *piece, const ThaEvent *event)
{
    gboolean ticked = (event->flags & THA_EVENT_ESTIMATED) != 0;
    ThaSignalSite site = {piece->thread,
                          event->address,
                          event->context,
                          event->taker,
                          event->object,
                          THA_SYNC_RELEASES,
                          .guessed = event->wall == 0};

    add_signal(piece, &site, event->time, site.guessed && ticked ? TICK : event->wall);
}

static void read_final_state(Piece *piece)
{
    const ThaThread *thread = piece->thread;
    const ThaThreadState *state = &thread->state;
    guint64 end = thread->process->end;

    add_signal(piece, &(ThaSignalSite){thread, thread->handle, .stream = THA_SYNC_EXITS}, thread->start, 0);
    for (const ThaHeldLock *held = state->held; held < state->held + state->n_held; held++) {
        ThaSignalSite site = {thread,       held->address,     state->context, held->context,
                              held->object, THA_SYNC_RELEASES, .open = TRUE};

        add_signal(piece, &site, end, tha_excess(end, held->since ? held->since : thread->clocked));
    }
    if (tha_sync_is_wait(state->wait_kind)) {
        ThaWaitSite site = {thread,         state->wait_address, state->wait_mutex,
                            state->context, state->wait_object,  state->wait_kind,
                            .open = TRUE};

        add_wait(piece, &site, tha_thread_get_tail_start(thread), tha_thread_get_tail_end(thread), 0);
    }
}

/* Gives each release of a folded hold the mean of its tally. */
static void guess_holds(const Piece *piece)
{
    const ThaThread *thread = piece->thread;
    g_autoptr(GHashTable) means = tha_pair_table_new();

    for (const ThaTally *tally = thread->tallies; tally < thread->tallies + thread->n_tallies; tally++)
        if (tally->kind == THA_TALLY_HOLD && tally->count > 0)
            g_hash_table_insert(means, tha_pair(tally->context, tally->object),
                                GSIZE_TO_POINTER((tally->wall + tally->amount) / tally->count));
    for (guint i = 0; i < piece->sources->items->len; i++) {
        Source *source = piece->sources->items->pdata[i];
        gpointer mean = g_hash_table_lookup(means, tha_pair(source->key.taker, source->key.object));

        source->usual_hold = MAX(GPOINTER_TO_SIZE(mean), 1);
    }
    for (guint i = 0; i < piece->signals->len; i++) {
        ThaSyncSignal *signal = &g_array_index(piece->signals, ThaSyncSignal, i);

        if (signal->site->guessed && signal->held == 0)
            signal->held = MIN(((const Source *)signal->site)->usual_hold, signal->time);
    }
}

static void read_piece(guint index, gpointer pieces)
{
    Piece *piece = (Piece *)pieces + index;
    ThaSieve sieve = {.stride = piece->stride};
    g_autoptr(ThaEventCursor) cursor =
        tha_event_cursor_new_for_blocks(piece->thread, piece->first_block, piece->n_blocks, piece->mask);

    piece->waits = g_array_new(FALSE, FALSE, sizeof(ThaSyncWait));
    piece->signals = g_array_new(FALSE, FALSE, sizeof(ThaSyncSignal));
    piece->sites = tha_groups_new(offsetof(ThaWaitSite, index), sizeof(ThaWaitSite));
    piece->sources = THA_GROUPS_NEW(Source);
    for (const ThaEvent *event; (event = tha_event_cursor_next(cursor));) {
        if (event->tag == THA_EVENT_OFF)
            piece->held_up += event->off;
        else if ((event->tag == THA_EVENT_WAIT && !tha_sync_is_wait(event->kind)) ||
                 !tha_sieve_keeps(&sieve, event))
            continue;
        else if (event->tag == THA_EVENT_RELEASE)
            read_release(piece, event);
        else if (event->tag == THA_EVENT_WAKE)
            read_wake(piece, event);
        else
            read_wait(piece, event);
    }
    if (piece->signals->len > 0)
        guess_holds(piece);
    if (piece->is_last)
        read_final_state(piece);
}

static void clear_piece(gpointer data)
{
    Piece *piece = data;

    g_clear_pointer(&piece->waits, g_array_unref);
    g_clear_pointer(&piece->signals, g_array_unref);
    g_clear_pointer(&piece->sites, tha_groups_free);
    g_clear_pointer(&piece->sources, tha_groups_free);
}

/* ---- Joining the pieces ---- */

static void take_signals(ThaSyncLog *log, Piece *piece)
{
    for (guint i = 0; i < piece->sources->items->len; i++) {
        Source *source = piece->sources->items->pdata[i];
        Stream *stream =
            tha_groups_get(log->streams, &(struct StreamKey){source->key.address, piece->thread->process->index,
                                                             source->key.stream});

        if (!stream->signals)
            stream->signals = g_array_new(FALSE, FALSE, sizeof(ThaSyncSignal));
        source->signals = stream->signals;
    }
    for (guint i = 0; i < piece->signals->len; i++) {
        const ThaSyncSignal *signal = &g_array_index(piece->signals, ThaSyncSignal, i);

        g_array_append_vals(((const Source *)signal->site)->signals, signal, 1);
    }
    g_ptr_array_add(log->storage, g_steal_pointer(&piece->sources));
}

static void take_waits(ThaSyncLog *log, Piece *piece, guint64 *held_up)
{
    if (piece->first_block == 0)
        *held_up = 0;
    if (piece->waits->len > 0) {
        g_array_index(piece->waits, ThaSyncWait, 0).held_up += *held_up;
        *held_up = 0;
        g_array_append_vals(log->waits->pdata[piece->thread->index], piece->waits->data, piece->waits->len);
        g_ptr_array_extend(log->sites, piece->sites->items, NULL, NULL);
        g_ptr_array_add(log->storage, g_steal_pointer(&piece->sites));
    }
    *held_up += piece->held_up;
}

/* Stops once the log has over `most` events. `done` is the part of the pieces' bytes that it has read by then. */
static gboolean read_pieces(ThaSyncLog *log, GArray *pieces, gsize most, double *done, GCancellable *cancellable,
                            GError **error)
{
    gsize batch_bytes = (gsize)PIECE_BYTES * PIECES_PER_CORE * g_get_num_processors();
    guint64 held_up = 0; /* in the thread's earlier pieces, since its last wait */
    gsize all_bytes = 1;

    for (guint i = 0; i < pieces->len; i++)
        all_bytes += g_array_index(pieces, Piece, i).bytes;
    *done = 0;
    for (guint first = 0, count; first < pieces->len && log->n_events <= most; first += count) {
        Piece *batch = &g_array_index(pieces, Piece, first);

        count = 0;
        for (gsize bytes = 0; first + count < pieces->len && bytes < batch_bytes; count++)
            bytes += batch[count].bytes;
        if (!tha_parallel_for(count, read_piece, batch, cancellable, error))
            return FALSE;
        for (Piece *piece = batch; piece < batch + count; piece++) {
            *done += (double)piece->bytes / all_bytes;
            log->n_events += piece->waits->len + piece->signals->len;
            take_signals(log, piece);
            take_waits(log, piece, &held_up);
            clear_piece(piece);
        }
    }
    return TRUE;
}

static ThaSyncLog *new_empty_log(const ThaTrace *trace, guint64 stride)
{
    ThaSyncLog *log = g_new(ThaSyncLog, 1);

    *log = (ThaSyncLog){
        .waits = g_ptr_array_new_full(trace->n_threads, (GDestroyNotify)g_array_unref),
        .sites = g_ptr_array_new(),
        .stride = stride,
        .streams = THA_GROUPS_NEW(Stream),
        .storage = g_ptr_array_new_with_free_func((GDestroyNotify)tha_groups_free),
    };
    for (guint i = 0; i < trace->n_threads; i++)
        g_ptr_array_add(log->waits, g_array_new(FALSE, FALSE, sizeof(ThaSyncWait)));
    return log;
}

/* How many events there are shows only in reading them. Where they are too many it starts again, with a stride that
 * should keep a third of the limit. Once a stride spans the whole run, no longer one would keep less. */
static ThaSyncLog *read_log(const ThaTrace *trace, GArray *pieces, GCancellable *cancellable, GError **error)
{
    guint64 longest_stride = (trace->duration >> THA_SIEVE_SLOT_BITS) + 1;

    for (guint64 stride = 1;;) {
        g_autoptr(ThaSyncLog) log = new_empty_log(trace, stride);
        gsize most = stride < longest_stride ? MAX_EVENTS : G_MAXSIZE;
        double done;

        for (guint i = 0; i < pieces->len; i++)
            g_array_index(pieces, Piece, i).stride = stride;
        if (!read_pieces(log, pieces, most, &done, cancellable, error))
            return NULL;
        if (log->n_events <= most)
            return g_steal_pointer(&log);
        stride = MIN(3 * stride / done, longest_stride);
    }
}

static void sort_stream(guint index, gpointer streams)
{
    const Stream *stream = ((GPtrArray *)streams)->pdata[index];

    tha_time_sort(stream->signals, offsetof(ThaSyncSignal, time));
}

/* ---- Linking waits to what ended them ---- */

static void link_site(const ThaSyncLog *log, ThaWaitSite *site)
{
    const ThaProcess *process = site->thread->process;
    ThaSyncStream stream = THA_SYNC_WAKES;

    if (tha_sync_is_lock_wait(site->kind))
        stream = THA_SYNC_RELEASES;
    else if (site->kind == THA_TALLY_JOIN)
        stream = THA_SYNC_EXITS;
    site->signals = tha_sync_log_get_signals(log, process, stream, site->address);
    if (site->kind == THA_TALLY_CONDITION)
        site->mutex_releases = tha_sync_log_get_signals(log, process, THA_SYNC_RELEASES, site->mutex);
}

/* The last one in a range that is not open and not by the thread `waiter`, or NULL. */
static const ThaSyncSignal *find_last(const GArray *signals, ThaRange range, const ThaThread *waiter, guint *near)
{
    guint count =
        signals ? tha_time_search_near(signals, offsetof(ThaSyncSignal, time), range.to + CLOCK_SKEW, near) : 0;

    while (count > 0) {
        const ThaSyncSignal *signal = &g_array_index(signals, ThaSyncSignal, --count);

        if (signal->time < range.from)
            break;
        if (!signal->site->open && signal->site->thread != waiter)
            return signal;
    }
    return NULL;
}

static const ThaSyncSignal *find_ender(const ThaSyncWait *wait, guint *near)
{
    const ThaWaitSite *site = wait->site;

    /* A handle is reused only after the join. */
    if (site->kind == THA_TALLY_JOIN)
        return find_last(site->signals, (ThaRange){0, wait->start}, site->thread, near);
    if (site->failed || site->open)
        return NULL;
    /* At a barrier, the last to arrive ends its own wait. */
    return find_last(site->signals, (ThaRange){tha_excess(wait->start, LEAD), wait->end},
                     site->kind == THA_TALLY_BARRIER ? NULL : site->thread, near);
}

typedef struct {
    const ThaSyncLog *log;
    guint *near; /* for each site: where its last search ended */
} Linking;

static void link_waits(guint thread, gpointer data)
{
    const Linking *linking = data;
    GArray *waits = linking->log->waits->pdata[thread];

    for (guint i = 0; i < waits->len; i++) {
        ThaSyncWait *wait = &g_array_index(waits, ThaSyncWait, i);

        wait->ender = find_ender(wait, &linking->near[wait->site->index]);
    }
}

const ThaSyncSignal *tha_sync_wait_find_mutex_release(const ThaSyncWait *wait)
{
    const ThaWaitSite *site = wait->site;

    if (!wait->ender || !site->mutex_releases)
        return NULL;

    /* Releases and signals mostly keep step. */
    guint near = tha_scale(site->mutex_releases->len, wait->ender - (const ThaSyncSignal *)site->signals->data,
                           site->signals->len);

    return find_last(site->mutex_releases, (ThaRange){CLAMP(wait->ender->time, wait->start, wait->end), wait->end},
                     site->thread, &near);
}

ThaSyncLog *tha_sync_log_new(const ThaTrace *trace, GCancellable *cancellable, GError **error)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));

    g_array_set_clear_func(pieces, clear_piece);
    for (guint i = 0; i < trace->n_processes; i++)
        plan_process(pieces, trace->processes[i]);

    g_autoptr(ThaSyncLog) log = read_log(trace, pieces, cancellable, error);

    if (!log || !tha_parallel_for(log->streams->items->len, sort_stream, log->streams->items, cancellable, error))
        return NULL;
    for (guint i = 0; i < log->sites->len; i++) {
        ThaWaitSite *site = log->sites->pdata[i];

        site->index = i;
        link_site(log, site);
    }

    g_autofree guint *near = g_new0(guint, log->sites->len);

    if (!tha_parallel_for(trace->n_threads, link_waits, &(Linking){log, near}, cancellable, error))
        return NULL;
    return g_steal_pointer(&log);
}

void tha_sync_log_free(ThaSyncLog *log)
{
    for (guint i = 0; i < log->streams->items->len; i++)
        g_array_unref(((Stream *)log->streams->items->pdata[i])->signals);
    tha_groups_free(log->streams);
    g_ptr_array_unref(log->waits);
    g_ptr_array_unref(log->sites);
    g_ptr_array_unref(log->storage);
    g_free(log);
}

const GArray *tha_sync_log_get_waits(const ThaSyncLog *log, const ThaThread *thread)
{
    return log->waits->pdata[thread->index];
}

guint64 tha_sync_log_get_stride(const ThaSyncLog *log)
{
    return log->stride;
}

const GPtrArray *tha_sync_log_get_sites(const ThaSyncLog *log)
{
    return log->sites;
}

const GArray *tha_sync_log_get_signals(const ThaSyncLog *log, const ThaProcess *process, ThaSyncStream stream,
                                       guint64 address)
{
    const Stream *found = tha_groups_find(log->streams, &(struct StreamKey){address, process->index, stream});

    return found ? found->signals : NULL;
}
