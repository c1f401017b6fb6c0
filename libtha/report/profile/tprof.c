#include "report/profile/tprof.h"

#include "analysis/profile/ticks.h"
#include "report/table/text.h"

enum {
    COLUMN_SECTION,
    COLUMN_PROCESS,
    COLUMN_PROGRAM,
    COLUMN_TID,
    COLUMN_TID_HEX,
    COLUMN_THREAD_NAME,
    COLUMN_MODULE,
    COLUMN_SYMBOL,
    COLUMN_SAMPLES,
    COLUMN_PERCENT,
    COLUMN_CPU,
};

enum {
    TICKS_WIDTH = 10,
    PERCENT_WIDTH = 8,
    INDENT = 2,
    MAX_KEYS = 4,
};

typedef struct {
    ThaTicks *ticks;
    GArray *rows; /* of ThaTickRow *: the table's */
    ThaNameStyle names;
    gboolean sampled;
} Tprof;

static void tprof_free(gpointer data)
{
    Tprof *tprof = data;

    tha_ticks_free(tprof->ticks);
    g_array_unref(tprof->rows);
    g_free(tprof);
}

static const char *program_name(const ThaTickRow *row)
{
    if (row->process)
        return row->process->name;
    return row->section < THA_TICKS_MODULE ? "[idle]" : NULL;
}

static const char *symbol_name(const Tprof *tprof, const ThaTickRow *row)
{
    if (row->function)
        return tha_function_get_name(row->function, tprof->names);
    return tha_tick_section_get_last_key(row->section) == THA_TICK_KEY_SYMBOL ? row->module : NULL;
}

static ThaValue get_thread_cell(guint column, const ThaThread *thread)
{
    static _Thread_local char hex[sizeof "0xffffffff"];

    if (column == COLUMN_TID)
        return tha_value_integer(thread->tid);
    if (column == COLUMN_THREAD_NAME)
        return tha_value_text(thread->name);
    g_snprintf(hex, sizeof hex, "0x%x", thread->tid);
    return tha_value_text(hex);
}

static ThaValue get_cell(const Tprof *tprof, const ThaTickRow *row, guint column)
{
    switch (column) {
    case COLUMN_SECTION:
        return tha_value_text(tha_tick_section_get_name(row->section));
    case COLUMN_PROCESS:
        return program_name(row) ? tha_value_integer(row->process ? row->process->pid : 0) : THA_BLANK;
    case COLUMN_PROGRAM:
        return tha_value_text(program_name(row));
    case COLUMN_MODULE:
        return tha_value_text(row->module);
    case COLUMN_SYMBOL:
        return tha_value_text(symbol_name(tprof, row));
    case COLUMN_SAMPLES:
        return tha_value_integer((gint64)row->ticks);
    case COLUMN_PERCENT:
        return tha_value_percent((double)row->cpu, (double)tprof->ticks->total_cpu);
    case COLUMN_CPU:
        return tha_value_estimated(tha_value_integer((gint64)row->cpu), tprof->sampled);
    default:
        return row->thread ? get_thread_cell(column, row->thread) : THA_BLANK;
    }
}

static ThaValue get_column(const ThaColumn *column, gconstpointer item, gconstpointer tprof)
{
    return get_cell(tprof, *(const ThaTickRow *const *)item, GPOINTER_TO_UINT(column->data));
}

static ThaRow identify(gconstpointer item, G_GNUC_UNUSED gconstpointer tprof)
{
    const ThaTickRow *row = *(const ThaTickRow *const *)item;

    return THA_ROW(.process = row->process ? row->process->index : THA_ROW_NONE,
                   .thread = row->thread ? row->thread->index : THA_ROW_NONE,
                   .function = row->function ? row->function->index : THA_ROW_NONE);
}

#define COLUMN(id, key, title, unit, flags, help)                                                                  \
    [id] = {key, title, unit, flags, help, 0, get_column, (void *)(id)}

