/* What to show of a trace. Options and gestures fill the same struct; all zeros means everything.
 * A query owns its strings, and holds no pointers into a trace, so it outlives a reload. */
#pragma once

#include "trace/trace.h"

typedef enum {
    THA_LEVEL_FUNCTION,
    THA_LEVEL_THREAD,
    THA_LEVEL_PROCESS,
    THA_LEVEL_PROGRAM,
} ThaLevel;

/* The times from `from` up to `to`. A `to` of 0 is the end of the trace. */
typedef struct {
    guint64 from;
    guint64 to;
} ThaRange;

typedef struct {
    /* What is measured. Lists end with NULL; a NULL list does not restrict. */
    GStrv processes; /* each a pid, "rank:N", a program's name, or "#N" for ThaProcess.index */
    GStrv threads;   /* each a label, name (or glob), tid, "main", "PID/label", or "#N" for ThaThread.index */
    GStrv hide;      /* globs on function or library names: the frame goes, and its parent gets its own share */
    ThaRange range;

    /* What is listed. */
    char *function; /* a name in any style, a symbol, a glob, or "#N" for ThaFunction.index */
    double min_cpu; /* percent of the program's CPU time */
    guint64 min_time;
    guint depth; /* 0 for all */
    guint limit; /* 0 for the default */
    ThaLevel level;
    gboolean merge_threads;

    /* How. */
    ThaNameStyle names;
    GStrv metrics;
    GStrv columns;
    char *sort;
} ThaQuery;

ThaQuery *tha_query_copy(const ThaQuery *query);
void tha_query_clear(ThaQuery *query);
void tha_query_free(ThaQuery *query);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ThaQuery, tha_query_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaQuery, tha_query_free)

/* Makes the query name exactly this one; NULL lifts the restriction. */
void tha_query_set_process(ThaQuery *query, const ThaProcess *process);
void tha_query_set_thread(ThaQuery *query, const ThaThread *thread);
void tha_query_set_function(ThaQuery *query, const ThaFunction *function);

/* These fail with THA_ERROR_USAGE and the valid choices if something named is not in the trace. */

/* The ThaThreads that `processes` and `threads` name, in the trace's order. */
GPtrArray *tha_query_select_threads(const ThaQuery *query, const ThaTrace *trace, GError **error);
/* A flag for each ThaFunction.index: whether `function` names it. All are set if that is NULL. Free it. */
guint8 *tha_query_select_functions(const ThaQuery *query, const ThaTrace *trace, GError **error);
/* The range cut to the trace, with `to` filled in. */
gboolean tha_query_get_range(const ThaQuery *query, const ThaTrace *trace, ThaRange *range, GError **error);

/* Likewise a flag for each function: whether `hide` names it. Free it. */
guint8 *tha_query_select_hidden(const ThaQuery *query, const ThaTrace *trace);
