/* The call graph. Its table is a forest: an entry for each function and cycle, with its arcs as children. */
#pragma once

#include "report/profile/cost-table.h"

extern const ThaReport tha_gprof_report;

/* In the order that they have in an entry's text. */
typedef enum {
    THA_GPROF_CALLER,
    THA_GPROF_FUNCTION, /* this and the next are entries */
    THA_GPROF_CYCLE,
    THA_GPROF_MEMBER,
    THA_GPROF_CALLEE,
} ThaGprofRole;

/* A function in one thread, or a cycle there as a whole. */
typedef struct {
    const char *name;
    ThaCostRow row;
    ThaGprofRole role;
    guint32 index;     /* its rank in the thread, from 1 */
    guint32 cycle;     /* or 0 */
    gboolean counted;  /* the next two are known */
    guint64 calls;     /* with the recursive ones */
    guint64 recursive; /* from the function to itself, or within the cycle */
    guint64 whole;     /* the thread's amount of the metric */
} ThaGprofEntry;

/* The table's items. An arc inside a cycle, or from a function to itself, has no costs. */
typedef struct {
    ThaCostRow row;
    const ThaGprofEntry *entry; /* that the line is in */
    const ThaGprofEntry *named;
    guint64 calls;
    ThaGprofRole role;
} ThaGprofLine;

/* The numbers of a line's `called`. */
typedef struct {
    gboolean known;
    guint64 calls;     /* with the recursive ones */
    guint64 recursive; /* not for an arc */
    guint64 of;        /* for an arc with costs: all the callee's calls that are not recursive */
} ThaGprofCalls;

ThaGprofCalls tha_gprof_line_get_calls(const ThaGprofLine *line);

/* The table's columns for the metric. */
typedef enum {
    THA_GPROF_SHARE,
    THA_GPROF_SELF,
    THA_GPROF_CHILDREN,
    THA_GPROF_AMOUNTS,
} ThaGprofAmount;

/* gprof's layout. `rows` gives the entries' order. */
gboolean tha_gprof_write_text(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error);
