#include "analysis/calls/calls.h"

#include "analysis/calls/call-reader.h"
#include "trace/parallel.h"

#define BATCH_SIZE 4096

/* The readers of all threads that have something for a query. */
typedef struct {
    ThaCallFilter filter;
    GPtrArray *threads;
    ThaCallReader **readers; /* for each thread, or NULL */
    GCancellable *cancellable;
} Readers;

static void readers_clear(Readers *self)
{
    for (guint i = 0; self->readers && i < self->threads->len; i++)
        g_clear_pointer(&self->readers[i], tha_call_reader_free);
    g_clear_pointer(&self->threads, g_ptr_array_unref);
    g_free(self->filter.functions);
    g_free(self->filter.hidden);
    g_free(self->readers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Readers, readers_clear)

static void open_reader(guint index, gpointer data)
{
    Readers *self = data;

    self->readers[index] = tha_call_reader_new(self->threads->pdata[index], &self->filter, self->cancellable);
}

static gboolean readers_open(Readers *self, const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable,
                             GError **error)
{
    self->cancellable = cancellable;
    self->threads = tha_query_select_threads(query, trace, error);
    self->filter.functions = self->threads ? tha_query_select_functions(query, trace, error) : NULL;
    if (!self->filter.functions || !tha_query_get_range(query, trace, &self->filter.range, error))
        return FALSE;
    self->filter.hidden = tha_query_select_hidden(query, trace);
    self->filter.min_time = query->min_time;
    self->readers = g_new0(ThaCallReader *, self->threads->len);
    return tha_parallel_for(self->threads->len, open_reader, self, cancellable, error);
}

/* ---- In order ---- */

/* Calls in order of start: a thread's spanning calls, or those that lie within its blocks. */
typedef struct {
    const ThaCallReader *reader;
    gboolean spanning;
    guint next;           /* in the index's `by_start`, or the next block to read */
    ThaBlockCalls *block; /* NULL until the merge reaches the block's time, so that few blocks are in memory */
    ThaCall single;       /* a spanning call, or a bound on the start of those in the next block */
    const ThaCall *head;  /* what is at hand of either, up to `end`. For a bound, `end` is NULL */
    const ThaCall *end;
} Source;

struct ThaCallCursor {
    Readers readers;
    Source *sources;
    Source **heap; /* of those that have more, by their heads */
    guint heap_size;
    guint64 left; /* until the limit */
};

static gboolean advance_spanning(Source *source)
{
    const ThaCallIndex *index = source->reader->index;

    source->end = &source->single + 1;
    while (source->next < index->n_calls)
        if (tha_call_reader_get_spanning(source->reader, index->by_start[source->next++], &source->single))
            return TRUE;
    return FALSE;
}

static gboolean advance_to_block(Source *source)
{
    const ThaCallReader *reader = source->reader;

    while (source->next < reader->end_block && !tha_call_reader_wants_block(reader, source->next))
        source->next++;
    if (source->next >= reader->end_block)
        return FALSE;
    source->single = (ThaCall){.thread = reader->thread, .start = reader->blocks[source->next].time};
    source->end = NULL;
    return TRUE;
}

/* When what was at hand is used up. FALSE if the source has no more. */
static gboolean advance(Source *source)
{
    guint count = 0;

    if (source->block && (source->head = tha_block_calls_next(source->block, &count))) {
        source->end = source->head + count;
        return TRUE;
    }
    g_clear_pointer(&source->block, tha_block_calls_free);
    source->head = &source->single;
    return source->spanning ? advance_spanning(source) : advance_to_block(source);
}

/* The earlier child of a place in the heap, or 0. */
static guint find_earlier_child(const ThaCallCursor *self, guint place)
{
    guint child = 2 * place + 1;

    if (child + 1 >= self->heap_size)
        return child < self->heap_size ? child : 0;
    return child + (tha_call_compare_starts(self->heap[child + 1]->head, self->heap[child]->head) < 0);
}

/* Restores the heap where the source at `place` may be too late. */
static void sift_down(ThaCallCursor *self, guint place)
{
    Source **heap = self->heap;

    for (guint child; (child = find_earlier_child(self, place)); place = child) {
        if (tha_call_compare_starts(heap[place]->head, heap[child]->head) <= 0)
            return;
        Source *later = heap[place];
        heap[place] = heap[child];
        heap[child] = later;
    }
}

ThaCallCursor *tha_call_cursor_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable,
                                   GError **error)
{
    g_autoptr(ThaCallCursor) self = g_new0(ThaCallCursor, 1);

    if (!readers_open(&self->readers, trace, query, cancellable, error))
        return NULL;

    guint n_sources = 2 * self->readers.threads->len;
    self->sources = g_new0(Source, n_sources);
    self->heap = g_new(Source *, n_sources);
    self->heap_size = 0;
    self->left = query->limit ? query->limit : G_MAXUINT64;
    for (guint i = 0; i < n_sources; i++) {
        Source *source = &self->sources[i];

        source->reader = self->readers.readers[i / 2];
        source->spanning = i % 2 != 0;
        source->next = source->reader && !source->spanning ? source->reader->first_block : 0;
        if (source->reader && advance(source))
            self->heap[self->heap_size++] = source;
    }
    for (guint i = self->heap_size / 2; i-- > 0;)
        sift_down(self, i);
    return g_steal_pointer(&self);
}

