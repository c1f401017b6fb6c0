/* The first page of a trace, for `tha summary` and the viewer: where the time went, and what to look at next.
 * Text is raw: show it through report/table/text.h. */
#pragma once

#include "analysis/profile/profile.h"
#include "report/metric.h"

#define THA_SUMMARY_MAX_FUNCTIONS 8
#define THA_SUMMARY_MAX_FINDINGS 5

/* Where to see more: a command, or the viewer's page of the same name. */
typedef struct {
    const char *view;    /* "blame", "stacks", "io", "path", "prof" or "advise" */
    const char *command; /* the whole command line, quoted for a shell */
    const char *lock;    /* the value of its --lock option, or NULL */
    ThaRange range;      /* of its --from and --to, or zeros */
} ThaSummaryLink;

typedef struct {
    const char *kind;  /* "deadlock", "lock", "imbalance", "serial", "tiny_io" or "cores" */
    const char *title; /* a few words, with no full stop */
    const char *text;  /* sentences, with the numbers */
    guint64 time;      /* on the critical path */
    double share;      /* that time as a part of the run, from 0 to 1 */
    ThaSummaryLink link;
} ThaSummaryFinding;

typedef struct {
    const ThaMetric *metric;
    ThaCost cost;
    guint64 time;
    double share; /* of all threads' time */
} ThaSummaryState;

typedef struct {
    const ThaFunction *function;
    const ThaCosts *own; /* over all threads */
    double share;        /* of the CPU time */
} ThaSummaryFunction;

typedef struct {
    ThaProfile *profile;  /* has the trace, the elapsed time and the totals */
    const char *headline; /* "ran for 1.08 s with 6 threads" */
    double cores_used;    /* on average */
    guint cores;          /* that it could run on */
    GArray *states;       /* ThaSummaryState, longest first, without those under 0.1% */
    GArray *functions;    /* ThaSummaryFunction, by CPU time */
    GArray *findings;     /* ThaSummaryFinding, worst first; none for a healthy program */
    const char *overhead; /* a sentence if tracing slowed the program much, else NULL */
    ThaSummaryLink overhead_link;
    GStringChunk *strings;
} ThaSummary;

/* For the query's threads, range and hidden functions. */
ThaSummary *tha_summary_new(const ThaTrace *trace, const ThaQuery *query, GCancellable *cancellable,
                            GError **error);
void tha_summary_free(ThaSummary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaSummary, tha_summary_free)
