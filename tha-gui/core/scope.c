#include "core/scope.h"

#include "chart/words.h"
#include "report/table/columns.h"
#include "report/table/text.h"

void tha_scope_set(ThaScope *scope, ThaScope value)
{
    tha_trace_ref(value.trace);
    tha_scope_clear(scope);
    *scope = value;
}

void tha_scope_clear(ThaScope *scope)
{
    if (scope->trace)
        tha_trace_unref((ThaTrace *)scope->trace);
    *scope = (ThaScope){0};
}

ThaScope tha_scope_of_row(const ThaTrace *trace, ThaRow row)
{
    return (ThaScope){
        .trace = trace,
        .process = row.process < trace->n_processes ? trace->processes[row.process] : NULL,
        .thread = row.thread < trace->n_threads ? trace->threads[row.thread] : NULL,
        .function = row.function < trace->n_functions ? trace->functions[row.function] : NULL,
    };
}

static const ThaProcess *find_process(const ThaTrace *trace, const ThaProcess *old)
{
    for (guint i = 0; i < trace->n_processes; i++)
        if (trace->processes[i]->pid == old->pid && g_str_equal(trace->processes[i]->directory, old->directory))
            return trace->processes[i];
    return NULL;
}

static const ThaThread *find_thread(const ThaTrace *trace, const ThaThread *old)
{
    const ThaProcess *process = find_process(trace, old->process);
    for (guint i = 0; process && i < process->n_threads; i++)
        if (process->threads[i]->number == old->number)
            return process->threads[i];
    return NULL;
}

static const char *module_path(const ThaFunction *function)
{
    return function->module ? function->module->path : "";
}

static const ThaFunction *find_function(const ThaTrace *trace, const ThaFunction *old)
{
    for (guint i = 0; i < trace->n_functions; i++) {
        const ThaFunction *function = trace->functions[i];
        if (function->address == old->address && g_str_equal(function->name, old->name) &&
            g_str_equal(module_path(function), module_path(old)))
            return function;
    }
    return NULL;
}

gboolean tha_scope_move(ThaScope *scope, const ThaTrace *trace)
{
    if (scope->trace == trace)
        return TRUE;
    ThaScope moved = {.trace = trace};
    if (scope->process && !(moved.process = find_process(trace, scope->process)))
        return FALSE;
    if (scope->thread && !(moved.thread = find_thread(trace, scope->thread)))
        return FALSE;
    if (scope->function && !(moved.function = find_function(trace, scope->function)))
        return FALSE;
    tha_scope_set(scope, moved);
    return TRUE;
}

ThaLevel tha_scope_level(ThaScope scope)
{
    if (scope.function)
        return THA_LEVEL_FUNCTION;
    if (scope.thread)
        return THA_LEVEL_THREAD;
    return scope.process ? THA_LEVEL_PROCESS : THA_LEVEL_PROGRAM;
}

void tha_scope_restrict(ThaScope scope, ThaQuery *query)
{
    tha_query_set_process(query, scope.thread ? NULL : scope.process);
    tha_query_set_thread(query, scope.thread);
    tha_query_set_function(query, scope.function);
}

char *tha_scope_describe(ThaScope scope)
{
    g_autoptr(GString) text = g_string_new(scope.function ? scope.function->name : NULL);
    if (scope.function && (scope.thread || scope.process))
        g_string_append(text, " in ");
    if (scope.thread) {
        g_autofree char *thread = tha_describe_thread((ThaTrace *)scope.trace, scope.thread->index);
        g_string_append(text, thread);
    } else if (scope.process) {
        g_string_append_printf(text, "process %u (%s)", scope.process->pid, scope.process->name);
    } else if (!scope.function) {
        g_string_append(text, scope.trace->name);
    }
    return tha_text_safe(text->str);
}

char *tha_range_describe(ThaRange range)
{
    GString *text = g_string_new(NULL);
    tha_explain_range(text, range);
    g_string_append_printf(text, " (%s)", tha_format_time(range.to - range.from).text);
    return g_string_free(text, FALSE);
}
