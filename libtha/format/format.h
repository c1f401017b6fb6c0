/* The trace on disk: constants and structs shared by the runtime and the reader.
 *
 * tha.PID/trace is a header followed by blocks. The program writes it through a shared mapping, so any
 * instant of it is a valid trace: space starts as zeros, and the field that makes a record count is written
 * last. Integers are little-endian. Times are nanoseconds since the header's start_monotonic. Fields named
 * `scratch` are the runtime's own. */
#pragma once

#include <stdint.h>

#define THA_FORMAT_MAGIC "THATRACE"
#define THA_FORMAT_VERSION 1
#define THA_TRACE_FILE "trace"

/* The runtime's own thread. perf reports its renaming in order with the samples, however often recording pauses. */
#define THA_KEEPER_NAME "tha"
#define THA_PAUSED_KEEPER_NAME "tha paused"

/* ---- The process ---- */

enum tha_ending {
    THA_ENDING_NONE, /* killed, or running: a running process holds an fcntl write lock on the file */
    THA_ENDING_EXIT,
    THA_ENDING_EXEC,
};

enum tha_process_flag {
    THA_PROCESS_FORKED = 1 << 0,
    THA_PROCESS_UNFOLDED = 1 << 1,         /* THA_FOLD=0 */
    THA_PROCESS_ALLOCATIONS = 1 << 2,      /* THA_ALLOC=1 */
    THA_PROCESS_UNWOUND = 1 << 3,          /* waits outside instrumented code have their stacks */
    THA_PROCESS_COARSENED = 1 << 4,        /* detail was dropped to keep THA_MAX_SIZE; totals are whole */
    THA_PROCESS_STOPPED = 1 << 5,          /* recording ended early, for the reason in stop_errno */
    THA_PROCESS_MERGED_RECURSION = 1 << 6, /* inclusive times inside cycles may be too low */
    THA_PROCESS_MERGED_CONTEXTS = 1 << 7,  /* some calls are under THA_NODE_MERGED */
    THA_PROCESS_MERGED_OBJECTS = 1 << 8,   /* some locks or files are tallied as object 0 */
    THA_PROCESS_TOO_DEEP = 1 << 9,         /* calls past the depth limit were counted but not stacked */
    THA_PROCESS_STDIO_UNSEEN = 1 << 10,    /* this libc's stdio could not be followed */
    THA_PROCESS_BYPASSED = 1 << 11,        /* libc comes before libtha, and its calls could not be redirected */
    THA_PROCESS_OWN_ALLOCATOR = 1 << 12,   /* the executable has its own malloc, whose blocks are not counted */
    THA_PROCESS_STARTED_PAUSED = 1 << 13,
};

struct tha_file_header {
    char magic[8];
    uint32_t version;
    uint32_t flags; /* enum tha_process_flag */
    uint32_t pid;
    uint32_t parent_pid;
    int32_t rank;   /* in an MPI job, else -1 */
    uint32_t cores; /* that the process may run on */
    uint64_t start_monotonic;
    uint64_t start_realtime;
    uint64_t alive;  /* when the process was last known to run; a thread's `clocked` may be later */
    uint64_t length; /* of the file that is in use, header included: a shorter file was cut */
    uint32_t ending; /* enum tha_ending */
    uint32_t stop_errno;
    uint32_t paused;         /* the wish: `tha control` writes it, then rings the doorbell */
    uint32_t folded_call_ps; /* what the hooks add to a folded call, in picoseconds; 0 if not measured */
    uint32_t timed_call_ps;  /* and to a timed one */
    uint32_t doorbell;       /* a shared futex: add 1 and wake it */
    uint32_t pause_applied;  /* the value of `paused` that is in force */
    uint8_t reserved[20];
    uint64_t pause_changed; /* when `pause_applied` last did, or 0 */
    uint64_t paused_total;  /* up to then */
    char host[64];
    char program[320]; /* path of the executable; its tail, if longer */
};

/* ---- Blocks ---- */

