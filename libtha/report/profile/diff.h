/* The comparison of two runs by one metric: what `tha diff` prints and the viewer's Compare shows. */
#pragma once

#include "analysis/profile/comparison.h"
#include "report/report.h"

/* The values of the "by" option, in the order of ThaCompareBy, then NULL. */
extern const char *const tha_diff_by_names[];

typedef struct {
    /* Columns: the part's name, base, new, delta, delta_pct (of the base's total), change_pct (of the total
     * change). The greatest increase is first. A row's identity is in the new run; see tha_diff_get_pair. */
    ThaTable *table;
    const char *headline; /* a raw sentence with both totals and their change */

    /* For tha_flame_new_differential. `metric` is NULL in a comparison of locks. */
    ThaProfile *profiles[THA_RUNS];
    const ThaMetric *metric;
    double scale; /* what the new run's amounts were multiplied by */

    double regression; /* what --fail-over tests, in percent of the base; negative for an improvement */
} ThaDiff;

/* The query gives the metric (default cpu, or wait for locks), threads, range, functions and names. The request's
 * options are "by", and "normalize": time, total or throughput=X:Y. The result keeps both traces alive. */
ThaDiff *tha_diff_new(const ThaTrace *base, const ThaTrace *other, const ThaRequest *request, GError **error);
void tha_diff_free(ThaDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaDiff, tha_diff_free)

/* What a row of a diff's table is about in each run, for opening its detail in both. */
const ThaComparedPair *tha_diff_get_pair(const ThaTable *table, guint row);

/* The headline and these rows of a diff's table, less those that are zero in both runs. */
gboolean tha_diff_write_text(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error);
