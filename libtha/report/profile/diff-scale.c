#include "report/profile/diff-scale.h"

#include "report/table/units.h"

typedef enum {
    BY_TIME,
    BY_TOTAL,
    BY_THROUGHPUT,
} Normalization;

static const char *const names[] = {"time", "total", "throughput", NULL};
static const char *const bases[] = {"elapsed time", "totals", "work"};

static gboolean parse_work(const char *text, double work[THA_RUNS])
{
    g_auto(GStrv) parts = g_strsplit(text ? text : "", ":", -1);
    return g_strv_length(parts) == THA_RUNS && tha_parse_number(parts[0], &work[THA_RUN_BASE], NULL) &&
           tha_parse_number(parts[1], &work[THA_RUN_NEW], NULL) && work[THA_RUN_BASE] > 0 && work[THA_RUN_NEW] > 0;
}

gboolean tha_diff_scale_parse(ThaDiffScale *scale, const char *text, const ThaDiffSizes *sizes, GError **error)
{
    *scale = (ThaDiffScale){.factor = 1, .new_total = sizes->total[THA_RUN_NEW]};
    if (!text)
        return TRUE;
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    int by = tha_parse_choice(parts[0] ? parts[0] : "", "normalisation", names, error);
    if (by < 0)
        return FALSE;

    double work[THA_RUNS];
    if (by == BY_THROUGHPUT ? !parse_work(parts[1], work) : parts[1] != NULL) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                    "'%s' is no normalisation; give time, total, or the work that each run did, above zero, as in "
                    "throughput=1000:1250",
                    text);
        return FALSE;
    }
    const double *amounts = (const double *[]){sizes->elapsed, sizes->total, work}[by];
    if (amounts[THA_RUN_BASE] == 0 || amounts[THA_RUN_NEW] == 0) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                    "cannot scale to equal %s, since one run has none; leave out --normalize", bases[by]);
        return FALSE;
    }
    scale->factor = amounts[THA_RUN_BASE] / amounts[THA_RUN_NEW];
    /* Rounding must not leave a change for the rows to be percentages of. */
    scale->new_total = by == BY_TOTAL ? sizes->total[THA_RUN_BASE] : scale->new_total * scale->factor;
    scale->basis = bases[by];
    scale->evens_out = by != BY_THROUGHPUT;
    return TRUE;
}