#define THA_BLOCK_MAGIC 0x6b6c4254u
#define THA_BLOCK_ALIGN 64

enum tha_block_type {
    THA_BLOCK_PADDING = 1,
    THA_BLOCK_MODULE,  /* struct tha_module_record; `first` is its id, from 1 */
    THA_BLOCK_OBJECT,  /* struct tha_object_record; `first` is its id, from 1 */
    THA_BLOCK_THREAD,  /* struct tha_thread_record */
    THA_BLOCK_NODES,   /* struct tha_node_record[]; `first` is the id of the first, from 0 in each thread */
    THA_BLOCK_TALLIES, /* struct tha_tally_record[]; likewise */
    THA_BLOCK_SLICES,  /* enum tha_slice_tag entries; `first` is the block's place in the thread's stream */
    THA_BLOCK_EVENTS,  /* enum tha_event_tag entries; likewise */
    THA_BLOCK_LIVE,    /* struct tha_live_record. Passes from thread to thread: reach it through `live` */
    THA_BLOCK_FRAMES,  /* struct tha_frames_record; likewise */
};

struct tha_block_header {
    uint32_t magic;
    uint32_t size;   /* header included; a multiple of THA_BLOCK_ALIGN */
    uint32_t type;   /* enum tha_block_type */
    uint32_t thread; /* 0 is the first thread; the rest rise in order of creation, maybe with gaps */
    uint32_t first;
    uint32_t depth; /* EVENTS: timed calls open when the block starts */
    uint64_t time;  /* EVENTS: what the first event's delta adds to */
};

/* ---- Modules ---- */

/* Beside the trace, module-ID.sym holds the symbols of each module that a record refers to. module-ID.elf,
 * if there, is a hard link to a module that has DWARF: check its build id, as it can be overwritten. */
#define THA_MODULE_PREFIX "module-"
#define THA_SYMBOLS_SUFFIX ".sym"
#define THA_ELF_SUFFIX ".elf"
#define THA_SYMBOLS_MAGIC "THASYMS1"
/* While `tha record` runs, this directory beside the traces has a link to the symbols of each file. Readers ignore
 * it. */
#define THA_SHARED_SYMBOLS "shared-symbols"

struct tha_module_record {
    uint64_t start; /* of its segments in memory, .bss included. A later module may reuse the addresses */
    uint64_t end;
    uint64_t bias;      /* address in memory minus address in the file's symbols */
    uint64_t file_size; /* these two identify a file that has no build id */
    uint64_t file_mtime;
    uint32_t build_id_size;
    uint8_t build_id[36];
    char path[]; /* ends with a zero byte */
};

/* Followed by the module's .symtab (else .dynsym) as Elf64_Sym[], then by its string table. */
struct tha_symbols_header {
    char magic[8];
    uint64_t symbols_size;
    uint64_t strings_size;
    uint64_t only_dynamic; /* the module is stripped: a separate debug file may know more */
};

/* ---- Objects: what threads wait for ---- */

enum tha_object_kind {
    THA_OBJECT_MUTEX = 1,
    THA_OBJECT_RWLOCK,
    THA_OBJECT_SPINLOCK,
    THA_OBJECT_SEMAPHORE,
    THA_OBJECT_CONDITION,
    THA_OBJECT_BARRIER,
    THA_OBJECT_FUTEX,
    THA_OBJECT_FILE,
    THA_OBJECT_PIPE,
    THA_OBJECT_SOCKET,
    THA_OBJECT_LABEL, /* the text of a tha_mark */
};

/* A lock in a module's data is an object by itself. Other locks share one for each place where they were
 * initialised or first used; events tell them apart by address. */
struct tha_object_record {
    uint32_t kind;   /* enum tha_object_kind */
    uint32_t module; /* that holds `address`, or 0 for a lock that is named by its place */
    uint64_t address;
    uint64_t instances;
    uint64_t site; /* the place: a return address, and the context that was current */
    uint32_t site_module;
    uint32_t thread;
    uint32_t context;
    uint32_t reserved;
    char name[]; /* of a file, pipe, socket or label; ends with a zero byte */
};

