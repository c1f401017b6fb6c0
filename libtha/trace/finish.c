/* The last step of loading: one time axis, and the order, numbers and names of everything. */
#include "trace/numbers.h"
#include "trace/private.h"

/* Two processes of one host whose boot times differ by less are of one boot; the wall clock was adjusted. */
#define SAME_BOOT_LIMIT (G_GINT64_CONSTANT(10) * 1000 * 1000 * 1000)

/* Sets each process's start to its wall-clock time. Within a boot the monotonic clock decides. */
static void place_processes(ThaLoader *loader)
{
    g_autoptr(GHashTable) boots = g_hash_table_new(g_str_hash, g_str_equal); /* host -> first process */
    guint64 origin = G_MAXUINT64;

    for (guint i = 0; i < loader->processes->len; i++) {
        ThaProcessPrivate *self = loader->processes->pdata[i];
        const ThaProcessPrivate *first = g_hash_table_lookup(boots, self->process.host);

        self->process.start = self->header.start_realtime;
        if (first) {
            guint64 start = first->process.start + (self->header.start_monotonic - first->header.start_monotonic);
            gint64 drift = (gint64)(start - self->process.start);
            if (drift > -SAME_BOOT_LIMIT && drift < SAME_BOOT_LIMIT)
                self->process.start = start;
        } else {
            g_hash_table_insert(boots, (char *)self->process.host, self);
        }
        origin = MIN(origin, self->process.start);
    }
    loader->trace.start_realtime = origin;
    for (guint i = 0; i < loader->processes->len; i++) {
        ThaProcess *process = loader->processes->pdata[i];
        process->start = MIN(process->start - origin, THA_MAX_TIME);
    }
}

static guint64 place_in_life(const ThaThread *thread, guint64 time)
{
    return CLAMP(time + thread->process->start, thread->start, thread->end);
}

static void shift_thread(ThaThreadPrivate *self)
{
    ThaThread *thread = &self->thread;

    thread->start += thread->process->start;
    thread->clocked += thread->process->start;
    thread->end += thread->process->start;
    for (gsize i = 0; i < thread->n_samples; i++)
        thread->samples[i].time = place_in_life(thread, thread->samples[i].time);
    for (guint i = 0; i < thread->state.n_frames; i++)
        if (thread->state.frames[i].flags)
            thread->state.frames[i].start = place_in_life(thread, thread->state.frames[i].start);
    for (guint i = 0; i < thread->state.n_held; i++)
        if (thread->state.held[i].since)
            thread->state.held[i].since = place_in_life(thread, thread->state.held[i].since);
    /* The first block's time may lie before the thread's start. Going backwards, a time that damage made too
     * late spoils only its own block. */
    guint64 limit = thread->end;
    for (guint i = self->n_event_blocks; i-- > 0;)
        limit = self->event_blocks[i].time = MIN(self->event_blocks[i].time + thread->process->start, limit);
}

static gboolean is_main(const ThaThreadPrivate *self)
{
    return self->thread.recorded ? self->id == 0 : self->thread.tid == self->thread.process->pid;
}

static gint compare_threads(gconstpointer first, gconstpointer second)
{
    const ThaThreadPrivate *a = *(ThaThreadPrivate *const *)first, *b = *(ThaThreadPrivate *const *)second;
    gint order = THA_COMPARE(b->thread.recorded, a->thread.recorded);

    if (!order)
        order = THA_COMPARE(is_main(b), is_main(a));
    if (!order)
        order = THA_COMPARE(a->id, b->id);
    if (!order)
        order = THA_COMPARE(a->thread.start, b->thread.start);
    return order ? order : THA_COMPARE(a->thread.tid, b->thread.tid);
}

/* Every std::thread starts in the same routine of the library; what it runs says more. */
static char *describe_routine(const ThaThread *thread)
{
    const ThaFunction *routine = thread->routine;

    if (!routine)
        return g_strdup(thread->label);
    gboolean is_std_thread = tha_name_is_cxx_library(routine->name) ||
                             g_str_equal(routine->name, "execute_native_thread_routine") ||
                             (routine->module && g_str_has_prefix(routine->module->name, "libstdc++"));
    if (routine->symbol && !is_std_thread)
        return g_strdup(routine->name);

    for (guint i = 1; i < thread->n_contexts; i++) {
        const ThaFunction *function = tha_thread_get_function(thread, i);
        const char *call = g_strrstr(function->name, "::operator()");
        if (function->symbol && !tha_name_is_cxx_library(function->name) &&
            (thread->contexts[i].counted || (is_std_thread && tha_symbol_is_cxx(function->symbol))))
            return call ? g_strndup(function->name, call - function->name) : g_strdup(function->name);
    }
    return g_strdup(is_std_thread ? "std::thread" : routine->name);
}

