#include "report/blocking/blocking.h"

ThaRow tha_blocking_row(const ThaLock *lock, const ThaFunction *function, const ThaExample *example)
{
    ThaRow row = THA_ROW(.function = function ? function->index : THA_ROW_NONE);

    if (lock && lock->object != 0)
        row.process = lock->process->index;
    if (example && example->thread) {
        row.thread = example->thread->index;
        row.start = example->start;
        row.end = example->end;
    }
    return row;
}

void tha_refuse_lock(const char *pattern, const GPtrArray *locks, GError **error)
{
    const guint most = 12;
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(most, NULL, TRUE);
    guint i = 0;

    for (; i < locks->len && names->len < most; i++) {
        const char *name = ((const ThaLock *)locks->pdata[i])->name;

        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (gpointer)name);
    }
    if (i < locks->len)
        g_ptr_array_add(names, (gpointer) "the others that `tha locks` lists");
    if (names->len == 0)
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "unknown lock '%s'; there are none to choose from", pattern);
    else
        tha_refuse_choice(pattern, "lock", (const char *const *)names->pdata, NULL, error);
}

ThaValue tha_value_function(const ThaFunction *function, ThaNameStyle style)
{
    return function ? tha_value_text(tha_function_get_name(function, style)) : THA_BLANK;
}

char *tha_describe_threads(const GPtrArray *threads)
{
    const ThaThread *const *list = (const ThaThread *const *)threads->pdata;
    const gsize longest = 120;
    GString *text = g_string_new(NULL);

    for (guint first = 0, last = 0; first < threads->len; first = ++last) {
        const ThaProcess *process = list[first]->process;

        if (text->len > longest) {
            g_string_append_printf(text, " and %u more", threads->len - first);
            break;
        }
        while (list[first]->number > 0 && last + 1 < threads->len && list[last + 1]->process == process &&
               list[last + 1]->number == list[last]->number + 1)
            last++;
        if (last == first + 1)
            last = first;
        g_string_append(text, first > 0 ? ", " : "");
        if (process->trace->n_processes > 1)
            g_string_append_printf(text, "%u/", process->pid);
        g_string_append(text, list[first]->label);
        if (last > first)
            g_string_append_printf(text, "-%s", list[last]->label);
    }
    return g_string_free(text, FALSE);
}
