/* What several kinds of chart say, in labels and tooltips, about states, times, functions and threads. */
#pragma once

#include "chart/chart.h"
#include "report/metric.h"

/* The last two parts of a qualified name, and the last. Each is the whole name if that has no more. */
void tha_find_tails(const char *name, const char *tails[2]);
/* In the unit that suits `largest`, with the decimals that show a difference of `step`. */
ThaFormatted tha_format_instant(guint64 time, guint64 largest, double step);
ThaFormatted tha_format_time(guint64 time);

const char *tha_state_title(ThaCost state);
/* A bit for each state that takes at least a thousandth of all. */
guint32 tha_states_present(const ThaCosts *costs);
/* A line for each state that shows, the longest first. `times` is indexed by ThaCost; `estimated` has a bit for
 * each. */
void tha_explain_states(GString *out, const guint64 *times, guint32 estimated);
/* "1.2345 s to 1.2350 s", with the digits that tell the two apart. */
void tha_explain_range(GString *out, ThaRange range);
void tha_explain_function(GString *out, const ThaChart *chart, const ThaFunction *function);
void tha_explain_thread(GString *out, const ThaThread *thread);
/* "2 worker", or for the first thread the program's name. Raw text. */
char *tha_thread_caption(const ThaThread *thread);
/* What a query measures, for a heading. Raw text. */
char *tha_subject_caption(const ThaTrace *trace, const ThaQuery *query);