static void name_threads(ThaProcessPrivate *self)
{
    ThaProcess *process = &self->process;

    g_ptr_array_sort(self->threads, compare_threads);
    process->threads = (ThaThread **)self->threads->pdata;
    process->n_threads = self->threads->len;
    for (guint i = 0; i < process->n_threads; i++) {
        ThaThread *thread = process->threads[i];
        guint label = i + !is_main(self->threads->pdata[0]);

        thread->number = i;
        thread->label = label ? g_strdup_printf("%u", label) : g_strdup(process->name);
        if (!thread->name)
            thread->name = describe_routine(thread);
    }
}

static void finish_process(ThaProcessPrivate *self)
{
    ThaProcess *process = &self->process;
    gboolean sampled = FALSE;

    for (guint i = 0; i < self->threads->len; i++) {
        const ThaThread *thread = self->threads->pdata[i];
        tha_thread_finish_samples(self->threads->pdata[i]);
        process->end = MAX(process->end, MAX(thread->clocked, thread->end));
        sampled |= thread->n_samples > 0;
    }
    for (guint i = 0; i < self->threads->len; i++)
        tha_thread_close_life(self->threads->pdata[i]);
    process->end += process->start;
    for (guint i = 0; i < self->threads->len; i++) {
        ThaThread *thread = self->threads->pdata[i];
        shift_thread(self->threads->pdata[i]);
        process->end = MAX(process->end, thread->end);
        thread->contexts[0].counted =
            self->instrumented || (self->path && !sampled && !(process->flags & THA_PROCESS_UNWOUND));
    }
    name_threads(self);
}

static gint compare_processes(gconstpointer first, gconstpointer second)
{
    const ThaProcess *a = *(ThaProcess *const *)first, *b = *(ThaProcess *const *)second;
    gint order = THA_COMPARE(a->rank, b->rank);

    if (!order)
        order = THA_COMPARE(a->start, b->start);
    if (!order)
        order = THA_COMPARE(a->pid, b->pid);
    return order ? order : strcmp(a->directory, b->directory);
}

static gint compare_functions(gconstpointer first, gconstpointer second)
{
    const ThaFunction *a = *(ThaFunction *const *)first, *b = *(ThaFunction *const *)second;
    gint order = strcmp(a->name, b->name);

    if (!order)
        order = g_strcmp0(a->module ? a->module->path : NULL, b->module ? b->module->path : NULL);
    return order ? order : THA_COMPARE(a->address, b->address);
}

static void add_to_trace(ThaLoader *loader, ThaProcess *process)
{
    ThaTrace *trace = &loader->trace;

    trace->duration = MAX(trace->duration, process->end);
    trace->running |= process->fate == THA_FATE_RUNNING;
    trace->flags |= process->flags;
    for (guint i = 0; i < process->n_threads; i++) {
        ThaThread *thread = process->threads[i];
        thread->index = loader->threads->len;
        trace->instrumented |= thread->instrumented;
        trace->sampled |= thread->n_samples > 0;
        g_ptr_array_add(loader->threads, thread);
    }
}

static void place_idle_samples(ThaLoader *loader)
{
    ThaTrace *trace = &loader->trace;
    ThaSample *samples = (ThaSample *)loader->idle_samples->data;

    trace->idle_samples = samples;
    trace->n_idle_samples = loader->idle_samples->len;
    for (gsize i = 0; i < trace->n_idle_samples; i++) {
        samples[i].time = MIN(tha_excess(samples[i].time, trace->start_realtime), THA_MAX_TIME);
        trace->duration = MAX(trace->duration, samples[i].time);
    }
}

void tha_loader_finish(ThaLoader *loader)
{
    ThaTrace *trace = &loader->trace;

    tha_loader_demangle(loader);
    place_processes(loader);
    g_ptr_array_sort(loader->processes, compare_processes);
    trace->processes = (ThaProcess **)loader->processes->pdata;
    trace->n_processes = loader->processes->len;
    trace->name = trace->processes[0]->name;
    for (guint i = 0; i < trace->n_processes; i++) {
        trace->processes[i]->index = i;
        finish_process(loader->processes->pdata[i]);
        add_to_trace(loader, trace->processes[i]);
    }
    trace->threads = (ThaThread **)loader->threads->pdata;
    trace->n_threads = loader->threads->len;
    place_idle_samples(loader);

    g_ptr_array_sort(loader->functions, compare_functions);
    trace->functions = (ThaFunction **)loader->functions->pdata;
    trace->n_functions = loader->functions->len;
    for (guint i = 0; i < trace->n_functions; i++)
        trace->functions[i]->index = i;
}
