#include "report/table/columns.h"

#include <string.h>

typedef struct {
    const ThaTrace *trace;
    ThaNameStyle names;
} Naming;

static const ThaThread *thread_of(const ThaColumn *column, const ThaRow *row)
{
    const ThaTrace *trace = column->data;

    return row->thread == THA_ROW_NONE ? NULL : trace->threads[row->thread];
}

static const ThaProcess *process_of(const ThaColumn *column, const ThaRow *row)
{
    const ThaTrace *trace = column->data;

    if (row->thread != THA_ROW_NONE)
        return trace->threads[row->thread]->process;
    if (row->process != THA_ROW_NONE)
        return trace->processes[row->process];
    return trace->n_processes == 1 ? trace->processes[0] : NULL;
}

static const ThaFunction *function_of(const ThaColumn *column, const ThaRow *row)
{
    const Naming *naming = column->data;

    return row->function == THA_ROW_NONE ? NULL : naming->trace->functions[row->function];
}

static ThaValue get_pid(const ThaColumn *column, const ThaRow *row)
{
    const ThaProcess *process = process_of(column, row);

    return process ? tha_value_integer(process->pid) : THA_BLANK;
}

static ThaValue get_host(const ThaColumn *column, const ThaRow *row)
{
    const ThaProcess *process = process_of(column, row);

    return process ? tha_value_text(process->host) : THA_BLANK;
}

static ThaValue get_rank(const ThaColumn *column, const ThaRow *row)
{
    const ThaProcess *process = process_of(column, row);

    return process && process->rank >= 0 ? tha_value_integer(process->rank) : THA_BLANK;
}

static ThaValue get_thread(const ThaColumn *column, const ThaRow *row)
{
    const ThaThread *thread = thread_of(column, row);

    return thread ? tha_value_text(thread->label) : THA_BLANK;
}

static ThaValue get_tid(const ThaColumn *column, const ThaRow *row)
{
    const ThaThread *thread = thread_of(column, row);

    return thread ? tha_value_integer(thread->tid) : THA_BLANK;
}

static ThaValue get_thread_name(const ThaColumn *column, const ThaRow *row)
{
    const ThaThread *thread = thread_of(column, row);

    return thread ? tha_value_text(thread->name) : THA_BLANK;
}

static ThaValue get_function(const ThaColumn *column, const ThaRow *row)
{
    const ThaFunction *function = function_of(column, row);
    const Naming *naming = column->data;

    return function ? tha_value_text(tha_function_get_name(function, naming->names)) : THA_BLANK;
}

static ThaValue get_module(const ThaColumn *column, const ThaRow *row)
{
    const ThaFunction *function = function_of(column, row);

    return function && function->module ? tha_value_text(function->module->name) : THA_BLANK;
}

static ThaValue get_file(const ThaColumn *column, const ThaRow *row)
{
    const ThaFunction *function = function_of(column, row);

    return function ? tha_value_text(function->unit) : THA_BLANK;
}

static ThaValue get_symbol(const ThaColumn *column, const ThaRow *row)
{
    const ThaFunction *function = function_of(column, row);

    return function ? tha_value_text(function->symbol) : THA_BLANK;
}

static void add_column(ThaTable *table, gconstpointer data, ThaColumn column,
                       ThaValue (*describe)(const ThaColumn *column, const ThaRow *row))
{
    column.data = data;
    column.describe = describe;
    tha_table_add_columns(table, &column, 1);
}

#define COLUMN(key_, title_, unit_, flags_, help_)                                                                 \
    ((ThaColumn){.key = (key_), .title = (title_), .unit = (unit_), .flags = (flags_), .help = (help_)})

static ThaColumnFlags shown_if(gboolean condition, ThaColumnFlags flags)
{
    return condition ? flags : flags | THA_COLUMN_HIDDEN;
}

