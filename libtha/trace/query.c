#include "trace/query.h"

#include <fnmatch.h>

#define MAX_CHOICES 12

ThaQuery *tha_query_copy(const ThaQuery *query)
{
    ThaQuery *copy = g_memdup2(query, sizeof *query);

    copy->processes = g_strdupv(query->processes);
    copy->threads = g_strdupv(query->threads);
    copy->hide = g_strdupv(query->hide);
    copy->function = g_strdup(query->function);
    copy->metrics = g_strdupv(query->metrics);
    copy->columns = g_strdupv(query->columns);
    copy->sort = g_strdup(query->sort);
    return copy;
}

void tha_query_clear(ThaQuery *query)
{
    g_strfreev(query->processes);
    g_strfreev(query->threads);
    g_strfreev(query->hide);
    g_free(query->function);
    g_strfreev(query->metrics);
    g_strfreev(query->columns);
    g_free(query->sort);
    *query = (ThaQuery){0};
}

void tha_query_free(ThaQuery *query)
{
    tha_query_clear(query);
    g_free(query);
}

static void set_list(GStrv *list, const guint *index)
{
    g_clear_pointer(list, g_strfreev);
    if (index) {
        *list = g_new0(char *, 2);
        (*list)[0] = g_strdup_printf("#%u", *index);
    }
}

void tha_query_set_process(ThaQuery *query, const ThaProcess *process)
{
    set_list(&query->processes, process ? &process->index : NULL);
}

void tha_query_set_thread(ThaQuery *query, const ThaThread *thread)
{
    set_list(&query->threads, thread ? &thread->index : NULL);
}

void tha_query_set_function(ThaQuery *query, const ThaFunction *function)
{
    g_free(query->function);
    query->function = function ? g_strdup_printf("#%u", function->index) : NULL;
}

/* The number after `prefix`, if the text is just those two; else -1. */
static gint64 parse_number(const char *text, const char *prefix)
{
    guint64 number;

    if (g_str_has_prefix(text, prefix) &&
        g_ascii_string_to_unsigned(text + strlen(prefix), 10, 0, G_MAXUINT32, &number, NULL))
        return (gint64)number;
    return -1;
}

/* Brackets are literal first: [tracer] and operator[] are names. */
static gboolean matches(const char *pattern, const char *name)
{
    return g_str_equal(pattern, name) || (strpbrk(pattern, "*?") && fnmatch(pattern, name, FNM_NOESCAPE) == 0);
}

/* Takes the choices over; `total` is how many there are in all. */
static void fail_with_choices(GError **error, const char *what, const char *name, const char *intro,
                              GPtrArray *choices, guint total)
{
    guint shown = choices->len;

    g_ptr_array_add(choices, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)choices->pdata);
    g_autofree char *rest = total > shown ? g_strdup_printf(" and %u more", total - shown) : g_strdup("");
    g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "no %s '%s'; %s %s%s", what, name, intro, list, rest);
    g_ptr_array_unref(choices);
}

static gboolean mark_processes(const char *name, const ThaTrace *trace, guint8 *marks, GError **error)
{
    gint64 index = parse_number(name, "#"), pid = parse_number(name, ""), rank = parse_number(name, "rank:");
    gboolean found = FALSE;

    for (guint i = 0; i < trace->n_processes; i++) {
        const ThaProcess *process = trace->processes[i];
        if (index == i || pid == process->pid || (rank >= 0 && rank == process->rank) ||
            matches(name, process->name))
            marks[i] = found = TRUE;
    }
    if (found)
        return TRUE;

    GPtrArray *choices = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < MIN(trace->n_processes, MAX_CHOICES); i++) {
        const ThaProcess *process = trace->processes[i];
        g_ptr_array_add(choices, process->rank >= 0 ? g_strdup_printf("rank:%d", process->rank)
                                                    : g_strdup_printf("%u (%s)", process->pid, process->name));
    }
    fail_with_choices(error, "process", name, "the processes are", choices, trace->n_processes);
    return FALSE;
}

/* A label wins over a name and a tid: in a container, thread 7 and tid 7 are both there. */
static gboolean match_threads(const char *name, const GPtrArray *threads, guint8 *marks)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", 2);
    gint64 pid = parts[0] && parts[1] ? parse_number(parts[0], "") : -1;
    const char *label = pid >= 0 ? parts[1] : name;
    gint64 tid = parse_number(label, ""), index = parse_number(name, "#");
    gboolean found = FALSE;

    for (guint by_label = 2; !found && by_label-- > 0;) {
        for (guint i = 0; i < threads->len; i++) {
            const ThaThread *thread = threads->pdata[i];
            if (pid >= 0 && pid != thread->process->pid)
                continue;
            const char *wanted = g_str_equal(label, "main") ? thread->process->name : label;
            if (by_label ? index == thread->index || g_str_equal(wanted, thread->label)
                         : tid == thread->tid || matches(label, thread->name))
                marks[thread->index] = found = TRUE;
        }
    }
    return found;
}

static void fail_with_threads(GError **error, const char *name, const GPtrArray *threads)
{
    GPtrArray *choices = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < MIN(threads->len, MAX_CHOICES); i++) {
        const ThaThread *thread = threads->pdata[i];
        GString *choice = g_string_new(NULL);

        if (thread->process->trace->n_processes > 1)
            g_string_printf(choice, "%u/", thread->process->pid);
        g_string_append(choice, thread->label);
        if (!g_str_equal(thread->label, thread->name))
            g_string_append_printf(choice, " (%s)", thread->name);
        g_ptr_array_add(choices, g_string_free(choice, FALSE));
    }
    fail_with_choices(error, "thread", name, "the threads are", choices, threads->len);
}

