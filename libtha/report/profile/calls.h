#pragma once

#include "analysis/calls/calls.h"
#include "report/report.h"

/* Single calls and waits in order of time. A wait's function is its kind in brackets, such as [mutex]. */
extern const ThaReport tha_calls_report;

/* A table over an array of ThaCall. */
ThaTable *tha_calls_table_new(const char *title, const ThaTrace *trace, const ThaQuery *query, GArray *calls);
