/* Costs by program, process, thread, function, context and arc, for a query's threads, range and hidden
 * functions. The query's other fields are for whoever lists the result. A profile is immutable, may be shared
 * between threads, and keeps its trace alive. */
#pragma once

#include "analysis/costs.h"
#include "trace/query.h"

/* A place in the call tree. They come in depth-first order from the root, [thread]; a parent's children are in
 * the order of their first calls, with one for each function. The first child of i is i + 1 if that is below
 * `end`, and the next sibling of a child c is contexts[c].end. Contexts with no cost in the range are left out. */
typedef struct {
    const ThaFunction *function;
    guint32 parent; /* the root's is 0 */
    guint32 end;    /* one past its last descendant */
    guint32 depth;
    guint32 row; /* its function, in ThaBreakdown.functions */
    const ThaCosts *own;
    const ThaCosts *incl;
} ThaContextCosts;

typedef struct {
    const ThaFunction *function;
    const ThaCosts *own;
    const ThaCosts *incl; /* recursion counted once */
} ThaFunctionCosts;

/* Calls from one function to another, or to itself. A recursive call that returns to an older context has calls
 * and no time of its own. */
typedef struct {
    guint32 caller; /* in ThaBreakdown.functions */
    guint32 callee;
    guint64 calls;
    const ThaCosts *own;  /* of the callee, when called from the caller */
    const ThaCosts *incl; /* likewise; where the arc is on the stack twice, counted once */
} ThaArcCosts;

/* One thread, or several summed. */
typedef struct {
    const ThaThread *thread; /* NULL if summed */
    const ThaCosts *total;   /* the sum of the own costs; for a thread, wall is its life less any pauses */
    const ThaContextCosts *contexts;
    guint n_contexts;
    const ThaFunctionCosts *functions; /* in order of first appearance: functions[0] is [thread] */
    guint n_functions;
} ThaBreakdown;

typedef struct {
    const ThaProcess *process;
    ThaCosts total; /* of its selected threads, but wall is the process's elapsed time */
    const ThaBreakdown *const *threads;
    guint n_threads;
} ThaProcessCosts;

typedef struct {
    const ThaTrace *trace;
    ThaRange range;      /* with `to` filled in */
    ThaCosts total;      /* of the selected threads, but wall is the program's elapsed time */
    guint64 paused;      /* what that leaves out */
    guint64 program_cpu; /* of all threads in the range, selected or not: 100% for cpu_pct */
    const ThaProcessCosts *processes;
    guint n_processes;
    const ThaBreakdown *const *threads; /* the selected ones that lived in the range, in the trace's order */
    guint n_threads;
} ThaProfile;

/* Gives another reference to an equal profile, if one is in use. */
ThaProfile *tha_profile_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable,
                            GError **error);
ThaProfile *tha_profile_ref(const ThaProfile *profile);
void tha_profile_unref(ThaProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaProfile, tha_profile_unref)

/* NULL if the thread is not in the profile. */
const ThaBreakdown *tha_profile_get_thread(const ThaProfile *profile, const ThaThread *thread);
/* The sum of a process's threads, or with NULL of all. Made on first use. */
const ThaBreakdown *tha_profile_get_merged(const ThaProfile *profile, const ThaProcessCosts *process);

/* NULL if the function has no cost there. */
const ThaFunctionCosts *tha_breakdown_find_function(const ThaBreakdown *breakdown, const ThaFunction *function);
/* By caller, then callee. Made on first use. */
const ThaArcCosts *tha_breakdown_get_arcs(const ThaBreakdown *breakdown, guint *n_arcs);
/* For one thread: where a context of the ThaThread (as in events and tallies) is in the breakdown. One that is
 * hidden or left out gives its nearest ancestor that is there. */
guint32 tha_breakdown_map_context(const ThaBreakdown *breakdown, guint32 thread_context);
/* For one thread: its n_tallies tallies, cut to the range. `longest` is that of the whole run, or the tally's
 * wall if less. */
const ThaTally *tha_breakdown_get_tallies(const ThaBreakdown *breakdown);
