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

#define THA_PART_BIT(part) (1u << (part))
#define THA_PARTS_ALL (THA_PART_BIT(THA_PARTS) - 1)

/* Each part has its title, and keeps the trace alive. Those that were not asked for are NULL. */
typedef struct {
    const ThaFunction *function;
    ThaTable *parts[THA_PARTS];
} ThaFunctionDetail;

/* Of ThaFunctionDetail, one for each function that the query names, the busiest first. It fails, listing some
 * choices, if the query names none or too many. `parts` is a sum of THA_PART_BITs; the last three read every event.
 */
GPtrArray *tha_function_details_new(const ThaTrace *trace, const ThaRequest *request, guint parts, GError **error);

/* The parts as one table, with a `section` column. */
extern const ThaReport tha_function_report;
