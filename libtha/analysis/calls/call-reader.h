/* Reads the calls that a query asks for from one thread, a block at a time; for calls.c. */
#pragma once

#include "analysis/calls/calls.h"
#include "trace/call-index.h"

typedef struct {
    ThaRange range;
    guint64 min_time;
    guint8 *functions; /* a flag for each function of the trace */
    guint8 *hidden;
} ThaCallFilter;

/* A context, as the filter sees it. */
typedef struct {
    const ThaFunction
        *function; /* its own or, if that is hidden, its nearest visible caller's; NULL if not wanted */
    guint32 depth; /* not counting hidden frames */
    gboolean visible;
} ThaFilteredContext;

typedef struct {
    const ThaThread *thread;
    const ThaCallFilter *filter;
    const ThaCallIndex *index;
    const ThaBlock *blocks;
    guint first_block; /* these may hold calls in the range */
    guint end_block;
    ThaFilteredContext *contexts;
    guint32 *spanning_depths; /* for each call of the index: the visible frames up to and with it */
} ThaCallReader;

/* NULL if the thread has nothing for the filter, or if cancelled. */
ThaCallReader *tha_call_reader_new(const ThaThread *thread, const ThaCallFilter *filter, GCancellable *cancellable);
void tha_call_reader_free(ThaCallReader *reader);

/* A call of the index; FALSE if it is not wanted. */
gboolean tha_call_reader_get_spanning(const ThaCallReader *reader, guint32 index, ThaCall *call);
/* Whether a block can hold a wanted call that is not in the index. */
gboolean tha_call_reader_wants_block(const ThaCallReader *reader, guint block);

/* Gives those calls in order of start, some at a time: a merge has a block open for each thread. */
typedef struct ThaBlockCalls ThaBlockCalls;

ThaBlockCalls *tha_block_calls_new(const ThaCallReader *reader, guint block);
/* They are good until the next call. NULL at the end. */
const ThaCall *tha_block_calls_next(ThaBlockCalls *calls, guint *count);
void tha_block_calls_free(ThaBlockCalls *calls);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaBlockCalls, tha_block_calls_free)
