/* A loaded trace: one or more processes on one time axis. It is immutable and may be shared between threads.
 *
 * Everything is checked on loading: each context id here is below its thread's n_contexts, no `off` exceeds
 * what its thread can have spent, and all times are nanoseconds since the first process started. Events and
 * slices stay on disk (trace/events.h). Strings are raw bytes, maybe not UTF-8. */
#pragma once

#include "format/format.h"
#include "trace/module.h"

#define THA_ERROR (tha_error_quark())
GQuark tha_error_quark(void);

typedef enum {
    THA_ERROR_NO_TRACE, /* nothing to read: exit status 1 */
    THA_ERROR_USAGE,    /* a wrong call, such as an unknown thread or function: exit status 2 */
} ThaError;

typedef struct ThaTrace ThaTrace;
typedef struct ThaProcess ThaProcess;
typedef struct ThaThread ThaThread;

/* A place in a thread's call tree, as recorded. Context 0 is the root and its own parent; any other's parent
 * has a lower id. */
typedef struct {
    const ThaFunction *function;
    guint32 parent;
    guint32 depth : 31;
    guint32 counted : 1; /* instrumented: its calls are known. Not so for unwound and sampled frames */
} ThaContext;

/* Calls from one context into another. In recursion the callee is not a child of the caller. */
typedef struct {
    guint32 caller;
    guint32 callee;
    guint64 calls;
} ThaNode;

/* See enum tha_tally_kind. `object` is for tha_process_get_object, except that in a HIT it is a context. */
typedef struct {
    guint32 context;
    guint32 object;
    enum tha_tally_kind kind;
    gboolean tail; /* it is of the time after the thread's `clocked`. Such tallies come last, in order of time */
    guint64 count;
    guint64 wall;
    guint64 off;
    guint64 amount;
    guint64 longest;
} ThaTally;

/* A CPU sample taken from outside the program. */
typedef struct {
    guint64 time;
    const ThaFunction *function; /* that ran; in an instrumented thread it need not be the context's */
    guint32 context;
    guint32 cpu; /* the time that it stands for */
} ThaSample;

/* See struct tha_object_record. */
typedef struct {
    enum tha_object_kind kind; /* 0 if its record is lost */
    const char *name;          /* "" for a lock */
    ThaModule *module;         /* that holds a global lock, or NULL */
    guint64 address;           /* in memory */
    guint64 module_address;    /* for tha_module_find_data */
    guint64 instances;
    ThaModule *site_module;  /* or NULL */
    guint64 site;            /* a return address in site_module */
    const ThaThread *thread; /* or NULL */
    guint32 context;         /* of that thread */
} ThaObject;

typedef struct {
    guint32 context;
    guint32 flags; /* enum tha_frame_flag */
    guint64 start; /* only with a flag */
} ThaFrame;

typedef struct {
    guint64 address;
    guint64 since; /* 0 if the hold is not timed */
    guint32 object;
    guint32 context;
} ThaHeldLock;

/* Where a thread was when the trace ended, or when it was loaded. Empty for a thread that was gone. */
typedef struct {
    ThaFrame *frames; /* outermost first, without the root; then those unwound from a wait */
    guint n_frames;
    guint32 context;               /* of the top frame, else 0 */
    enum tha_tally_kind wait_kind; /* or THA_TALLY_UNUSED; the wait began at the thread's `clocked` */
    guint32 wait_object;
    guint64 wait_address;
    guint64 wait_mutex;
    gboolean wait_has_timeout;
    ThaHeldLock *held;
    guint n_held;
    /* Of the time after `clocked`: the last pause if it still lasts, and the others, as if they came first. */
    guint64 paused_last;
    guint64 paused_first;
} ThaThreadState;

struct ThaThread {
    const ThaProcess *process;
    guint index;  /* in ThaTrace.threads */
    guint number; /* in ThaProcess.threads: the one that runs main, if known, then in order of creation */
    guint32 tid;
    const char *label; /* the `thread` key: the program's name, or 1, 2, ... */
    const char *name;  /* the `thread_name` key: what the program named it, else its start routine, else label */
    const ThaFunction *routine; /* or NULL */
    const ThaThread *creator;   /* or NULL */
    guint32 creator_context;    /* in the creator */
    guint64 handle;             /* its pthread_t, the address in a join; later threads reuse it */
    guint64 start;
    guint64 clocked; /* the last time that it read the clock */
    guint64 end;     /* its process's, unless `ended` */
    gboolean ended;
    gboolean recorded;     /* libtha ran in it; FALSE for a thread known only from samples */
    gboolean instrumented; /* it has counted contexts */