/* ---- Threads ---- */

#define THA_NO_THREAD UINT32_MAX

/* A stretch is the program's code between one hook and the next. Probes measure it up to this many nanoseconds, and
 * ticks beyond. */
#define THA_SHORT_STRETCH UINT64_C(2000)
#define THA_PROBE_UNITS 8 /* in a nanosecond */

/* The lengths of a sample of stretches. Both fields may be halved together: only the mean counts. */
struct tha_probes {
    uint32_t count;
    uint32_t time; /* their sum, in THA_PROBE_UNITS, with that of reading the clock */
};

/* Up to `clocked`, the thread's time is all in its tallies. From there to its end (or, if it has none, the
 * process's) it was in the live record's wait, or else in its top frame with the CPU time that `polled_cpu` shows,
 * or paused. */
struct tha_thread_record {
    uint32_t tid;     /* 0 if the thread never ran */
    uint32_t creator; /* THA_NO_THREAD if not seen */
    uint32_t creator_context;
    uint32_t routine_module;
    uint64_t routine; /* start routine, or 0 */
    uint64_t handle;  /* its pthread_t: the address in a THA_TALLY_JOIN wait. Later threads reuse it */
    uint64_t start;
    uint64_t end;            /* 0 until it ends; destructors can take `clocked` past it */
    uint64_t clocked;        /* the last time that the thread read the clock */
    uint64_t clocked_off;    /* clocked - start - clocked_off is the thread's CPU clock at `clocked` */
    uint64_t clocked_paused; /* how long the process had been paused, in all, at `clocked` */
    uint64_t polled_at;      /* the thread's CPU clock as last read from outside it */
    uint64_t polled_cpu;
    uint64_t live;     /* file offset of its LIVE block, or 0 once the thread is gone */
    uint32_t merged;   /* later threads that continued this record for lack of room; the gaps are PAUSED */
    uint32_t deferred; /* events of signal handlers that interrupted the runtime, not yet recorded */
    char name[16];     /* empty unless the program named it */
    struct tha_probes empty_probes; /* with no code in them; if there are none, the nodes' probes mean nothing */
};

struct tha_held_lock {
    uint64_t address;
    uint64_t since; /* moved on by each pause; 0 if the hold is not timed */
    uint32_t object;
    uint32_t context; /* that took it */
    uint64_t scratch;
};

#define THA_MAX_HELD 24

struct tha_live_record {
    uint32_t wait_kind; /* enum tha_tally_kind of the call that the thread is in, or 0 */
    uint32_t wait_object;
    uint64_t wait_address;
    uint64_t wait_mutex; /* address of a condition wait's mutex */
    uint32_t wait_has_timeout;
    uint32_t wait_context; /* if not 0: unwound, and so deeper than the top frame's */
    uint32_t reserved;
    uint32_t held_count;
    uint64_t frames; /* file offset of the first FRAMES block */
    struct tha_held_lock held[THA_MAX_HELD];
};

enum tha_frame_flag {
    THA_FRAME_TIMED = 1 << 0,     /* `start` is exact */
    THA_FRAME_WATCHED = 1 << 1,   /* folded, and found open by a tick; `start` is an estimate */
    THA_FRAME_ANNOUNCED = 1 << 2, /* has an ENTER event */
};

struct tha_frame {
    uint64_t scratch_function;
    uint64_t open; /* 0 in a frame that is not on the stack */
    uint32_t scratch_site;
    uint32_t scratch_trail;
    uint32_t context;
    uint32_t flags; /* enum tha_frame_flag */
    uint64_t start; /* only with a flag */
    uint64_t scratch_off;
    uint64_t scratch;
};

/* The stack, outermost first: frames[1...] of each block in turn, up to two closed frames in a row. A lone
 * closed frame was being pushed or popped when a signal came. The first block's frames[1] is the root. */
struct tha_frames_record {
    uint64_t next; /* file offset, or 0 if deeper frames are not in the file */
    uint64_t scratch[3];
    struct tha_frame frames[];
};

