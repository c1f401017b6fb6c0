/* Every metric, defined once for tables, graphs and charts. */
#pragma once

#include "analysis/profile/profile.h"
#include "report/table/table.h"

/* By ThaLevel, then NULL. */
extern const char *const tha_level_names[];

typedef enum {
    THA_METRIC_INCLUSIVE = 1 << 0, /* KEY_incl */
    THA_METRIC_RATE = 1 << 1,      /* KEY_rate */
    THA_METRIC_SHARE = 1 << 2,     /* cpu_pct */
    THA_METRIC_STATE = 1 << 3,     /* one of the times that add up to `wall`, or an inclusive form of one */
    THA_METRIC_SYNC = 1 << 4,      /* a state that is part of sync_wait */
} ThaMetricFlags;

/* The program, a process, a thread, a function, a context or an interval, as far as metrics need to know it. */
typedef struct {
    const ThaCosts *own;
    const ThaCosts *inclusive; /* NULL if it is the same */
    guint64 program_cpu;       /* for cpu_pct */
    guint32 unmeasured;        /* a bit for each ThaCost that was not recorded, and is blank rather than zero */
} ThaSubject;

ThaSubject tha_subject_of(const ThaProfile *profile, const ThaCosts *own, const ThaCosts *inclusive);

typedef struct ThaMetric ThaMetric;

struct ThaMetric {
    const char *key;
    const char *title; /* short, for a column or a legend */
    ThaUnit unit;
    const char *help; /* a sentence */
    ThaMetricFlags flags;
    const ThaMetric *base; /* the plain form: itself, unless it is INCLUSIVE, RATE or SHARE */
    guint32 costs;         /* a bit for each ThaCost that the base is the sum of */
};

/* In the order of the manual: the plain forms, each followed by its others. */
guint tha_metric_count(void);
const ThaMetric *tha_metric_at(guint index);

/* In any letter case. NULL, with THA_ERROR_USAGE that lists the keys, if there is none. `error` may be NULL. */
const ThaMetric *tha_metric_find(const char *key, GError **error);

/* The ThaMetrics that the query names, or else those of `fallback`, such as "cpu,sync_wait". */
GPtrArray *tha_metric_select(const ThaQuery *query, const char *fallback, GError **error);

/* For what shows one amount both with and without callees: the plain form of the query's one metric. */
const ThaMetric *tha_metric_select_plain(const ThaQuery *query, const char *fallback, GError **error);

/* The plain metric that is just this cost. */
const ThaMetric *tha_metric_for_cost(ThaCost cost);

/* KEY_incl for KEY, or itself. */
const ThaMetric *tha_metric_inclusive(const ThaMetric *metric);

/* FALSE for allocations without THA_ALLOC=1, for example. */
gboolean tha_metric_is_measured(const ThaMetric *metric, const ThaTrace *trace);

/* Adds a note on how to record those of `metrics` that the trace lacks. */
void tha_metric_note_unmeasured(ThaTable *table, const ThaTrace *trace, const GPtrArray *metrics);

gboolean tha_metric_is_estimate(const ThaMetric *metric, const ThaCosts *costs);

/* The base's value, which adds up: for flame graphs and comparisons. */
guint64 tha_metric_amount(const ThaMetric *metric, const ThaCosts *costs);

ThaValue tha_metric_get(const ThaMetric *metric, const ThaSubject *subject);

/* Inclusive forms apply only to functions. */
gboolean tha_metric_applies(const ThaMetric *metric, ThaLevel level);

/* In a graph a time is a percentage of each interval, and anything else is per second. */
ThaUnit tha_metric_graph_unit(const ThaMetric *metric);
double tha_metric_graph_value(const ThaMetric *metric, const ThaCosts *costs, guint64 interval);

/* A column with the metric's key, title, unit and help, and the metric as its `data`. */
ThaColumn tha_metric_column(const ThaMetric *metric, ThaColumnFlags flags);
