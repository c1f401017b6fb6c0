/* Findings in plain words. */
#pragma once

#include "analysis/findings/findings.h"
#include "report/summary/summary.h"

/* Adds a ThaSummaryFinding to the summary. */
gboolean tha_summary_add_finding(ThaSummary *summary, const ThaBlocking *blocking, const ThaFinding *finding,
                                 GError **error);

/* Fills in a link's command from its other fields. `more` are further options, or "". */
void tha_summary_make_command(ThaSummary *summary, ThaSummaryLink *link, const char *more);
