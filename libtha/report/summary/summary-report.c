/* `tha summary`: the summary as rows, and as one screen of text. */
#include <string.h>

#include "report/blocking/blocking.h"
#include "report/summary/summary.h"
#include "report/table/text.h"

/* That leaves four of 50 for the explanation of `~`, which wraps on a narrow terminal. */
#define MAX_LINES 46
#define LEAST_ROWS 3
#define MAX_WIDTH 100
#define BAR_WIDTH 20

enum {
    SECTION,
    NAME,
    TIME,
    SHARE,
    VALUE,
    KIND,
    TEXT,
    COMMAND
};

static const ThaColumn columns[] = {
    [SECTION] = {"section", "Section", THA_UNIT_TEXT, .help = "run, state, function, finding or overhead."},
    [NAME] = {"name", "Name", THA_UNIT_TEXT, THA_COLUMN_NAME,
              .help = "A figure, state or function, or a finding's title."},
    [TIME] = {"time", "Time", THA_UNIT_TIME,
              .help = "For a function its CPU time; for a finding its time on the critical path."},
    [SHARE] = {"pct", "Share", THA_UNIT_PERCENT, .help = "Of the threads' time, of the CPU time, or of the run."},
    [VALUE] = {"value", "Value", THA_UNIT_NUMBER, .help = "A figure that is no time."},
    [KIND] = {"kind", "Kind", THA_UNIT_TEXT, .help = "deadlock, lock, imbalance, serial, tiny_io or cores."},
    [TEXT] = {"text", "Text", THA_UNIT_TEXT, .help = "A finding in words."},
    [COMMAND] = {"command", "Command", THA_UNIT_TEXT, .help = "The command that shows more."},
};

typedef struct {
    ThaSummary *summary;
    ThaNameStyle names;
} Page;

static void free_page(gpointer page)
{
    tha_summary_free(((Page *)page)->summary);
    g_free(page);
}

static guint add_row(ThaTable *table, const char *section, const char *name, ThaValue time, ThaValue share)
{
    guint row = tha_table_add_row(table, THA_ROW(.depth = 0));

    tha_table_set(table, row, SECTION, tha_value_text(section));
    tha_table_set(table, row, NAME, tha_value_text(name));
    tha_table_set(table, row, TIME, time);
    tha_table_set(table, row, SHARE, share);
    return row;
}

static void add_figure(ThaTable *table, const char *name, double value)
{
    tha_table_set(table, add_row(table, "run", name, THA_BLANK, THA_BLANK), VALUE, tha_value_real(value));
}

static ThaValue get_cpu(const ThaSummaryFunction *function)
{
    return tha_value_estimated(tha_value_integer(function->own->value[THA_COST_CPU]), function->own->estimated);
}

static void add_findings(ThaTable *table, const ThaSummary *summary)
{
    for (guint i = 0; i < summary->findings->len; i++) {
        const ThaSummaryFinding *finding = &g_array_index(summary->findings, ThaSummaryFinding, i);
        guint row = add_row(table, "finding", finding->title, tha_value_integer(finding->time),
                            tha_value_real(100 * finding->share));

        tha_table_set(table, row, KIND, tha_value_text(finding->kind));
        tha_table_set(table, row, TEXT, tha_value_text(finding->text));
        tha_table_set(table, row, COMMAND, tha_value_text(finding->link.command));
    }
    if (summary->overhead) {
        guint row = add_row(table, "overhead", "[tracer]", THA_BLANK, THA_BLANK);

        tha_table_set(table, row, TEXT, tha_value_text(summary->overhead));
        tha_table_set(table, row, COMMAND, tha_value_text(summary->overhead_link.command));
    }
}

static ThaTable *build(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    ThaSummary *summary = tha_summary_new(trace, request->query, request->cancellable, error);

    if (!summary)
        return NULL;

    ThaTable *table = tha_table_new("Summary");

    tha_table_set_data(table, g_memdup2(&(Page){summary, request->query->names}, sizeof(Page)), free_page);
    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    add_row(table, "run", "wall", tha_value_integer(summary->profile->total.value[THA_COST_WALL]), THA_BLANK);
    add_figure(table, "processes", summary->profile->n_processes);
    add_figure(table, "threads", summary->profile->n_threads);
    add_figure(table, "cores", summary->cores);
    add_figure(table, "cores_used", summary->cores_used);
    for (guint i = 0; i < summary->states->len; i++) {
        const ThaSummaryState *state = &g_array_index(summary->states, ThaSummaryState, i);

        add_row(table, "state", state->metric->key, tha_value_integer(state->time),
                tha_value_real(100 * state->share));
    }
    for (guint i = 0; i < summary->functions->len; i++) {
        const ThaSummaryFunction *function = &g_array_index(summary->functions, ThaSummaryFunction, i);

        add_row(table, "function", tha_function_get_name(function->function, request->query->names),
                get_cpu(function), tha_value_real(100 * function->share));
    }
    add_findings(table, summary);
    return table;
}

/* ---- Text ---- */

/* How much is written. It shrinks until the page fits. */
typedef struct {
    guint rows;      /* of states, and of functions */
    guint explained; /* findings that have their text */
    guint findings;
} Budget;

