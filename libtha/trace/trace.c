/* The steps of loading, and a trace's life. */
#include "trace/parallel.h"
#include "trace/private.h"
#include "trace/sample-file.h"

#include <errno.h>

/* An open file can still be read after its trace is moved or deleted. */
#define MAX_OPEN_FILES 64
#define MAX_FAILURE_NOTES 5
#define MAX_LOADS 3

G_DEFINE_QUARK(tha_error, tha_error)

typedef struct {
    ThaLoader *loader;
    GPtrArray *directories;
    ThaProcessPrivate **processes; /* for each directory, or NULL */
    GError **failures;             /* likewise */
    GMutex progress_mutex;
    guint steps_done;
} Loading;

static ThaFunction *add_special_function(ThaLoader *loader, ThaFunctionKind kind, const char *name)
{
    return tha_loader_add_function(loader, &(ThaFunction){.kind = kind}, g_strdup(name));
}

static ThaLoader *loader_new(const ThaLoadOptions *options)
{
    ThaLoader *loader = g_atomic_rc_box_new0(ThaLoader);

    if (options) {
        loader->options = *options;
        loader->options.executable = g_strdup(options->executable);
        loader->options.source_maps = (const char *const *)g_strdupv((char **)options->source_maps);
    }
    g_mutex_init(&loader->mutex);
    loader->processes = g_ptr_array_new_with_free_func((GDestroyNotify)tha_process_free);
    loader->threads = g_ptr_array_new();
    loader->functions = g_ptr_array_new_with_free_func((GDestroyNotify)tha_function_free);
    loader->notes = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    loader->idle_samples = g_array_new(FALSE, FALSE, sizeof(ThaSample));
    loader->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)tha_module_free);
    loader->named_functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    loader->trace.root = add_special_function(loader, THA_FUNCTION_THREAD, "[thread]");
    loader->trace.tracer = add_special_function(loader, THA_FUNCTION_TRACER, "[tracer]");
    loader->merged = add_special_function(loader, THA_FUNCTION_MERGED, "[merged]");
    return loader;
}

static void loader_clear(gpointer data)
{
    ThaLoader *loader = data;

    g_clear_pointer(&loader->processes_by_pid, g_hash_table_unref);
    g_ptr_array_unref(loader->processes);
    g_ptr_array_unref(loader->threads);
    g_ptr_array_unref(loader->functions);
    g_ptr_array_unref(loader->notes);
    g_strfreev(loader->trace.paths);
    g_array_unref(loader->idle_samples);
    g_hash_table_unref(loader->modules);
    g_hash_table_unref(loader->named_functions);
    g_free((char *)loader->options.executable);
    g_strfreev((char **)loader->options.source_maps);
    g_mutex_clear(&loader->mutex);
}

ThaTrace *tha_trace_ref(const ThaTrace *trace)
{
    return g_atomic_rc_box_acquire((ThaTrace *)trace);
}

void tha_trace_unref(ThaTrace *trace)
{
    g_atomic_rc_box_release_full(trace, loader_clear);
}

/* Each directory takes two steps. */
static void end_step(Loading *loading, guint index)
{
    const ThaLoadOptions *options = &loading->loader->options;

    if (loading->processes[index] && index >= MAX_OPEN_FILES)
        tha_process_close_file(loading->processes[index]);
    g_mutex_lock(&loading->progress_mutex);
    loading->steps_done++;
    if (options->progress)
        options->progress(loading->steps_done / (2.0 * loading->directories->len), options->progress_data);
    g_mutex_unlock(&loading->progress_mutex);
}

static void open_process(guint index, gpointer data)
{
    Loading *loading = data;

    loading->processes[index] =
        tha_process_open(loading->loader, loading->directories->pdata[index], &loading->failures[index]);
    end_step(loading, index);
}

static void read_process(guint index, gpointer data)
{
    Loading *loading = data;

    if (loading->processes[index])
        tha_process_read_records(loading->loader, loading->processes[index]);
    end_step(loading, index);
}

static void read_samples(Loading *loading, guint index, GCancellable *cancellable)
{
    const char *directory = loading->directories->pdata[index];
    g_autofree char *path = g_build_filename(directory, THA_SAMPLES_FILE, NULL);

    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        tha_sample_source_read(loading->loader, directory, cancellable,
                               loading->failures[index] ? NULL : &loading->failures[index]);
}