/* Moves up to `most` calls from the earliest source: those that come before any other source's. */
static guint take_run(ThaCallCursor *self, GArray *calls, guint most)
{
    Source *source = self->heap[0];
    guint rival = find_earlier_child(self, 0), count = 1;

    while (count < most && source->head + count < source->end &&
           (!rival || tha_call_compare_starts(source->head + count, self->heap[rival]->head) <= 0))
        count++;
    g_array_append_vals(calls, source->head, count);
    source->head += count;
    return count;
}

void tha_call_cursor_read(ThaCallCursor *cursor, GArray *calls, guint count)
{
    count = MIN(count, cursor->left);
    cursor->left -= count;
    while (count > 0 && cursor->heap_size > 0) {
        Source *source = cursor->heap[0];

        if (source->end)
            count -= take_run(cursor, calls, count);
        else if (!g_cancellable_is_cancelled(cursor->readers.cancellable))
            source->block = tha_block_calls_new(source->reader, source->next++);
        else
            return;
        if ((!source->end || source->head == source->end) && !advance(source))
            cursor->heap[0] = cursor->heap[--cursor->heap_size];
        sift_down(cursor, 0);
    }
}

void tha_call_cursor_free(ThaCallCursor *cursor)
{
    for (guint i = 0; i < cursor->heap_size; i++)
        g_clear_pointer(&cursor->heap[i]->block, tha_block_calls_free);
    g_free(cursor->sources);
    g_free(cursor->heap);
    readers_clear(&cursor->readers);
    g_free(cursor);
}

gboolean tha_calls_foreach(const ThaTrace *trace, const ThaQuery *query, ThaCallFunc func, gpointer data,
                           GCancellable *cancellable, GError **error)
{
    g_autoptr(ThaCallCursor) cursor = tha_call_cursor_new(trace, query, cancellable, error);
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(ThaCall));

    if (!cursor)
        return FALSE;
    do {
        tha_call_cursor_read(cursor, g_array_set_size(calls, 0), BATCH_SIZE);
        for (guint i = 0; i < calls->len; i++)
            if (!func(&g_array_index(calls, ThaCall, i), data))
                return TRUE;
    } while (calls->len > 0);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

/* ---- In any order ---- */

#define SPANNING_CALLS G_MAXUINT

typedef struct {
    const ThaCallReader *reader;
    guint block; /* or SPANNING_CALLS */
} Task;

typedef struct {
    GArray *tasks;
    guint next_task;
    ThaCallScanFunc func;
    gpointer data;
    GCancellable *cancellable;
} Scan;

static void scan_spanning(const Scan *scan, const ThaCallReader *reader, guint worker)
{
    ThaCall call;

    for (guint32 i = 0; i < reader->index->n_calls; i++)
        if (tha_call_reader_get_spanning(reader, i, &call))
            scan->func(&call, 1, worker, scan->data);
}

static void scan_block(const Scan *scan, const Task *task, guint worker)
{
    g_autoptr(ThaBlockCalls) block = tha_block_calls_new(task->reader, task->block);
    guint count = 0;

    for (const ThaCall *calls; (calls = tha_block_calls_next(block, &count));)
        scan->func(calls, count, worker, scan->data);
}

static void run_tasks(guint worker, gpointer data)
{
    Scan *scan = data;

    for (guint index; (index = g_atomic_int_add(&scan->next_task, 1)) < scan->tasks->len &&
                      !g_cancellable_is_cancelled(scan->cancellable);) {
        const Task *task = &g_array_index(scan->tasks, Task, index);

        if (task->block == SPANNING_CALLS)
            scan_spanning(scan, task->reader, worker);
        else
            scan_block(scan, task, worker);
    }
}

static void add_tasks(GArray *tasks, const ThaCallReader *reader)
{
    Task task = {reader, SPANNING_CALLS};

    g_array_append_val(tasks, task);
    for (task.block = reader->first_block; task.block < reader->end_block; task.block++)
        if (tha_call_reader_wants_block(reader, task.block))
            g_array_append_val(tasks, task);
}

gboolean tha_calls_scan(const ThaTrace *trace, const ThaQuery *query, ThaCallScanFunc func, gpointer data,
                        GCancellable *cancellable, GError **error)
{
    g_auto(Readers) readers = {0};
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));

    if (!readers_open(&readers, trace, query, cancellable, error))
        return FALSE;
    for (guint i = 0; i < readers.threads->len; i++)
        if (readers.readers[i])
            add_tasks(tasks, readers.readers[i]);
    return tha_parallel_for(MIN(g_get_num_processors(), tasks->len), run_tasks,
                            &(Scan){tasks, 0, func, data, cancellable}, cancellable, error);
}
