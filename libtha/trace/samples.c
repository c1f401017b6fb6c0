/* What a source of samples adds to the processes and threads of a trace. */
#include "trace/numbers.h"
#include "trace/private.h"

static guint64 to_process_time(const ThaProcess *process, guint64 monotonic)
{
    return MIN(tha_excess(monotonic, ((const ThaProcessPrivate *)process)->header.start_monotonic), THA_MAX_TIME);
}

static GHashTable *list_table_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static void list_table_add(GHashTable *table, guint32 key, gpointer item)
{
    if (!g_hash_table_contains(table, GUINT_TO_POINTER(key)))
        g_hash_table_insert(table, GUINT_TO_POINTER(key), g_ptr_array_new());
    g_ptr_array_add(g_hash_table_lookup(table, GUINT_TO_POINTER(key)), item);
}

/* Whether `start` fits `time` better than `best`: the last start by then, else the first after. */
static gboolean fits_better(guint64 start, guint64 best, guint64 time)
{
    return start <= time ? best > time || start >= best : start < best;
}

ThaProcess *tha_loader_find_process(ThaLoader *loader, const char *directory, guint32 pid, guint64 time)
{
    ThaProcessPrivate *best = NULL;

    if (!loader->processes_by_pid) {
        loader->processes_by_pid = list_table_new();
        for (guint i = 0; i < loader->processes->len; i++) {
            ThaProcessPrivate *process = loader->processes->pdata[i];
            if (process->path)
                list_table_add(loader->processes_by_pid, process->process.pid, process);
        }
    }
    const GPtrArray *candidates = g_hash_table_lookup(loader->processes_by_pid, GUINT_TO_POINTER(pid));
    for (guint i = 0; candidates && i < candidates->len; i++) {
        ThaProcessPrivate *process = candidates->pdata[i];
        if (g_str_has_prefix(process->process.directory, directory) &&
            (!best || fits_better(process->header.start_monotonic, best->header.start_monotonic, time)))
            best = process;
    }
    return (ThaProcess *)best;
}

ThaProcess *tha_loader_add_process(ThaLoader *loader, const char *directory, const struct tha_file_header *header)
{
    ThaProcessPrivate *process = tha_process_new(loader, directory, header);

    g_ptr_array_add(loader->processes, process);
    return &process->process;
}

ThaThread *tha_loader_find_thread(ThaProcess *process, guint32 tid, guint64 time)
{
    ThaProcessPrivate *self = (ThaProcessPrivate *)process;
    ThaThread *best = NULL;

    if (!self->threads_by_tid) {
        self->threads_by_tid = list_table_new();
        for (guint i = 0; i < self->threads->len; i++) {
            ThaThread *thread = self->threads->pdata[i];
            if (thread->recorded)
                list_table_add(self->threads_by_tid, thread->tid, thread);
        }
    }
    const GPtrArray *candidates = g_hash_table_lookup(self->threads_by_tid, GUINT_TO_POINTER(tid));
    for (guint i = 0; candidates && i < candidates->len; i++) {
        ThaThread *thread = candidates->pdata[i];
        if (!best || fits_better(thread->start, best->start, to_process_time(process, time)))
            best = thread;
    }
    return best;
}

ThaThread *tha_loader_add_thread(ThaProcess *process, guint32 tid, const char *name, guint64 start, guint64 end)
{
    ThaThread *thread = &tha_thread_new((ThaProcessPrivate *)process)->thread;

    thread->tid = tid;
    thread->name = name && *name ? g_strdup(name) : NULL;
    thread->start = to_process_time(process, start);
    thread->end = MAX(thread->start, to_process_time(process, end));
    thread->ended = TRUE;
    return thread;
}

/* While samples are added, the thread's contexts live in an array that can grow. */
static void begin_samples(ThaThreadPrivate *self)
{
    ThaThread *thread = &self->thread;

    self->samples = g_array_sized_new(FALSE, FALSE, sizeof(ThaSample), 1);
    self->sampled_contexts = g_array_new(FALSE, FALSE, sizeof(ThaContext));
    g_array_append_vals(self->sampled_contexts, thread->contexts, thread->n_contexts);
    self->children = tha_pair_table_new();
    for (const ThaNode *node = thread->nodes; node < thread->nodes + thread->n_nodes; node++)
        if (node->callee)
            tha_index_table_intern(self->children,
                                   tha_pair(node->caller, tha_thread_get_function(thread, node->callee)->index),
                                   node->callee);
}

guint32 tha_loader_enter(ThaThread *thread, guint32 context, const ThaFunction *function)
{
    ThaThreadPrivate *self = (ThaThreadPrivate *)thread;

    if (!self->samples)
        begin_samples(self);
    GArray *contexts = self->sampled_contexts;
    guint32 child = tha_index_table_intern(self->children, tha_pair(context, function->index),
                                           thread->instrumented ? context : contexts->len);
    if (child == contexts->len) {
        ThaContext added = {function, context, g_array_index(contexts, ThaContext, context).depth + 1, FALSE};
        g_array_append_val(contexts, added);
    }
    return child;
}

void tha_loader_add_sample(ThaThread *thread, const ThaSample *sample)
{
    ThaThreadPrivate *self = (ThaThreadPrivate *)thread;
    ThaSample added = *sample;

    added.time = to_process_time(thread->process, sample->time);
    /* The loader ran before libtha could tell the sampler. */
    if (!added.time && (((ThaProcessPrivate *)thread->process)->header.flags & THA_PROCESS_STARTED_PAUSED))
        return;
    if (!self->samples)
        begin_samples(self);
    g_array_append_val(self->samples, added);
}

static gint compare_samples(gconstpointer a, gconstpointer b)
{
    return THA_COMPARE(((const ThaSample *)a)->time, ((const ThaSample *)b)->time);
}

void tha_thread_finish_samples(ThaThreadPrivate *thread)
{
    if (!thread->samples)
        return;
    g_array_sort(thread->samples, compare_samples);
    g_free(thread->thread.samples);
    g_free(thread->thread.contexts);
    thread->thread.n_samples = thread->samples->len;
    thread->thread.samples = (ThaSample *)g_array_free(g_steal_pointer(&thread->samples), FALSE);
    thread->thread.n_contexts = thread->sampled_contexts->len;
    thread->thread.contexts = (ThaContext *)g_array_free(g_steal_pointer(&thread->sampled_contexts), FALSE);
    g_clear_pointer(&thread->children, g_hash_table_unref);
}
