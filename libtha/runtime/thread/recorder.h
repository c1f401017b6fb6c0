/* All that the runtime knows of one thread. Only that thread changes it.
 *
 * Fast paths run while `gate` equals the beacon, and are written so that a signal handler may interrupt them at
 * any instruction. Everything else happens in a step (steps.h), which closes the gate. */
#pragma once

#include "format/format.h"
#include "runtime/base/clock.h"
#include "runtime/base/containers.h"
#include "runtime/process/process.h"

#define GATE_CLOSED UINT64_MAX
/* The gate differs from the beacon by just this while hooks take probes (probes.h). */
#define GATE_AJAR (UINT64_C(1) << 63)

/* The top bits of a node's `calls` and a tally's `count`. Either one keeps the fast paths off it. */
#define COUNT_CLEAN (UINT64_C(1) << 63) /* unchanged in this slice */
#define COUNT_TIMED (UINT64_C(1) << 62) /* not folded */

#define FIRST_ARC_SLOTS 512
#define TALLY_CACHE_SLOTS 1024
#define MAX_UNSETTLED 4
#define MAX_UNWOUND_DEPTH 1024

/* The first word of a key in `index`. */
enum index_kind {
    INDEX_CHILD = 1,
    INDEX_REENTRY,
    INDEX_ALIASES,
    INDEX_CATCHER,
    INDEX_TALLY,
    INDEX_LOCK_PLACE,
    INDEX_GLOBAL_LOCK,
    INDEX_FRAME_SIZE,
    INDEX_UNWOUND,
};
#define INDEX_KEY(kind, value) ((uint64_t)(kind) << 56 | (uint64_t)(value))

struct stream {
    uint8_t *cursor;
    uint8_t *end;
    uint32_t block_size;
    uint32_t blocks;
};

/* The unused part of the newest block of fixed-size records. */
struct shelf {
    char *next;
    char *end;
    uint32_t block_size;
};

/* What a wrapped call is about to wait for. */
struct wait_target {
    uint8_t kind; /* enum tha_tally_kind */
    bool has_timeout;
    bool runs_tasks; /* events during it only interrupt it, from whatever depth of the stack */
    uint32_t object;
    uintptr_t address;
    uintptr_t mutex;
};

struct wait {
    struct tha_tally_record *tally; /* NULL when there is no wait */
    struct wait_target target;
    const void *call;
    const struct tha_frame *frame;
    uintptr_t sp;
    uint64_t began;
    uint64_t off;
    uint64_t paused;
    uint64_t bytes; /* set as it ends, to be tallied in the same slice as its time */
    struct watch *watch;
    bool detailed;       /* gets an event however short it is */
    bool ends_long_wait; /* others had waited long at this address when it began */
};

/* Waits too short to be worth reading the CPU clock; the next reading says how much of them was off it. */
struct unsettled {
    struct tha_tally_record *tally;
    uint64_t wall;
};

struct timing {
    uint64_t due;                   /* clocking at or after this time takes the full path */
    uint64_t threshold;             /* and so does a longer gap, which may hide time off the processor */
    struct tha_tally_record *owner; /* the RUN tally of the innermost timed call */
    uint64_t unsampled;             /* CPU time given to owners since the last HIT */
    uint64_t fixed;                 /* if not 0, the time of the step in progress */
    uint64_t sampled_at;
    uint64_t cpu_read_at;
    uint64_t cpu_offset; /* the thread's CPU clock plus this is its CPU time in the trace */
    uint64_t tracer;     /* the runtime's work since the last clocking */
    uint64_t unreported_off;
    uint64_t voluntary_switches;
    uint32_t clean_readings;
    uint32_t unsettled_count;
    struct unsettled unsettled[MAX_UNSETTLED];
};

struct burst {
    uint64_t ajar;    /* GATE_AJAR during a burst of probes, else 0 */
    uint64_t started; /* the cycle counter as the last hook ended, or 0 */
    uint64_t began;   /* these two are in cycles as well */
    uint64_t length;
    uint32_t taken;
    uint32_t ticks; /* seen between bursts */
};

/* Starts again from zero for each thread. */
struct recording {
    struct timing timing;
    struct clock clock;
    struct burst burst;
    struct stream events;
    uint64_t event_time;
    uint32_t announced_depth;
    bool paused;
    bool folds;
    bool in_flood; /* it has been refused a detail since the last tick */
    bool in_fiber;
    uint64_t detail_debt;
    uint64_t last_wake;

    struct wait wait;
    struct wait interrupted; /* by the signal handler that is running */
    struct tha_tally_record *folded_call;
    uintptr_t folded_call_sp;

    struct tha_frame *floor; /* the root, or the frame that switched to the running fiber */
    uint64_t unstacked;      /* open calls past the depth limit */
    uintptr_t last_catch;
    struct tha_frame *guessed_catcher; /* of last_catch */
    uint32_t merged_context;
    uint32_t arc_count;
    uint32_t unloads_seen;
    uintptr_t unwound_low; /* the part of the stack that unwinding has been through */
    uintptr_t unwound_high;
    struct shelf node_shelf;
    struct shelf tally_shelf;
    struct stream slices;
    uint64_t slice_start;
    struct tha_tally_record lost_tally; /* takes the counts once recording has stopped */
};

struct recorder {
    uint64_t gate;
    struct tha_frame *top;
    struct tha_node_record **arcs;    /* by scratch_key and function; linear probing */
    struct tha_node_record **guesses; /* the last arc taken, by trail; as many slots as `arcs` */
    uint64_t arc_mask;
    struct tha_live_record *live;
    struct tha_thread_record *thread;
    uintptr_t busy; /* the stack pointer of the step in progress, or 0 */
    uint64_t seen;  /* the beacon, as last acted on */
    uint32_t generation;
    uint32_t number;
    uint32_t deferred_count;

    struct recording now;

    /* These pass from an ended thread to a new one. */
    struct vector nodes;   /* struct node_entry, by id */
    struct vector tallies; /* pointers, by id */
    struct vector dirty_nodes;
    struct vector dirty_tallies;
    struct map index;
    struct tha_frame *root;
    uint64_t live_offset;
    struct deferred_step *deferred;
    struct saved_stack *fork_stack;
    struct tha_node_record **grown_arcs[16]; /* an interrupted hook may still read an old one */
    struct recorder *older;                  /* every recorder, for the keeper */
    struct recorder *next_ended;
    void *(*routine)(void *);
    void *routine_argument;

    struct tha_tally_record *tally_cache[TALLY_CACHE_SLOTS];
    struct tha_node_record *first_arcs[2 * FIRST_ARC_SLOTS];
    uintptr_t unwound_sites[MAX_UNWOUND_DEPTH];
};

/* Never NULL: a thread starts with a recorder whose gate is closed. */
extern HIDDEN THREAD_LOCAL struct recorder *current;

ALWAYS_INLINE bool gate_is_open(const struct recorder *recorder)
{
    return LOAD(beacon.word) == recorder->gate;
}

ALWAYS_INLINE bool gate_is_ajar(const struct recorder *recorder)
{
    return (LOAD(beacon.word) ^ GATE_AJAR) == recorder->gate;
}

/* Wrappers take their fast paths during a burst too, so that probes see them as they usually are. */
ALWAYS_INLINE bool gate_is_open_or_ajar(const struct recorder *recorder)
{
    return !((LOAD(beacon.word) ^ recorder->gate) & ~GATE_AJAR);
}

ALWAYS_INLINE bool count_is_folded_and_dirty(uint64_t count)
{
    return count <= THA_COUNT_MASK;
}