static const ThaColumn columns[] = {
    COLUMN(COLUMN_SECTION, "section", "Section", THA_UNIT_TEXT, THA_COLUMN_HEADING,
           "What the rows are divided by. Each section adds up to the whole."),
    COLUMN(COLUMN_PROCESS, "process", "PID", THA_UNIT_ID, 0, "The process id; 0 for idle processors."),
    COLUMN(COLUMN_PROGRAM, "program", "Program", THA_UNIT_TEXT, 0, "What the process runs."),
    COLUMN(COLUMN_TID, "tid", "TID", THA_UNIT_ID, 0, "The kernel's thread id."),
    COLUMN(COLUMN_TID_HEX, "tid_hex", "Hex TID", THA_UNIT_TEXT, THA_COLUMN_MINOR,
           "The thread id as a Java thread dump gives it in nid."),
    COLUMN(COLUMN_THREAD_NAME, "thread_name", "Thread", THA_UNIT_TEXT, THA_COLUMN_MINOR,
           "The name that the program gave the thread, else its start routine."),
    COLUMN(COLUMN_MODULE, "module", "Module", THA_UNIT_TEXT, 0, "The executable or library, or the kernel."),
    COLUMN(COLUMN_SYMBOL, "symbol", "Symbol", THA_UNIT_TEXT, THA_COLUMN_NAME,
           "The function. Code without symbols has its module's name in brackets."),
    COLUMN(COLUMN_SAMPLES, "samples", "Ticks", THA_UNIT_COUNT, 0,
           "Samples; in a trace without them, milliseconds of CPU time."),
    COLUMN(COLUMN_PERCENT, "pct", "Share", THA_UNIT_PERCENT, THA_COLUMN_BAR, "The share of all ticks."),
    COLUMN(COLUMN_CPU, "cpu", "CPU", THA_UNIT_TIME, THA_COLUMN_MINOR, "The CPU time that the ticks stand for."),
};

/* THA_TICKS_SECTIONS for all of them, or -1 with an error. */
static int choose_section(const ThaRequest *request, GError **error)
{
    const char *wanted = tha_request_option(request, "section");
    const char *names[THA_TICKS_SECTIONS + 1] = {NULL};

    for (ThaTickSection section = 0; section < THA_TICKS_SECTIONS; section++)
        names[section] = tha_tick_section_get_name(section);
    return wanted ? tha_parse_choice(wanted, "section", names, error) : THA_TICKS_SECTIONS;
}

static ThaTable *build(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    int only = choose_section(request, error);
    if (only < 0)
        return NULL;
    ThaTicks *ticks = tha_ticks_new(trace, request->query, request->cancellable, error);
    if (!ticks)
        return NULL;
    Tprof *tprof = g_new(Tprof, 1);
    *tprof = (Tprof){ticks, g_array_new(FALSE, FALSE, sizeof(ThaTickRow *)), request->query->names, trace->sampled};

    for (ThaTickSection section = 0; section < THA_TICKS_SECTIONS; section++) {
        if (only != THA_TICKS_SECTIONS && only != (int)section)
            continue;
        for (guint i = 0; i < ticks->sections[section]->len; i++) {
            const ThaTickRow *row = ticks->sections[section]->pdata[i];
            if (100.0 * (double)row->cpu >= request->query->min_cpu * (double)ticks->total_cpu)
                g_array_append_vals(tprof->rows, &row, 1);
        }
    }
    ThaTable *table = tha_table_new_over("CPU by process, thread, module and symbol", tprof->rows, identify, tprof);
    tha_table_keep(table, tprof, tprof_free);
    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    tha_table_set_placeholder(table, "Nothing used that much CPU time.");
    return table;
}

/* ---- Text: each section as an outline ---- */