/* ---- The tree of calling contexts ---- */

enum tha_node_kind {
    THA_NODE_UNUSED,
    THA_NODE_ROOT,   /* node 0 */
    THA_NODE_CALL,   /* `function` is the function's address */
    THA_NODE_CODE,   /* from unwinding: `function` is an address inside the function; calls are unknown */
    THA_NODE_MERGED, /* child of the root; stands for the callers of contexts past the limit */
};

#define THA_COUNT_MASK (UINT64_MAX >> 2)

/* A node counts the calls from context `parent` that led to context `context`. If `context` is the node's own
 * id, the node is also that context, and `parent` (always a lower id) is its place in the tree. Otherwise it
 * is one more arc into an older context of the same function: from the same parent, or by recursion.
 * Recursion returns to an older context only if that has the same set of functions on its stack, so a
 * function's inclusive share is the sum of the contexts that have it anywhere on their path. */
struct tha_node_record {
    uint64_t function;
    uint64_t scratch_key;
    uint64_t calls; /* & THA_COUNT_MASK */
    uint32_t context;
    uint32_t parent;
    uint32_t id;
    uint16_t module; /* 0 if unknown */
    uint8_t kind;    /* enum tha_node_kind */
    uint8_t reserved;
    struct tha_probes probes; /* taken while this context was on top */
};

/* ---- Tallies: the totals of one kind, in one context, on one object ---- */

/* In the kinds from RUN to SLEEP, `wall` is elapsed time and `off` the part of it off the processor; together
 * they cover the thread's life once. `off` can reach a wait's tally up to a tick after its `wall`. */
enum tha_tally_kind {
    THA_TALLY_UNUSED,
    /* Outside wrapped calls. count: timed calls. `off` is the context's own other_wait. wall - off is CPU time
     * with this context as the innermost timed call, so it includes the folded calls below it: HIT divides it. */
    THA_TALLY_RUN,
    THA_TALLY_TRACER, /* the runtime's own measured work; context 0 */
    THA_TALLY_PAUSED, /* not recorded; context 0 */
    /* Wrapped calls. count: calls, or for locks and semaphores the calls that found it taken. `off` is the wait
     * metric, and wall - off the context's CPU time. longest: one call's wall. amount: bytes moved. */
    THA_TALLY_MUTEX,
    THA_TALLY_JOIN,
    THA_TALLY_SEMAPHORE,
    THA_TALLY_CONDITION,
    THA_TALLY_RDLOCK,
    THA_TALLY_WRLOCK,
    THA_TALLY_BARRIER,
    THA_TALLY_FUTEX,
    THA_TALLY_SPIN, /* its `off` is other_wait */
    THA_TALLY_READ,
    THA_TALLY_WRITE,
    THA_TALLY_POLL,
    THA_TALLY_SLEEP,
    /* Ticks that found this context on top while `object`, a context, was the innermost timed call.
     * count: ticks. amount: the CPU time that they stand for. wall: the part of it for ticks that came
     * THA_SHORT_STRETCH or more before the next hook. */
    THA_TALLY_HIT,
    /* count: acquisitions of a mutex, rwlock, spinlock or semaphore, also those that end a condition wait.
     * wall: hold time by the clock. amount: further hold time, estimated from ticks; not 0 once holds fold.
     * longest: one hold. */
    THA_TALLY_HOLD,
    THA_TALLY_ALLOCATION, /* count, and bytes in `amount` */
    THA_TALLY_KINDS
};

struct tha_tally_record {
    uint32_t context;
    uint32_t object;
    uint32_t id;
    uint8_t kind; /* enum tha_tally_kind */
    uint8_t scratch_window_calls;
    uint16_t reserved;
    uint64_t count; /* & THA_COUNT_MASK */
    uint64_t wall;
    uint64_t off;
    uint64_t amount;
    uint64_t longest;
    uint64_t scratch_window_time;
};

