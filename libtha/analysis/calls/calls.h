/* Single calls and waits, from the events: timed calls, folded calls that proved long, recorded waits, and those
 * of each that were still open at the end. */
#pragma once

#include "trace/numbers.h"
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
    guint32 object;           /* of a wait, as is the next */
    guint64 amount;
} ThaCall;

/* By start; of calls that start together, by thread and then callers first. */
static inline int tha_call_compare_starts(const ThaCall *a, const ThaCall *b)
{
    if (a->start != b->start)
        return THA_COMPARE(a->start, b->start);
    if (a->thread != b->thread)
        return THA_COMPARE(a->thread->index, b->thread->index);
    return THA_COMPARE(a->depth, b->depth);
}

/* All of these take the calls that overlap the query's range, whole, in its threads, lasting at least min_time;
 * if it names a function, only that function's calls and own waits. Hidden functions are left out. Memory does not
 * grow with the number of calls. */

/* Gives them in order of start; at most `limit` if that is set. It ends early when cancelled. */
typedef struct ThaCallCursor ThaCallCursor;

ThaCallCursor *tha_call_cursor_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable,
                                   GError **error);
/* Appends the next `count` to an array of ThaCall, or fewer at the end. */
void tha_call_cursor_read(ThaCallCursor *cursor, GArray *calls, guint count);
void tha_call_cursor_free(ThaCallCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaCallCursor, tha_call_cursor_free)

/* The same one by one. Return FALSE to stop. */
typedef gboolean (*ThaCallFunc)(const ThaCall *call, gpointer data);
gboolean tha_calls_foreach(const ThaTrace *trace, const ThaQuery *query, ThaCallFunc func, gpointer data,
                           GCancellable *cancellable, GError **error);

/* In no set order and with no limit, on all cores. `func` is called on several threads at once, each with its own
 * `worker`, which is below g_get_num_processors(). */
typedef void (*ThaCallScanFunc)(const ThaCall *calls, guint n_calls, guint worker, gpointer data);
gboolean tha_calls_scan(const ThaTrace *trace, const ThaQuery *query, ThaCallScanFunc func, gpointer data,
                        GCancellable *cancellable, GError **error);
