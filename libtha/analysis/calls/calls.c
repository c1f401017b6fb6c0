#include "analysis/calls/calls.h"

#include "analysis/calls/call-reader.h"
#include "trace/numbers.h"
#include "trace/parallel.h"

#define BATCH_SIZE 256
#define CALLS_BETWEEN_CHECKS 4096

/* The readers of all threads that have something for a query. */
typedef struct {
    ThaCallFilter filter;
    GPtrArray *threads;
    ThaCallReader *readers;
    gboolean *ready; /* for each reader */
    GCancellable *cancellable;
} Readers;

static void readers_clear(Readers *self)
{
    for (guint i = 0; self->ready && i < self->threads->len; i++)
        if (self->ready[i])
            tha_call_reader_clear(&self->readers[i]);
    g_clear_pointer(&self->threads, g_ptr_array_unref);
    g_free(self->filter.functions);
    g_free(self->filter.hidden);
    g_free(self->readers);
    g_free(self->ready);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Readers, readers_clear)

static void open_reader(guint index, gpointer data)
{
    Readers *self = data;

    self->ready[index] =
        tha_call_reader_init(&self->readers[index], self->threads->pdata[index], &self->filter, self->cancellable);
}

static gboolean readers_open(Readers *self, const ThaTrace *trace, const ThaQuery *query, GError **error)
{
    self->threads = tha_query_select_threads(query, trace, error);
    self->filter.functions = self->threads ? tha_query_select_functions(query, trace, error) : NULL;
    if (!self->filter.functions || !tha_query_get_range(query, trace, &self->filter.range, error))
        return FALSE;
    self->filter.hidden = tha_query_select_hidden(query, trace);
    self->filter.min_time = query->min_time;
    self->readers = g_new(ThaCallReader, self->threads->len);
    self->ready = g_new0(gboolean, self->threads->len);
    return tha_parallel_for(self->threads->len, open_reader, self, self->cancellable, error);
}

/* ---- In order ---- */

/* Calls in order of start: a thread's spanning calls, or those that lie within its blocks. */
typedef struct {
    const ThaCallReader *reader;
    gboolean spanning;
    guint next; /* in the index's `by_start`, or the next block to read */
    GArray *block_calls;
    guint next_in_block;
    ThaCall head;      /* the first call, or only a bound on its start while no block is read */
    gboolean is_bound; /* so that a thread's block is in memory only while the merge is at its time */
} Source;

static gint compare_calls(gconstpointer first, gconstpointer second)
{
    const ThaCall *a = first, *b = second;

    if (a->start != b->start)
        return THA_COMPARE(a->start, b->start);
    if (a->thread != b->thread)
        return THA_COMPARE(a->thread->index, b->thread->index);
    return THA_COMPARE(a->depth, b->depth);
}

static gboolean append_call(const ThaCall *call, gpointer calls)
{
    g_array_append_vals(calls, call, 1);
    return TRUE;
}

static gboolean advance_spanning(Source *source)
{
    const ThaCallIndex *index = source->reader->index;

    while (source->next < index->n_calls)
        if (tha_call_reader_get_spanning(source->reader, index->by_start[source->next++], &source->head))
            return TRUE;
    return FALSE;
}

static gboolean advance_in_blocks(Source *source)
{
    const ThaCallReader *reader = source->reader;

    if (source->is_bound) {
        source->block_calls = g_array_new(FALSE, FALSE, sizeof(ThaCall));
        source->next_in_block = 0;
        tha_call_reader_read_block(reader, source->next++, append_call, source->block_calls);
        g_array_sort(source->block_calls, compare_calls);
    }
    source->is_bound = !source->block_calls || source->next_in_block == source->block_calls->len;
    if (!source->is_bound) {
        source->head = g_array_index(source->block_calls, ThaCall, source->next_in_block++);
        return TRUE;
    }
    g_clear_pointer(&source->block_calls, g_array_unref);
    while (source->next < reader->end_block && !tha_call_reader_wants_block(reader, source->next))
        source->next++;
    if (source->next >= reader->end_block)
        return FALSE;
    source->head = (ThaCall){.thread = reader->thread, .start = reader->blocks[source->next].time};
    return TRUE;
}

static gboolean advance(Source *source)
{
    return source->spanning ? advance_spanning(source) : advance_in_blocks(source);
}

/* Restores a binary heap whose item at `place` may be too late. */
static void sift_down(Source **heap, guint size, guint place)
{
    for (guint child; (child = 2 * place + 1) < size; place = child) {
        child += child + 1 < size && compare_calls(&heap[child + 1]->head, &heap[child]->head) < 0;
        if (compare_calls(&heap[place]->head, &heap[child]->head) <= 0)
            return;
        Source *later = heap[place];
        heap[place] = heap[child];
        heap[child] = later;
    }
}