/* ---- Streams ----
 *
 * An entry is a tag byte and the listed fields as unsigned LEB128. Entries do not span blocks, and a zero tag
 * ends the block. */

/* Slices say when the counters grew. They follow one another from the thread's start; what the totals hold
 * beyond the last END belongs to the time from there to `clocked`. A long wait or call is a slice by itself,
 * and a slice usually ends where recording pauses or resumes. */
enum tha_slice_tag {
    THA_SLICE_NODE = 1, /* node id, calls */
    THA_SLICE_TALLY,    /* tally id, count, wall, off, amount */
    THA_SLICE_END,      /* end time: closes the slice that the entries before it describe */
};

/* Events are the detail, and may be thinned; totals never come from them. `delta` advances the stream's time.
 * The two commonest have short forms, told from a tag by the low two bits of their first byte:
 *   32 bits: context << 14 | delta << 2 | THA_SHORT_ENTER
 *   16 bits: delta << 2 | THA_SHORT_EXIT */
#define THA_SHORT_ENTER 1u
#define THA_SHORT_EXIT 2u
#define THA_SHORT_ENTER_DELTA_BITS 12
#define THA_SHORT_ENTER_CONTEXT_BITS 18
#define THA_SHORT_EXIT_DELTA_BITS 14

enum tha_event_tag {
    /* delta, context. Folded calls may lie between it and the enclosing timed call. */
    THA_EVENT_ENTER = 1 << 2,
    /* delta: ends the innermost timed call. */
    THA_EVENT_EXIT = 2 << 2,
    /* delta, off: this much time up to now was spent off the processor and is in no WAIT event. It comes before
     * any EXIT at the same time. A call's CPU time is its wall less the `off` of the OFF and WAIT events in it. */
    THA_EVENT_OFF = 3 << 2,
    /* delta, context: a tick found this folded context on top. */
    THA_EVENT_TICK = 4 << 2,
    /* delta, context, wall, off: a long call with no ENTER ends now. Its start is known within a tick. */
    THA_EVENT_LONG_CALL = 5 << 2,
    /* delta, tally kind, context, object, address, wall, off, amount, flags: a wrapped call ends now. `amount`
     * is bytes, or the address of a condition wait's mutex. In a flood only some are written, and every long one.
     * Of a call that spans a pause, it is the part since recording resumed. */
    THA_EVENT_WAIT = 6 << 2,
    /* delta, object, address, context, taker, held, flags: a lock is released. `taker` is the context that took
     * it, `held` how long ago, less any pauses (0 if unknown). Written if a thread waited for it, or the hold was
     * long; in a flood only for some holds, and each that a tick fell in. */
    THA_EVENT_RELEASE = 7 << 2,
    /* delta, object, address, context: a signal, broadcast, post or futex wake while a thread waited, or the last
     * arrival at a barrier. */
    THA_EVENT_WAKE = 8 << 2,
    /* delta, label object, context. */
    THA_EVENT_MARK = 9 << 2,
};

enum tha_event_flag {
    THA_EVENT_FAILED = 1 << 0,    /* the call timed out, was interrupted or cancelled, or failed */
    THA_EVENT_ESTIMATED = 1 << 1, /* its start is known within a tick */
};

_Static_assert(sizeof(struct tha_file_header) == 512, "on disk");
_Static_assert(sizeof(struct tha_block_header) == 32, "on disk");
_Static_assert(sizeof(struct tha_module_record) == 80, "on disk");
_Static_assert(sizeof(struct tha_symbols_header) == 32, "on disk");
_Static_assert(sizeof(struct tha_object_record) == 48, "on disk");
_Static_assert(sizeof(struct tha_thread_record) == 128, "on disk");
_Static_assert(sizeof(struct tha_live_record) == 816, "on disk");
_Static_assert(sizeof(struct tha_frame) == 56, "on disk");
_Static_assert(sizeof(struct tha_frames_record) == 32, "on disk");
_Static_assert(sizeof(struct tha_node_record) == 48, "on disk");
_Static_assert(sizeof(struct tha_tally_record) == 64, "on disk");
