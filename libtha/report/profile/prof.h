/* The flat profiles: a row for each function, thread or process of the query's level, or one for the program. */
#pragma once

#include "report/report.h"

extern const ThaReport tha_prof_report;

/* Ranked by the query's first metric. */
extern const ThaReport tha_sorted_report;

/* The query's metrics, or all. Unless a level is given, it is the narrowest that the query names. */
extern const ThaReport tha_metrics_report;
