/* Everything about one function, in the query's threads and range. */
#pragma once

#include "report/report.h"

typedef enum {
    THA_PART_OVERVIEW, /* one row, over all threads, with every metric and `source` */
    THA_PART_THREADS,
    THA_PART_CALLERS, /* a row is about the caller, with this function's costs under it */
    THA_PART_CALLEES,
    THA_PART_STACKS,    /* `path`; a row's identity is the nearest caller */
    THA_PART_DURATIONS, /* the least, the median, percentiles and the greatest */
    THA_PART_SPREAD,    /* calls by range of duration */
    THA_PART_SLOWEST,   /* single calls, with their spans; the query's limit or 10 */
    THA_PARTS,
} ThaFunctionPart;

/* Each part has its title, and keeps the trace alive. */
typedef struct {
    const ThaFunction *function;
    ThaTable *parts[THA_PARTS];
} ThaFunctionDetail;

/* Of ThaFunctionDetail, one for each function that the query names, the busiest first. It fails, listing some
 * choices, if the query names none or too many. */
GPtrArray *tha_function_details_new(const ThaTrace *trace, const ThaRequest *request, GError **error);

/* The parts as one table, with a `section` column. */
extern const ThaReport tha_function_report;
