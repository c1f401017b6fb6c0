#pragma once

#include "report/report.h"

/* The call tree of each thread, by the query's first metric or else wall time. */
extern const ThaReport tha_tree_report;

/* Appends the names from the outermost call down to a context: "main;load;parse". */
void tha_append_call_path(GString *out, const ThaBreakdown *breakdown, guint32 context, ThaNameStyle names);
