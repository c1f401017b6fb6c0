/* The reports on who blocks whom, and what they share. */
#pragma once

#include "analysis/blocking/locks.h"
#include "report/report.h"

extern const ThaReport tha_summary_report;
extern const ThaReport tha_locks_report;
extern const ThaReport tha_blame_report;
extern const ThaReport tha_path_report;
extern const ThaReport tha_stacks_report;
extern const ThaReport tha_io_report;

#define THA_BLOCKING_OPTIONS (THA_OPTIONS_QUERY & ~THA_OPTION_MIN_CPU)
#define THA_LOCK_OPTION                                                                                            \
    {                                                                                                              \
        "lock", 0, "NAME", "only the locks of this name, which may have * and ?"                                   \
    }

/* A row's identity. Each of the three may be NULL. */
ThaRow tha_blocking_row(const ThaLock *lock, const ThaFunction *function, const ThaExample *example);

/* Sets the error for a --lock that names none of `locks`, an array of ThaLock. */
void tha_refuse_lock(const char *pattern, const GPtrArray *locks, GError **error);

/* Blank for NULL. */
ThaValue tha_value_function(const ThaFunction *function, ThaNameStyle style);

/* The labels of some ThaThreads, in the trace's order, with runs shortened: "server, 1-4, 7". */
char *tha_describe_threads(const GPtrArray *threads);