static char *describe(const Tprof *tprof, const ThaTickRow *row)
{
    switch (tha_tick_section_get_last_key(row->section)) {
    case THA_TICK_KEY_PROCESS:
        return g_strdup_printf("PID %u %s", row->process ? row->process->pid : 0, program_name(row));
    case THA_TICK_KEY_THREAD:
        if (!row->thread)
            return g_strdup("TID 0 (0x0) [idle]");
        return g_strdup_printf("TID %u (0x%x) %s", row->thread->tid, row->thread->tid, row->thread->name);
    case THA_TICK_KEY_MODULE:
        return g_strconcat("MOD ", row->module, NULL);
    default:
        return g_strconcat("SYM ", symbol_name(tprof, row), NULL);
    }
}

static void write_line(ThaWriter *writer, const Tprof *tprof, const ThaTickRow *row, guint depth)
{
    g_autofree char *description = describe(tprof, row);
    g_autofree char *safe = tha_text_safe(description);
    guint indent = INDENT * (depth + 1);
    gint64 room = (gint64)writer->width - TICKS_WIDTH - PERCENT_WIDTH - indent;

    tha_writer_value(writer, get_cell(tprof, row, COLUMN_SAMPLES), THA_UNIT_COUNT, TICKS_WIDTH);
    tha_writer_value(writer, get_cell(tprof, row, COLUMN_PERCENT), THA_UNIT_PERCENT, PERCENT_WIDTH);
    tha_text_append_spaces(writer->buffer, indent);
    tha_text_append_fitted(writer->buffer, safe, MAX(room, TICKS_WIDTH));
    g_string_append_c(writer->buffer, '\n');
}

static void write_section_heading(ThaWriter *writer, ThaTickSection section)
{
    g_string_append_c(writer->buffer, '\n');
    tha_writer_paragraph(writer, THA_STYLE_BOLD, "%s", tha_tick_section_get_name(section));
    tha_writer_printf(writer, THA_STYLE_DIM, "%*s%*s%*sName", TICKS_WIDTH, "Ticks", PERCENT_WIDTH, "Share", INDENT,
                      "");
    g_string_append_c(writer->buffer, '\n');
}

/* Writes the row after those of its ancestors that `open`, the path of the row before, does not have. */
static void write_row(ThaWriter *writer, const Tprof *tprof, const ThaTickRow *row, const ThaTickRow **open)
{
    const ThaTickRow *path[MAX_KEYS];
    guint length = 0;

    for (; row; row = row->parent)
        path[length++] = row;
    for (guint depth = 0; depth < length; depth++) {
        row = path[length - 1 - depth];
        if (open[depth] != row) {
            write_line(writer, tprof, row, depth);
            memset(open + depth, 0, (MAX_KEYS - depth) * sizeof(ThaTickRow *));
        }
        open[depth] = row;
    }
}

static gboolean write_text(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    const Tprof *tprof = tha_table_data(table);

    tha_writer_paragraph(writer, THA_STYLE_PLAIN, "%s in all. A tick is %s.",
                         tha_format(THA_UNIT_TIME, (double)tprof->ticks->total_cpu).text,
                         tprof->sampled ? "one sample" : "a millisecond of CPU time");
    for (ThaTickSection section = 0; section < THA_TICKS_SECTIONS; section++) {
        const ThaTickRow *open[MAX_KEYS] = {NULL};
        for (guint i = 0; i < rows->len; i++) {
            const ThaTickRow *row = g_array_index(tprof->rows, ThaTickRow *, g_array_index(rows, guint, i));
            if (row->section != section)
                continue;
            if (!open[0])
                write_section_heading(writer, section);
            write_row(writer, tprof, row, open);
            if (!tha_writer_flush(writer, error))
                return FALSE;
        }
    }
    return TRUE;
}

static const ThaOption options[] = {{"section", 0, "NAME", "only this section, such as Module_Symbol"}, {0}};

const ThaReport tha_tprof_report = {
    .usage =
        {
            .name = "tprof",
            .summary = "CPU by process, thread, module and symbol",
            .example = "tha tprof --min-cpu 0.5 tha.4242",
            .options = THA_OPTION_THREAD | THA_OPTION_FUNCTION | THA_OPTION_MIN_CPU | THA_OPTION_RANGE,
            .own_options = options,
        },
    .build = build,
    .write_text = write_text,
};