/* Directories that cannot be read are notes, as long as another can. */
static gboolean report_failures(Loading *loading, GError **error)
{
    ThaLoader *loader = loading->loader;
    gboolean has_threads = FALSE;
    guint count = 0;

    for (guint i = 0; i < loader->processes->len; i++)
        has_threads |= ((const ThaProcessPrivate *)loader->processes->pdata[i])->threads->len > 0;
    for (guint i = 0; i < loading->directories->len; i++) {
        const GError *failure = loading->failures[i];
        if (failure && !has_threads) {
            g_set_error_literal(error, THA_ERROR, THA_ERROR_NO_TRACE, failure->message);
            return FALSE;
        }
        if (failure && ++count <= MAX_FAILURE_NOTES)
            tha_loader_note(loader, "left out: %s", failure->message);
    }
    if (count > MAX_FAILURE_NOTES)
        tha_loader_note(loader, "left out: %u more traces that cannot be read", count - MAX_FAILURE_NOTES);
    if (!has_threads)
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE, "%s holds no threads: it is empty, cut short or damaged",
                    (const char *)loading->directories->pdata[0]);
    return has_threads;
}

/* All modules are known before any name is looked up, as only some processes may have saved their symbols. */
static gboolean read_directories(Loading *loading, GCancellable *cancellable, GError **error)
{
    guint count = loading->directories->len;
    gboolean done = tha_parallel_for(count, open_process, loading, cancellable, error) &&
                    tha_parallel_for(count, read_process, loading, cancellable, error);

    for (guint i = 0; i < count; i++)
        if (loading->processes[i])
            g_ptr_array_add(loading->loader->processes, loading->processes[i]);
    for (guint i = 0; done && i < count; i++)
        read_samples(loading, i, cancellable);
    return done && !g_cancellable_set_error_if_cancelled(cancellable, error) && report_failures(loading, error);
}

static ThaTrace *load(const char *const *paths, const ThaLoadOptions *options, GCancellable *cancellable,
                      GError **error)
{
    ThaLoader *loader = loader_new(options);
    g_autoptr(ThaTrace) trace = &loader->trace;

    if (loader->options.executable && !tha_build_read(&loader->executable, loader->options.executable)) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "-exec %s: %s; it takes the program that was traced",
                    loader->options.executable, g_strerror(errno));
        return NULL;
    }
    gboolean named = paths && *paths;
    g_autofree char *newest = named ? NULL : tha_find_newest(error);
    if (!named && !newest)
        return NULL;
    trace->paths = g_strdupv(named ? (char **)paths : (char *[]){newest, NULL});
    g_autoptr(GPtrArray) directories = tha_find_traces((const char *const *)trace->paths, error);
    if (!directories)
        return NULL;

    g_autofree ThaProcessPrivate **processes = g_new0(ThaProcessPrivate *, directories->len);
    g_autofree GError **failures = g_new0(GError *, directories->len);
    Loading loading = {.loader = loader, .directories = directories, .processes = processes, .failures = failures};
    g_mutex_init(&loading.progress_mutex);
    gboolean done = read_directories(&loading, cancellable, error);
    g_mutex_clear(&loading.progress_mutex);
    for (guint i = 0; i < directories->len; i++)
        g_clear_error(&failures[i]);
    if (!done)
        return NULL;
    tha_loader_finish(loader);
    tha_loader_add_notes(loader);
    return g_steal_pointer(&trace);
}

static gboolean was_outrun(const ThaTrace *trace)
{
    for (guint i = 0; i < trace->n_processes; i++)
        if (trace->processes[i]->fate == THA_FATE_RUNNING &&
            ((const ThaProcessPrivate *)trace->processes[i])->outrun)
            return TRUE;
    return FALSE;
}

/* A running program cannot be held still, but it seldom stays ahead of the reader for long. */
ThaTrace *tha_trace_load(const char *const *paths, const ThaLoadOptions *options, GCancellable *cancellable,
                         GError **error)
{
    for (guint loads = 1;; loads++) {
        ThaTrace *trace = load(paths, options, cancellable, error);

        if (!trace || loads == MAX_LOADS || !was_outrun(trace))
            return trace;
        tha_trace_unref(trace);
    }
}