    /* No array of a thread or its state is NULL. */
    ThaContext *contexts;
    guint n_contexts; /* at least 1 */
    ThaNode *nodes;
    guint n_nodes;
    struct tha_probes *probes; /* of the first contexts */
    guint n_probes;
    double empty_probe; /* the mean of those with no code in them, in nanoseconds */
    /* Totals of the whole life. The time after `clocked` is in them too, as a last tally of its own: a thread
     * may have several with one kind, context and object. */
    ThaTally *tallies;
    guint n_tallies;
    ThaSample *samples; /* in order of time */
    gsize n_samples;
    ThaThreadState state;
};

typedef enum {
    THA_FATE_EXITED,
    THA_FATE_EXECED,
    THA_FATE_KILLED, /* or crashed */
    THA_FATE_RUNNING,
} ThaFate;

struct ThaProcess {
    const ThaTrace *trace;
    guint index; /* in ThaTrace.processes */
    const char *directory;
    const char *program; /* path */
    const char *name;    /* its base name */
    const char *host;
    guint32 pid;
    gint32 rank; /* or -1 */
    guint32 cores;
    guint32 flags; /* enum tha_process_flag */
    guint32 folded_call_ps;
    guint32 timed_call_ps;
    ThaFate fate;
    guint64 start;
    guint64 end;
    guint64 size; /* of its trace file */

    ThaThread **threads; /* by number */
    guint n_threads;
    ThaObject *objects; /* by id; objects[0] is a blank */
    guint n_objects;
};

struct ThaTrace {
    const char *name;       /* of the first process's program */
    guint64 duration;       /* until the last process ended */
    guint64 start_realtime; /* of time 0, in nanoseconds since 1970 */
    gboolean running;       /* some process still is: loading again gives more */
    gboolean instrumented;  /* some thread is */
    gboolean sampled;       /* some thread has samples */
    guint32 flags;          /* of all processes together */

    ThaProcess **processes; /* by rank, then start */
    guint n_processes;
    ThaThread **threads; /* by process, then number */
    guint n_threads;
    ThaFunction **functions; /* by name; those that some context, sample or thread refers to */
    guint n_functions;
    const ThaSample *idle_samples; /* of processors that had nothing to run; they have no function */
    gsize n_idle_samples;
    const ThaFunction *root;   /* [thread] */
    const ThaFunction *tracer; /* [tracer] */
    GStrv paths;               /* that it was loaded from */
    const char *const *notes;  /* sentences for the user; ends with NULL */
};

typedef struct {
    const char *executable;         /* -exec: a file to take names from, if it is of the traced build */
    const char *const *source_maps; /* "OLD=NEW" prefixes of source paths; ends with NULL */
    /* Called on any thread, one call at a time. */
    void (*progress)(double fraction, gpointer data);
    gpointer progress_data;
} ThaLoadOptions;

/* Each path is a trace or holds tha.* traces; children are included. With no paths (NULL or empty) it takes the
 * newest tha.* in the current directory. `options` may be NULL. */
ThaTrace *tha_trace_load(const char *const *paths, const ThaLoadOptions *options, GCancellable *cancellable,
                         GError **error);
ThaTrace *tha_trace_ref(const ThaTrace *trace);
void tha_trace_unref(ThaTrace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaTrace, tha_trace_unref)

/* NULL for 0 and for an id that the process does not have. */
const ThaObject *tha_process_get_object(const ThaProcess *process, guint32 id);

static inline const ThaFunction *tha_thread_get_function(const ThaThread *thread, guint32 context)
{
    return thread->contexts[context].function;
}

/* The kinds of wrapped calls, from THA_TALLY_MUTEX to THA_TALLY_SLEEP. */
static inline gboolean tha_tally_kind_is_wait(guint kind)
{
    return kind >= THA_TALLY_MUTEX && kind <= THA_TALLY_SLEEP;
}

/* The kinds whose `wall` times together cover a thread's life. */
static inline gboolean tha_tally_kind_is_time(guint kind)
{
    return kind >= THA_TALLY_RUN && kind <= THA_TALLY_SLEEP;
}

/* The recorded part of the time after `clocked`. */
static inline guint64 tha_thread_get_tail_start(const ThaThread *thread)
{
    return thread->clocked + thread->state.paused_first;
}

static inline guint64 tha_thread_get_tail_end(const ThaThread *thread)
{
    return MAX(thread->end, thread->clocked) - thread->state.paused_last;
}
