/* Single calls and waits, from the events: timed calls, folded calls that proved long, recorded waits, and those
 * of each that were still open at the end. */
#pragma once

#include "trace/query.h"

typedef enum {
    THA_CALL_ESTIMATED = 1 << 0, /* its start is known within a tick */
    THA_CALL_OPEN = 1 << 1,      /* it had not returned when the trace ended */
    THA_CALL_FAILED = 1 << 2,    /* a wait that timed out, was interrupted or failed */
} ThaCallFlags;

typedef struct {
    const ThaThread *thread;
    const ThaFunction *function; /* that was called; for a wait, that waited */
    guint64 start;
    guint64 wall; /* both inclusive */
    guint64 cpu;
    guint32 context;
    guint32 depth; /* 0 for an outermost call; a wait is one deeper than its function */
    ThaCallFlags flags;
    enum tha_tally_kind wait; /* THA_TALLY_UNUSED for a call */
    guint32 object;           /* of a wait, as are the next two */
    guint64 address;
    guint64 amount;
} ThaCall;

/* Return FALSE to stop. */
typedef gboolean (*ThaCallFunc)(const ThaCall *call, gpointer data);

/* All of these take the calls that overlap the query's range, whole, in its threads, lasting at least min_time;
 * if it names a function, only that function's calls and own waits. Hidden functions are left out. */

/* In order of start, callers first; at most `limit` if that is set. Memory does not grow with their number. */
gboolean tha_calls_foreach(const ThaTrace *trace, const ThaQuery *query, ThaCallFunc func, gpointer data,
                           GCancellable *cancellable, GError **error);
/* The same as an array of ThaCall. */
GArray *tha_calls_list(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable, GError **error);
/* In no set order and with no limit, which is much faster. `func` is called on several threads at once, each with
 * its own `worker`, which is below g_get_num_processors(). */
typedef void (*ThaCallScanFunc)(const ThaCall *calls, guint n_calls, guint worker, gpointer data);
gboolean tha_calls_scan(const ThaTrace *trace, const ThaQuery *query, ThaCallScanFunc func, gpointer data,
                        GCancellable *cancellable, GError **error);
