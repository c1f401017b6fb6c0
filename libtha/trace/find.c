/* From the paths that a user gives to the directories of traces. */
#include "format/samples.h"
#include "trace/private.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#define TRACE_PREFIX "tha."

static gboolean holds_file(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);

    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static gboolean is_trace(const char *directory)
{
    return holds_file(directory, THA_TRACE_FILE) || holds_file(directory, THA_SAMPLES_FILE);
}

/* Adds the tha.* entries of a directory to `paths`. FALSE with errno set if it cannot be read. */
static gboolean list_children(const char *directory, GPtrArray *paths)
{
    DIR *entries = opendir(directory);

    if (!entries)
        return FALSE;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (g_str_has_prefix(entry->d_name, TRACE_PREFIX))
            g_ptr_array_add(paths, g_str_equal(directory, ".") ? g_strdup(entry->d_name)
                                                               : g_build_filename(directory, entry->d_name, NULL));
    closedir(entries);
    return TRUE;
}

char *tha_find_newest(GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    const char *newest = NULL;
    gint64 newest_time = 0;
    struct stat status;

    list_children(".", paths);
    for (guint i = 0; i < paths->len; i++) {
        if (stat(paths->pdata[i], &status) != 0 || !S_ISDIR(status.st_mode))
            continue;
        gint64 time = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
        /* File times are coarse; of two made in one instant, tha.10 is later than tha.9. */
        if (!newest || time > newest_time || (time == newest_time && strverscmp(paths->pdata[i], newest) > 0)) {
            newest = paths->pdata[i];
            newest_time = time;
        }
    }
    if (!newest)
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE,
                    "no trace here: name a tha.PID directory, or run a program built with "
                    "-finstrument-functions -ltha");
    return g_strdup(newest);
}

/* FALSE if it was seen before: through another argument, or a loop of links. */
static gboolean visit(GHashTable *seen, const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 &&
           g_hash_table_add(seen, g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino));
}

static gboolean add_traces(const char *path, GHashTable *seen, GPtrArray *traces, GError **error)
{
    g_autoptr(GPtrArray) pending = g_ptr_array_new_with_free_func(g_free);

    if (!visit(seen, path) && g_file_test(path, G_FILE_TEST_IS_DIR))
        return TRUE;
    if (!list_children(path, pending)) {
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE, "%s: %s; a trace is a tha.PID directory",
                    *path ? path : "''", g_strerror(errno));
        return FALSE;
    }
    gboolean found = is_trace(path);
    if (found)
        g_ptr_array_add(traces, g_strdup(path));
    for (guint i = 0; i < pending->len; i++) {
        const char *child = pending->pdata[i];
        gboolean child_is_trace = is_trace(child);
        found |= child_is_trace;
        if (visit(seen, child) && list_children(child, pending) && child_is_trace)
            g_ptr_array_add(traces, g_strdup(child));
    }
    if (!found)
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE,
                    "%s is not a trace: it holds neither a file named '" THA_TRACE_FILE "' nor tha.PID traces",
                    path);
    return found;
}

/* A shell completes a trace's name down to the file in it. */
static char *find_directory(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    gboolean is_file = (g_str_equal(name, THA_TRACE_FILE) || g_str_equal(name, THA_SAMPLES_FILE)) &&
                       g_file_test(path, G_FILE_TEST_IS_REGULAR);

    return is_file ? g_path_get_dirname(path) : g_strdup(path);
}

GPtrArray *tha_find_traces(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (; *paths; paths++) {
        g_autofree char *directory = find_directory(*paths);
        if (!add_traces(directory, seen, traces, error))
            return NULL;
    }
    return g_steal_pointer(&traces);
}