static void add_process(ThaTable *table, const ThaTrace *trace, ThaColumnFlags flags)
{
    gboolean hosts = FALSE;
    gboolean ranks = FALSE;

    for (guint i = 0; i < trace->n_processes; i++) {
        hosts |= strcmp(trace->processes[i]->host, trace->processes[0]->host) != 0;
        ranks |= trace->processes[i]->rank >= 0;
    }
    add_column(table, trace,
               COLUMN("process", "Process", THA_UNIT_ID,
                      shown_if(trace->n_processes > 1,
                               ranks && !(flags & THA_COLUMN_HEADING) ? flags | THA_COLUMN_MINOR : flags),
                      "The process's PID."),
               get_pid);
    add_column(table, trace,
               COLUMN("host", "Host", THA_UNIT_TEXT, shown_if(hosts, flags | THA_COLUMN_MINOR),
                      "The machine that the process ran on."),
               get_host);
    add_column(table, trace,
               COLUMN("rank", "Rank", THA_UNIT_ID, shown_if(ranks, flags), "The process's rank in its MPI job."),
               get_rank);
}

void tha_columns_add_process(ThaTable *table, const ThaTrace *trace)
{
    add_process(table, trace, 0);
}

void tha_columns_add_thread(ThaTable *table, const ThaTrace *trace, ThaColumnFlags flags)
{
    ThaColumnFlags shared = flags & (THA_COLUMN_HEADING | THA_COLUMN_LAST | THA_COLUMN_HIDDEN);

    add_process(table, trace, shared);
    add_column(table, trace,
               COLUMN("thread", "Thread", THA_UNIT_TEXT, flags,
                      "The program's name for the thread that runs main; 1, 2, ... for the others."),
               get_thread);
    add_column(table, trace,
               COLUMN("tid", "TID", THA_UNIT_ID, shared | THA_COLUMN_HIDDEN, "The kernel's id of the thread."),
               get_tid);
    add_column(table, trace,
               COLUMN("thread_name", "Name", THA_UNIT_TEXT,
                      flags & THA_COLUMN_NAME ? shared : shared | THA_COLUMN_MINOR,
                      "The name that the program gave the thread, else its start routine."),
               get_thread_name);
}

ThaColumn *tha_columns_add_function(ThaTable *table, const ThaTrace *trace, ThaNameStyle names)
{
    const ThaColumnFlags detail = THA_COLUMN_LAST | THA_COLUMN_MINOR | THA_COLUMN_VARIED;
    Naming *naming = g_new(Naming, 1);
    gboolean twins = FALSE;
    guint first = tha_table_column_count(table);

    *naming = (Naming){trace, names};
    tha_table_keep(table, naming, g_free);
    for (guint i = 1; i < trace->n_functions; i++)
        twins |= g_strcmp0(trace->functions[i - 1]->symbol, trace->functions[i]->symbol) == 0 &&
                 g_strcmp0(trace->functions[i - 1]->unit, trace->functions[i]->unit) != 0;
    add_column(table, naming,
               COLUMN("function", "Function", THA_UNIT_TEXT, THA_COLUMN_NAME | THA_COLUMN_LAST,
                      "Rows that are not functions are named in brackets."),
               get_function);
    add_column(
        table, naming,
        COLUMN("module", "Module", THA_UNIT_TEXT, detail, "The executable or library that holds the function."),
        get_module);
    add_column(table, naming,
               COLUMN("file", "File", THA_UNIT_TEXT,
                      shown_if(twins, THA_COLUMN_LAST | THA_COLUMN_MINOR | THA_COLUMN_OPTIONAL),
                      "The source file of a static function."),
               get_file);
    add_column(table, naming,
               COLUMN("symbol", "Symbol", THA_UNIT_TEXT, detail | THA_COLUMN_HIDDEN,
                      "The function's name as the linker knows it."),
               get_symbol);
    return tha_table_edit_column(table, first);
}

char *tha_describe_thread(const ThaTrace *trace, guint32 thread)
{
    const ThaThread *described = trace->threads[thread];
    GString *text = g_string_new("thread ");

    g_string_append(text, described->label);
    if (strcmp(described->name, described->label) != 0)
        g_string_append_printf(text, " (%s)", described->name);
    if (trace->n_processes > 1 && described->process->rank >= 0)
        g_string_append_printf(text, " of rank %d", described->process->rank);
    else if (trace->n_processes > 1)
        g_string_append_printf(text, " of process %u", described->process->pid);
    return g_string_free(text, FALSE);
}
