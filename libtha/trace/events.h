/* Cursors over a thread's events and slices. They read a block at a time, check what they give, and end a block
 * quietly where it is damaged. Each belongs to one thread of ours; any number can be open on a trace. */
#pragma once

#include "trace/trace.h"

/* See enum tha_event_tag. Only the fields of the tag are set. Times never fall, and lie in the thread's life. */
typedef struct {
    enum tha_event_tag tag;
    guint32 depth; /* timed calls open around it; for ENTER and EXIT, not counting that call */
    guint64 time;  /* WAIT and LONG_CALL: when it ended; it began at time - wall */
    guint32 context;
    guint32 object;           /* WAIT, RELEASE, WAKE, MARK */
    enum tha_tally_kind kind; /* WAIT */
    guint32 taker;            /* RELEASE */
    guint32 flags;            /* WAIT, RELEASE: enum tha_event_flag */
    guint64 address;          /* WAIT, RELEASE, WAKE */
    guint64 wall;             /* WAIT, LONG_CALL. RELEASE: how long it was held */
    guint64 off;              /* WAIT, LONG_CALL, OFF */
    guint64 amount;           /* WAIT */
} ThaEvent;

/* An EXIT has no context: keep a stack, or use analysis/calls/calls.h. */
#define THA_EVENT_BIT(tag) (1u << ((tag) >> 2))
#define THA_EVENTS_ALL G_MAXUINT32

/* The index: one entry for each block of a thread's events, in order. */
typedef struct {
    guint64 offset;
    guint64 time; /* no event in it is earlier, and none in the blocks before it later */
    guint32 size;
    guint32 depth;  /* timed calls open at its start */
    guint32 absent; /* THA_EVENT_BITs of tags that it is known not to hold. Atomic: set when it is first read */
} ThaBlock;

const ThaBlock *tha_thread_get_event_blocks(const ThaThread *thread, guint *n_blocks);
/* The first block that can hold an event at or after `time`. */
guint tha_thread_find_event_block(const ThaThread *thread, guint64 time);

typedef struct ThaEventCursor ThaEventCursor;

/* Gives the events at or after `from` whose tags are in `mask`, a sum of THA_EVENT_BITs. */
ThaEventCursor *tha_event_cursor_new(const ThaThread *thread, guint64 from, guint32 mask);
/* Likewise for `n_blocks` blocks from `first`: for sharing a thread's events between cores. */
ThaEventCursor *tha_event_cursor_new_for_blocks(const ThaThread *thread, guint first, guint n_blocks, guint32 mask);
/* NULL at the end. The event is good until the next call. */
const ThaEvent *tha_event_cursor_next(ThaEventCursor *cursor);
void tha_event_cursor_free(ThaEventCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaEventCursor, tha_event_cursor_free)

/* What a node or tally grew by. `index` is into the thread's nodes or tallies; a node has only `count`. */
typedef struct {
    guint32 index;
    guint64 count;
    guint64 wall;
    guint64 off;
    guint64 amount;
} ThaGrowth;

/* What a tally grew by in the thread's whole life. */
ThaGrowth tha_thread_get_total(const ThaThread *thread, guint tally);

/* A thread's slices follow one another from its start to its end and add up to its totals, always: the cursor
 * makes the last ones from what the recorded ones leave. */
typedef struct {
    guint64 start;
    guint64 end;
    const ThaGrowth *nodes;
    guint n_nodes;
    const ThaGrowth *tallies;
    guint n_tallies;
} ThaSlice;

typedef struct ThaSliceCursor ThaSliceCursor;

ThaSliceCursor *tha_slice_cursor_new(const ThaThread *thread);
/* NULL at the end. The slice is good until the next call. */
const ThaSlice *tha_slice_cursor_next(ThaSliceCursor *cursor);
void tha_slice_cursor_free(ThaSliceCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaSliceCursor, tha_slice_cursor_free)