static void write_share(ThaWriter *writer, ThaValue time, double share, const char *name)
{
    guint bar = writer->width >= 70 ? BAR_WIDTH : 0;
    g_autofree char *safe = tha_text_safe(name);

    tha_writer_value(writer, time, THA_UNIT_TIME, 10);
    tha_writer_value(writer, tha_value_real(100 * share), THA_UNIT_PERCENT, 8);
    g_string_append_c(writer->buffer, ' ');
    tha_writer_bar(writer, share, bar);
    g_string_append_c(writer->buffer, ' ');
    tha_text_append_fitted(writer->buffer, safe, MAX(writer->width, 30) - bar - 20);
    g_string_append_c(writer->buffer, '\n');
}

static void write_heading(ThaWriter *writer, const char *heading)
{
    g_string_append_c(writer->buffer, '\n');
    tha_writer_paragraph(writer, THA_STYLE_BOLD, "%s", heading);
}

/* Never broken, so that it can be pasted. */
static void write_command(ThaWriter *writer, const ThaSummaryLink *link)
{
    tha_writer_printf(writer, THA_STYLE_SERIES, "   %s", link->command);
    g_string_append_c(writer->buffer, '\n');
}

static void write_findings(ThaWriter *writer, const ThaSummary *summary, Budget budget)
{
    if (summary->findings->len == 0) {
        g_string_append_c(writer->buffer, '\n');
        tha_writer_paragraph(writer, THA_STYLE_PLAIN, "No findings: nothing stands out on the critical path.");
        return;
    }
    write_heading(writer, "Findings, by time on the critical path");
    for (guint i = 0; i < MIN(summary->findings->len, budget.findings); i++) {
        const ThaSummaryFinding *finding = &g_array_index(summary->findings, ThaSummaryFinding, i);

        tha_writer_paragraph(writer, THA_STYLE_WARNING, "%u. %s (%s, %.0f%% of the run)", i + 1, finding->title,
                             tha_format(THA_UNIT_TIME, finding->time).text, 100 * finding->share);
        if (i < budget.explained)
            tha_writer_indented(writer, THA_STYLE_PLAIN, 3, "%s", finding->text);
        write_command(writer, &finding->link);
    }
}

static void write_page(ThaWriter *writer, const Page *page, Budget budget)
{
    const ThaSummary *summary = page->summary;

    tha_writer_paragraph(writer, THA_STYLE_BOLD, "%s %s, using %s of %u core%s on average",
                         summary->profile->trace->name, summary->headline,
                         tha_format(THA_UNIT_NUMBER, summary->cores_used).text, summary->cores,
                         summary->cores == 1 ? "" : "s");
    write_heading(writer, "Thread time by state");
    for (guint i = 0; i < MIN(summary->states->len, budget.rows); i++) {
        const ThaSummaryState *state = &g_array_index(summary->states, ThaSummaryState, i);

        write_share(writer, tha_value_integer(state->time), state->share, state->metric->key);
    }
    write_heading(writer, "Top functions by CPU time");
    for (guint i = 0; i < MIN(summary->functions->len, budget.rows); i++) {
        const ThaSummaryFunction *function = &g_array_index(summary->functions, ThaSummaryFunction, i);

        write_share(writer, get_cpu(function), function->share,
                    tha_function_get_name(function->function, page->names));
    }
    write_findings(writer, summary, budget);
    if (summary->overhead) {
        g_string_append_c(writer->buffer, '\n');
        tha_writer_paragraph(writer, THA_STYLE_PLAIN, "%s", summary->overhead);
        write_command(writer, &summary->overhead_link);
    }
}

static gboolean shrink(Budget *budget)
{
    if (budget->rows > LEAST_ROWS)
        budget->rows--;
    else if (budget->explained > 0)
        budget->explained--;
    else if (budget->findings > 1)
        budget->findings--;
    else
        return FALSE;
    return TRUE;
}

static guint count_lines(const char *text)
{
    guint lines = 0;

    for (; (text = strchr(text, '\n')); text++)
        lines++;
    return lines;
}

static gboolean write_text(ThaWriter *writer, const ThaTable *table, G_GNUC_UNUSED const GArray *rows,
                           GError **error)
{
    Budget budget = {THA_COSTS, THA_SUMMARY_MAX_FINDINGS, THA_SUMMARY_MAX_FINDINGS};
    gsize start = writer->buffer->len;

    writer->width = MIN(writer->width, MAX_WIDTH);
    do {
        g_string_truncate(writer->buffer, start);
        write_page(writer, tha_table_data(table), budget);
    } while (count_lines(writer->buffer->str + start) > MAX_LINES && shrink(&budget));
    return tha_writer_flush(writer, error);
}

const ThaReport tha_summary_report = {
    .usage =
        {
            .name = "summary",
            .summary = "one screen: where the time went and what to look at next",
            .example = "tha summary tha.4242",
            .options = THA_OPTION_THREAD | THA_OPTION_RANGE | THA_OPTION_HIDE,
        },
    .build = build,
    .write_text = write_text,
};
