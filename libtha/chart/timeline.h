/* A lane for each thread, coloured by state, that opens into its nested calls. */
#pragma once

#include "chart/chart.h"

/* Has the query's threads, leaves out its hidden functions, and starts by showing its range. A change of the
 * selected range needs no new timeline: use tha_chart_mark_range. */
ThaChart *tha_timeline_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable, GError **error);

/* Opens or closes every lane. */
void tha_timeline_set_open(ThaChart *chart, gboolean open);
/* Whether to draw the critical path and the arrows of hand-overs. They are worked out when first shown. A
 * single thread has neither. */
void tha_timeline_show_path(ThaChart *chart, gboolean shown);
/* Opens the thread's lane, scrolls and zooms to the range, and selects the call of `function` (may be NULL) there.
 */
void tha_timeline_reveal(ThaChart *chart, const ThaThread *thread, const ThaFunction *function, ThaRange range);
