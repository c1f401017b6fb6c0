/* From a parsed command line to a written table. */
#include <unistd.h>

#include "chart/picture.h"
#include "cli/command.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "report/table/view.h"

const char *tha_invocation_option(const ThaInvocation *invocation, const char *name)
{
    return tha_request_option(&invocation->request, name);
}

static gboolean check_not_program(const char *path, GError **error)
{
    if (!path || !g_file_test(path, G_FILE_TEST_IS_REGULAR) || !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
        return TRUE;
    g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE,
                "%s is a program, not a trace; run it if it was built with tha cc, or else under tha record", path);
    return FALSE;
}

ThaTrace *tha_invocation_load(ThaInvocation *invocation, char **directories, GError **error)
{
    ThaLoadOptions options = {
        .executable = tha_invocation_option(invocation, "exec"),
        .source_maps = (const char *const *)invocation->source_maps,
        .progress = tha_progress_set_fraction,
    };

    if (!check_not_program(directories[0], error))
        return NULL;
    tha_progress_show("reading");
    ThaTrace *trace = tha_trace_load((const char *const *)directories, &options, NULL, error);
    tha_progress_show("working");
    return trace;
}

static gboolean has_column(const GArray *columns, guint column)
{
    for (guint i = 0; i < columns->len; i++)
        if (g_array_index(columns, guint, i) == column)
            return TRUE;
    return FALSE;
}

static void add_usual_columns(GArray *columns, const ThaTable *table, gboolean every, ThaColumnFlags last)
{
    for (guint column = 0; column < tha_table_column_count(table); column++)
        if ((every || ((tha_table_column(table, column)->flags & THA_COLUMN_LAST) == last &&
                       tha_table_column_is_shown(table, column))) &&
            !has_column(columns, column))
            g_array_append_val(columns, column);
}

/* Leaves *selected NULL without --columns. */
static gboolean select_columns(const ThaInvocation *invocation, const ThaTable *table, GArray **selected,
                               GError **error)
{
    char **keys = invocation->query.columns;

    if (!keys)
        return TRUE;

    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(guint));
    gboolean adding = **keys == '+';
    if (adding)
        add_usual_columns(columns, table, invocation->format != THA_FORMAT_TEXT, 0);
    for (; *keys; keys++) {
        if (g_ascii_strcasecmp(*keys, "all") == 0) {
            add_usual_columns(columns, table, TRUE, 0);
            continue;
        }

        int column = tha_table_find_column(table, *keys + (**keys == '+'), error);
        if (column < 0)
            return FALSE;
        if (!has_column(columns, column))
            g_array_append_val(columns, column);
    }
    if (adding)
        add_usual_columns(columns, table, FALSE, THA_COLUMN_LAST);
    *selected = g_steal_pointer(&columns);
    return TRUE;
}

static GArray *select_rows(const ThaInvocation *invocation, const ThaTable *table, const ThaReport *report,
                           GError **error)
{
    ThaViewSpec spec = {.sort_column = THA_VIEW_UNSORTED};

    if (invocation->query.sort && !tha_view_parse_sort(&spec, table, invocation->query.sort, error))
        return NULL;

    GArray *rows = tha_view_rows(table, &spec);
    if (!(report && report->limits_itself) && invocation->query.limit > 0 && rows->len > invocation->query.limit)
        g_array_set_size(rows, invocation->query.limit);
    return rows;
}

/* Only for a person at a terminal: a pipe or a file gets every row. Returns how many were cut. */
static guint cut_for_terminal(const ThaInvocation *invocation, const ThaReport *report, GArray *rows)
{
    guint before = rows->len;

    if (report && report->text_limit > 0 && invocation->format == THA_FORMAT_TEXT && !invocation->output &&
        !tha_invocation_option(invocation, "limit") && isatty(STDOUT_FILENO))
        g_array_set_size(rows, MIN(before, report->text_limit));
    return before - rows->len;
}

static ThaWriter *open_for_table(ThaInvocation *invocation, GError **error)
{
    if (invocation->output && tha_picture_is_named(invocation->output)) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                    "%s writes text, CSV or JSON, not %s; for pictures choose from graph, timeline, flame",
                    invocation->command->usage.name, invocation->output);
        return NULL;
    }
    return tha_output_open(invocation->output, error);
}

gboolean tha_invocation_write(ThaInvocation *invocation, const ThaTable *table, const ThaReport *report,
                              GError **error)
{
    g_autoptr(GArray) columns = NULL;
    if (!select_columns(invocation, table, &columns, error))
        return FALSE;
    g_autoptr(GArray) rows = select_rows(invocation, table, report, error);
    if (!rows)
        return FALSE;
    g_autoptr(ThaWriter) writer = open_for_table(invocation, error);
    if (!writer)
        return FALSE;

    guint cut = cut_for_terminal(invocation, report, rows);
    gboolean own_text = report && report->write_text && invocation->format == THA_FORMAT_TEXT && !columns;
    if (own_text ? !report->write_text(writer, table, rows, error)
                 : !tha_write_table(writer, table, &(ThaSelection){rows, columns}, invocation->format, error))
        return FALSE;
    if (cut > 0)
        tha_writer_paragraph(writer, THA_STYLE_DIM, "… and %s more; --limit all shows them.",
                             tha_format(THA_UNIT_COUNT, cut).text);
    if (!tha_output_close(writer, error))
        return FALSE;
    tha_cli_say_notes((const char *const *)tha_table_notes(table)->pdata);
    return TRUE;
}

gboolean tha_invocation_run_report(ThaInvocation *invocation, const ThaReport *report, GError **error)
{
    g_autoptr(ThaTrace) trace = tha_invocation_load(invocation, invocation->arguments, error);

    if (!trace)
        return FALSE;

    invocation->request.once = TRUE;
    g_autoptr(ThaTable) table = tha_report_build(report, trace, &invocation->request, error);
    return table && tha_invocation_write(invocation, table, report, error);
}
