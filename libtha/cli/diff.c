#include "cli/diff.h"

#include <math.h>
#include <unistd.h>

#include "chart/flame.h"
#include "chart/picture.h"
#include "cli/pictures.h"
#include "cli/terminal.h"
#include "report/profile/diff.h"
#include "report/profile/graph.h"

/* 1 and 2 mean that there is nothing to read and that the call is wrong. */
#define STATUS_REGRESSION 3

/* A terminal gets this many rows from each end: the greatest increases and the greatest decreases. */
#define ROWS_AT_EACH_END 15

static gboolean write_both_ends(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    if (rows->len <= 2 * ROWS_AT_EACH_END)
        return tha_diff_write_text(writer, table, rows, error);
    guint cut = rows->len - 2 * ROWS_AT_EACH_END;
    g_autoptr(GArray) ends = g_array_remove_range(g_array_copy((GArray *)rows), ROWS_AT_EACH_END, cut);
    if (!tha_diff_write_text(writer, table, ends, error))
        return FALSE;
    tha_writer_paragraph(writer, THA_STYLE_DIM,
                         "… and %s more between the first %d and the last; --limit all shows them.",
                         tha_format(THA_UNIT_COUNT, cut).text, ROWS_AT_EACH_END);
    return TRUE;
}

static gboolean write_table(ThaInvocation *invocation, const ThaDiff *diff, GError **error)
{
    gboolean abridge = !invocation->output && isatty(STDOUT_FILENO) && !tha_invocation_option(invocation, "limit");
    ThaReport layout = {.write_text = abridge ? write_both_ends : tha_diff_write_text};
    return tha_invocation_write(invocation, diff->table, &layout, error);
}

static gboolean write_picture(const ThaInvocation *invocation, const ThaDiff *diff, GError **error)
{
    if (!diff->metric) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                    "a flame graph shows functions; leave out --by lock, and try --metric sync_wait");
        return FALSE;
    }
    g_autoptr(ThaChart) chart =
        tha_flame_new_differential(diff->profiles[THA_RUN_BASE], diff->profiles[THA_RUN_NEW], diff->metric,
                                   diff->scale, invocation->query.names);
    tha_cli_say_notes((const char *const *)tha_table_notes(diff->table)->pdata);
    return tha_invocation_draw(invocation, chart, error);
}

static void judge(ThaInvocation *invocation, const ThaDiff *diff, double limit)
{
    if (diff->regression <= limit)
        return;
    ThaFormatted growth = tha_format(THA_UNIT_PERCENT, diff->regression);
    tha_cli_say("regression: up %s, and --fail-over allows %s",
                isinf(diff->regression) ? "from nothing" : growth.text, tha_format(THA_UNIT_PERCENT, limit).text);
    invocation->status = STATUS_REGRESSION;
}

/* Unlike a share, a growth can pass 100%. */
static gboolean parse_limit(const char *text, double *limit, GError **error)
{
    g_autofree char *number = g_strndup(text, strlen(text) - g_str_has_suffix(text, "%"));
    if (tha_parse_number(number, limit, NULL))
        return TRUE;
    g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "--fail-over: '%s' is not a percentage, such as 5 or 2.5%%",
                text);
    return FALSE;
}

static ThaTrace *load_run(ThaInvocation *invocation, ThaRun run, GError **error)
{
    return tha_invocation_load(invocation, (char *[]){invocation->arguments[run], NULL}, error);
}

static gboolean run(ThaInvocation *invocation, GError **error)
{
    if (g_strv_length(invocation->arguments) != THA_RUNS) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                    "diff needs two runs, the base first: tha diff before/ after/");
        return FALSE;
    }
    const char *fail_over = tha_invocation_option(invocation, "fail-over");
    double limit = INFINITY;
    if (fail_over && !parse_limit(fail_over, &limit, error))
        return FALSE;

    g_autoptr(ThaTrace) base = load_run(invocation, THA_RUN_BASE, error);
    g_autoptr(ThaTrace) other = base ? load_run(invocation, THA_RUN_NEW, error) : NULL;
    g_autoptr(ThaDiff) diff = other ? tha_diff_new(base, other, &invocation->request, error) : NULL;
    if (!diff)
        return FALSE;
    gboolean picture = invocation->output && tha_picture_is_named(invocation->output);
    if (!(picture ? write_picture(invocation, diff, error) : write_table(invocation, diff, error)))
        return FALSE;
    judge(invocation, diff, limit);
    return TRUE;
}

static const ThaOption options[] = {
    {"by", 0, "function|thread|module|lock", "what a row stands for"},
    {"metric", 0, "M", "by default cpu; locks have wait, hold, acquisitions, contended"},
    {"normalize", 0, "time|total|throughput=X:Y", "scale the second run to the first"},
    {"fail-over", 0, "PERCENT", "exit with 3 if the second run is worse by more"},
    {"output", 'o', "FILE", "write to this file; .svg, .png or .pdf is a flame graph"},
    THA_PICTURE_OPTIONS,
    {0},
};

const ThaCommand tha_diff_command = {
    .usage =
        {
            .name = "diff",
            .summary = "compare two runs",
            .arguments = "BASE NEW",
            .example = "tha diff before/ after/ --metric mutex_wait --fail-over 5",
            .options = THA_OPTIONS_QUERY | THA_OPTION_METRIC | THA_OPTIONS_OF_REPORTS,
            .own_options = options,
        },
    .run = run,
};