static void merge(Source **heap, guint size, guint64 limit, ThaCallFunc func, gpointer data,
                  GCancellable *cancellable)
{
    for (guint i = size / 2; i-- > 0;)
        sift_down(heap, size, i);
    for (guint64 given = 0; size && given < limit;) {
        if ((heap[0]->is_bound || given % CALLS_BETWEEN_CHECKS == 0) && g_cancellable_is_cancelled(cancellable))
            return;
        if (!heap[0]->is_bound && !func(&heap[0]->head, data))
            return;
        given += !heap[0]->is_bound;
        if (!advance(heap[0]))
            heap[0] = heap[--size];
        sift_down(heap, size, 0);
    }
}

gboolean tha_calls_foreach(const ThaTrace *trace, const ThaQuery *query, ThaCallFunc func, gpointer data,
                           GCancellable *cancellable, GError **error)
{
    g_auto(Readers) readers = {.cancellable = cancellable};

    if (!readers_open(&readers, trace, query, error))
        return FALSE;

    guint n_sources = 2 * readers.threads->len, size = 0;
    g_autofree Source *sources = g_new0(Source, n_sources);
    g_autofree Source **heap = g_new(Source *, n_sources);
    for (guint i = 0; i < n_sources; i++) {
        const ThaCallReader *reader = &readers.readers[i / 2];
        sources[i] = (Source){.reader = reader, .spanning = i % 2 != 0, .next = i % 2 ? 0 : reader->first_block};
        if (readers.ready[i / 2] && advance(&sources[i]))
            heap[size++] = &sources[i];
    }
    merge(heap, size, query->limit ? query->limit : G_MAXUINT64, func, data, cancellable);
    for (guint i = 0; i < n_sources; i++)
        g_clear_pointer(&sources[i].block_calls, g_array_unref);
    return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

GArray *tha_calls_list(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable, GError **error)
{
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(ThaCall));

    return tha_calls_foreach(trace, query, append_call, calls, cancellable, error) ? g_steal_pointer(&calls) : NULL;
}

/* ---- In any order ---- */

#define SPANNING_CALLS G_MAXUINT

typedef struct {
    const ThaCallReader *reader;
    guint block; /* or SPANNING_CALLS */
} Task;

typedef struct {
    GArray *tasks;
    GAsyncQueue *idle_workers; /* 1 + their numbers */
    ThaCallScanFunc func;
    gpointer data;
} Scan;

typedef struct {
    const Scan *scan;
    guint worker;
    guint count;
    ThaCall calls[BATCH_SIZE];
} Batch;

static void flush_batch(Batch *batch)
{
    if (batch->count)
        batch->scan->func(batch->calls, batch->count, batch->worker, batch->scan->data);
    batch->count = 0;
}

static gboolean add_to_batch(const ThaCall *call, gpointer data)
{
    Batch *batch = data;

    batch->calls[batch->count++] = *call;
    if (batch->count == BATCH_SIZE)
        flush_batch(batch);
    return TRUE;
}

static void run_task(guint index, gpointer data)
{
    const Scan *scan = data;
    const Task *task = &g_array_index(scan->tasks, Task, index);
    Batch batch;
    ThaCall call;

    batch.scan = scan;
    batch.worker = GPOINTER_TO_UINT(g_async_queue_pop(scan->idle_workers)) - 1;
    batch.count = 0;
    if (task->block != SPANNING_CALLS)
        tha_call_reader_read_block(task->reader, task->block, add_to_batch, &batch);
    for (guint32 i = 0; task->block == SPANNING_CALLS && i < task->reader->index->n_calls; i++)
        if (tha_call_reader_get_spanning(task->reader, i, &call))
            add_to_batch(&call, &batch);
    flush_batch(&batch);
    g_async_queue_push(scan->idle_workers, GUINT_TO_POINTER(batch.worker + 1));
}

gboolean tha_calls_scan(const ThaTrace *trace, const ThaQuery *query, ThaCallScanFunc func, gpointer data,
                        GCancellable *cancellable, GError **error)
{
    g_auto(Readers) readers = {.cancellable = cancellable};

    if (!readers_open(&readers, trace, query, error))
        return FALSE;

    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    g_autoptr(GAsyncQueue) idle_workers = g_async_queue_new();
    for (guint i = 0; i < readers.threads->len; i++) {
        Task task = {&readers.readers[i], SPANNING_CALLS};
        if (!readers.ready[i])
            continue;
        g_array_append_val(tasks, task);
        for (task.block = task.reader->first_block; task.block < task.reader->end_block; task.block++)
            if (tha_call_reader_wants_block(task.reader, task.block))
                g_array_append_val(tasks, task);
    }
    for (guint worker = g_get_num_processors(); worker > 0; worker--)
        g_async_queue_push(idle_workers, GUINT_TO_POINTER(worker));
    return tha_parallel_for(tasks->len, run_task, &(Scan){tasks, idle_workers, func, data}, cancellable, error);
}