GPtrArray *tha_query_select_threads(const ThaQuery *query, const ThaTrace *trace, GError **error)
{
    g_autofree guint8 *processes = g_malloc0(trace->n_processes);
    g_autofree guint8 *marks = g_malloc0(trace->n_threads);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();

    for (char **name = query->processes; name && *name; name++)
        if (!mark_processes(*name, trace, processes, error))
            return NULL;
    for (guint i = 0; i < trace->n_threads; i++)
        if (!query->processes || processes[trace->threads[i]->process->index])
            g_ptr_array_add(threads, trace->threads[i]);
    if (!query->threads)
        return g_steal_pointer(&threads);

    for (char **name = query->threads; *name; name++) {
        if (!match_threads(*name, threads, marks)) {
            fail_with_threads(error, *name, threads);
            return NULL;
        }
    }
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < trace->n_threads; i++)
        if (marks[i])
            g_ptr_array_add(selected, trace->threads[i]);
    return selected;
}

static gboolean names_function(const char *pattern, const ThaFunction *function)
{
    if (matches(pattern, function->name) || (function->symbol && g_str_equal(pattern, function->symbol)))
        return TRUE;
    /* The longer names are made on demand, and differ from the short one only in brackets. */
    if (!strpbrk(pattern, "<(["))
        return FALSE;
    for (ThaNameStyle style = THA_NAME_FULL; style < THA_NAME_STYLES; style++)
        if (matches(pattern, tha_function_get_name(function, style)))
            return TRUE;
    return FALSE;
}

static gboolean mark_functions(const char *pattern, const ThaTrace *trace, guint8 *marks)
{
    gint64 index = parse_number(pattern, "#");
    gboolean found = FALSE;

    for (guint i = 0; i < trace->n_functions; i++)
        if (index >= 0 ? index == i : names_function(pattern, trace->functions[i]))
            marks[i] = found = TRUE;
    return found;
}

static void fail_with_functions(GError **error, const char *name, const ThaTrace *trace)
{
    g_autofree char *stem = g_strndup(name, MAX(strlen(name) / 2, 3));
    const char *const parts[] = {name, stem, ""};

    for (gsize part = 0;; part++) {
        GPtrArray *choices = g_ptr_array_new_with_free_func(g_free);
        guint total = 0;

        for (guint i = 0; i < trace->n_functions; i++) {
            const ThaFunction *function = trace->functions[i];
            gboolean repeated = i && g_str_equal(function->name, trace->functions[i - 1]->name);
            gboolean listed = function->kind == THA_FUNCTION_CODE || function == trace->root;
            if (listed && !repeated && strcasestr(function->name, parts[part]) && ++total <= MAX_CHOICES)
                g_ptr_array_add(choices, g_strdup(function->name));
        }
        if (total) {
            fail_with_choices(error, "function", name, *parts[part] ? "similar ones are" : "the functions are",
                              choices, total);
            return;
        }
        g_ptr_array_unref(choices);
    }
}

guint8 *tha_query_select_functions(const ThaQuery *query, const ThaTrace *trace, GError **error)
{
    g_autofree guint8 *marks = g_malloc0(trace->n_functions);

    if (!query->function)
        return memset(g_steal_pointer(&marks), TRUE, trace->n_functions);
    /* A name that fits nothing as it stands may lack its scope, its template arguments, or both. */
    static const char *const completions[][2] = {{"", ""}, {"", "<>"}, {"*::", ""}, {"*::", "<>"}};
    for (gsize i = 0; i < G_N_ELEMENTS(completions); i++) {
        g_autofree char *pattern = g_strconcat(completions[i][0], query->function, completions[i][1], NULL);
        if (mark_functions(pattern, trace, marks))
            return g_steal_pointer(&marks);
    }
    fail_with_functions(error, query->function, trace);
    return NULL;
}

guint8 *tha_query_select_hidden(const ThaQuery *query, const ThaTrace *trace)
{
    guint8 *marks = g_malloc0(trace->n_functions);

    for (char **pattern = query->hide; pattern && *pattern; pattern++) {
        mark_functions(*pattern, trace, marks);
        /* Only libraries: a pattern for some functions would often fit the program's name too. */
        for (guint i = 0; i < trace->n_functions; i++) {
            const ThaModule *module = trace->functions[i]->module;
            marks[i] |= module && strstr(module->name, ".so") && matches(*pattern, module->name);
        }
    }
    marks[trace->root->index] = FALSE;
    return marks;
}

gboolean tha_query_get_range(const ThaQuery *query, const ThaTrace *trace, ThaRange *range, GError **error)
{
    *range =
        (ThaRange){query->range.from, query->range.to ? MIN(query->range.to, trace->duration) : trace->duration};
    if (range->from < range->to || !range->from)
        return TRUE;

    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "the time range %s; the trace runs from 0 to %ss",
                range->from >= trace->duration ? "starts after the end" : "ends before it starts",
                g_ascii_formatd(seconds, sizeof seconds, "%.6g", (double)trace->duration / 1e9));
    return FALSE;
}
