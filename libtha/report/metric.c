#include "report/metric.h"

#define BIT(cost) (1U << THA_COST_##cost)
#define SYNC_COSTS ((2U << THA_COST_LAST_SYNC) - (1U << THA_COST_FIRST_SYNC))
#define WAIT_COSTS ((2U << THA_COST_LAST_STATE) - (2U << THA_COST_CPU))
#define SYNC_STATE (THA_METRIC_STATE | THA_METRIC_SYNC)
#define IO_COSTS (BIT(READ_BYTES) | BIT(READ_OPS) | BIT(WRITE_BYTES) | BIT(WRITE_OPS))

const char *const tha_level_names[] = {
    [THA_LEVEL_FUNCTION] = "function",
    [THA_LEVEL_THREAD] = "thread",
    [THA_LEVEL_PROCESS] = "process",
    [THA_LEVEL_PROGRAM] = "program",
    NULL,
};

/* The plain forms. The others are derived from them. */
static const struct {
    const char *key;
    const char *title;
    ThaUnit unit;
    guint32 costs;
    ThaMetricFlags flags;
    const char *help;
} definitions[] = {
    {"calls", "Calls", THA_UNIT_COUNT, BIT(CALLS), 0, "Calls of instrumented functions; always exact."},
    {"cpu", "CPU", THA_UNIT_TIME, BIT(CPU), THA_METRIC_STATE, "Time running on a processor."},
    {"wall", "Wall", THA_UNIT_TIME, BIT(WALL), 0, "Elapsed time, running or not."},
    {"mutex_wait", "Mutex wait", THA_UNIT_TIME, BIT(MUTEX_WAIT), SYNC_STATE, "Time suspended waiting for a mutex."},
    {"join_wait", "Join wait", THA_UNIT_TIME, BIT(JOIN_WAIT), SYNC_STATE,
     "Time suspended waiting for a thread to end."},
    {"sem_wait", "Sem wait", THA_UNIT_TIME, BIT(SEM_WAIT), SYNC_STATE, "Time suspended on a semaphore."},
    {"cond_wait", "Cond wait", THA_UNIT_TIME, BIT(COND_WAIT), SYNC_STATE,
     "Time suspended on a condition variable."},
    {"rdlock_wait", "Rdlock wait", THA_UNIT_TIME, BIT(RDLOCK_WAIT), SYNC_STATE,
     "Time suspended waiting to read under a read-write lock."},
    {"wrlock_wait", "Wrlock wait", THA_UNIT_TIME, BIT(WRLOCK_WAIT), SYNC_STATE,
     "Time suspended waiting to write under a read-write lock."},
    {"barrier_wait", "Barrier wait", THA_UNIT_TIME, BIT(BARRIER_WAIT), SYNC_STATE, "Time suspended at a barrier."},
    {"futex_wait", "Futex wait", THA_UNIT_TIME, BIT(FUTEX_WAIT), SYNC_STATE,
     "Time suspended on a bare futex, as in std::future, std::latch and GMutex."},
    {"sync_wait", "Sync wait", THA_UNIT_TIME, SYNC_COSTS, 0,
     "Time suspended on any lock, join, semaphore, condition, barrier or futex."},
    {"read_wait", "Read wait", THA_UNIT_TIME, BIT(READ_WAIT), THA_METRIC_STATE,
     "Time suspended in reads; a read served from the cache is CPU time."},
    {"write_wait", "Write wait", THA_UNIT_TIME, BIT(WRITE_WAIT), THA_METRIC_STATE, "Time suspended in writes."},
    {"poll_wait", "Poll wait", THA_UNIT_TIME, BIT(POLL_WAIT), THA_METRIC_STATE,
     "Time suspended in poll, select and epoll."},
    {"sleep", "Sleep", THA_UNIT_TIME, BIT(SLEEP), THA_METRIC_STATE, "Time suspended in sleeps."},
    {"other_wait", "Other wait", THA_UNIT_TIME, BIT(OTHER_WAIT), THA_METRIC_STATE,
     "Time off the processor for any other reason: waiting for a core, page faults, calls that are not seen."},
    {"off_cpu", "Off CPU", THA_UNIT_TIME, WAIT_COSTS, 0,
     "Time off the processor: all the waits and sleeps together."},
    {"read_bytes", "Read bytes", THA_UNIT_BYTES, BIT(READ_BYTES), 0, "Bytes that system calls read."},
    {"read_ops", "Read ops", THA_UNIT_COUNT, BIT(READ_OPS), 0, "System calls that read."},
    {"write_bytes", "Write bytes", THA_UNIT_BYTES, BIT(WRITE_BYTES), 0, "Bytes that system calls wrote."},
    {"write_ops", "Write ops", THA_UNIT_COUNT, BIT(WRITE_OPS), 0, "System calls that wrote."},
    {"io_bytes", "I/O bytes", THA_UNIT_BYTES, BIT(READ_BYTES) | BIT(WRITE_BYTES), 0, "Bytes read and written."},
    {"io_ops", "I/O ops", THA_UNIT_COUNT, BIT(READ_OPS) | BIT(WRITE_OPS), 0, "System calls that read or wrote."},
    {"allocs", "Allocs", THA_UNIT_COUNT, BIT(ALLOCS), 0, "Allocations of memory, counted with THA_ALLOC=1."},
    {"alloc_bytes", "Alloc bytes", THA_UNIT_BYTES, BIT(ALLOC_BYTES), 0,
     "Bytes allocated, counted with THA_ALLOC=1."},
    {"samples", "Samples", THA_UNIT_COUNT, BIT(SAMPLES), 0, "CPU samples, taken by tha record --sample."},
};

#define MOST_FORMS 4

typedef struct {
    ThaMetric all[G_N_ELEMENTS(definitions) * MOST_FORMS];
    const char *keys[G_N_ELEMENTS(definitions) * MOST_FORMS + 1];
    const ThaMetric *by_cost[THA_COSTS];
    guint count;
} Catalogue;

static const char *join(const char *first, const char *second)
{
    g_autofree char *joined = g_strconcat(first, second, NULL);

    return g_intern_string(joined);
}

/* Adds a metric and its inclusive form. */
static void add_pair(Catalogue *catalogue, ThaMetric metric)
{
    catalogue->all[catalogue->count++] = metric;
    metric.key = join(metric.key, "_incl");
    metric.title = join(metric.title, " incl");
    metric.help = join(metric.help, " Includes callees, with recursion counted once.");
    metric.flags |= THA_METRIC_INCLUSIVE;
    catalogue->all[catalogue->count++] = metric;
}

static void add_forms(Catalogue *catalogue, ThaMetric metric)
{
    metric.base = &catalogue->all[catalogue->count];
    if (__builtin_popcount(metric.costs) == 1)
        catalogue->by_cost[__builtin_ctz(metric.costs)] = metric.base;
    add_pair(catalogue, metric);
    if (metric.costs == BIT(CPU)) {
        add_pair(catalogue, (ThaMetric){"cpu_pct", "CPU %", THA_UNIT_PERCENT, "Share of the program's CPU time.",
                                        THA_METRIC_SHARE, metric.base, metric.costs});
    } else if (metric.costs & IO_COSTS) {
        add_pair(catalogue,
                 (ThaMetric){join(metric.key, "_rate"), join(metric.title, " rate"),
                             tha_metric_graph_unit(metric.base), join(metric.help, " Per second of wall time."),
                             THA_METRIC_RATE, metric.base, metric.costs});
    }
}

static gpointer make_catalogue(gpointer data)
{
    Catalogue *catalogue = data;

    for (guint i = 0; i < G_N_ELEMENTS(definitions); i++)
        add_forms(catalogue, (ThaMetric){definitions[i].key, definitions[i].title, definitions[i].unit,
                                         definitions[i].help, definitions[i].flags, NULL, definitions[i].costs});
    for (guint i = 0; i < catalogue->count; i++)
        catalogue->keys[i] = catalogue->all[i].key;
    return catalogue;
}

static const Catalogue *get_catalogue(void)
{
    static Catalogue catalogue;
    static GOnce once = G_ONCE_INIT;

    return g_once(&once, make_catalogue, &catalogue);
}

guint tha_metric_count(void)
{
    return get_catalogue()->count;
}

const ThaMetric *tha_metric_at(guint index)
{
    return &get_catalogue()->all[index];
}

const ThaMetric *tha_metric_for_cost(ThaCost cost)
{
    return get_catalogue()->by_cost[cost];
}

const ThaMetric *tha_metric_find(const char *key, GError **error)
{
    const Catalogue *catalogue = get_catalogue();

    for (guint i = 0; i < catalogue->count; i++)
        if (g_ascii_strcasecmp(key, catalogue->keys[i]) == 0)
            return &catalogue->all[i];
    if (!error)
        return NULL;

    g_autoptr(GString) listed = g_string_new(NULL);
    for (guint i = 0; i < catalogue->count; i++)
        if (!(catalogue->all[i].flags & (THA_METRIC_INCLUSIVE | THA_METRIC_RATE)))
            g_string_append_printf(listed, "%s, ", catalogue->keys[i]);
    g_string_append(listed, "any of them with _incl, or an I/O metric with _rate");
    tha_refuse_choice(key, "metric", catalogue->keys, listed->str, error);
    return NULL;
}

GPtrArray *tha_metric_select(const ThaQuery *query, const char *fallback, GError **error)
{
    g_auto(GStrv) defaults = g_strsplit(fallback, ",", -1);
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();

    for (char **key = query->metrics && *query->metrics ? query->metrics : defaults; *key; key++) {
        const ThaMetric *metric = tha_metric_find(*key, error);
        if (!metric)
            return NULL;
        if (!g_ptr_array_find(metrics, metric, NULL))
            g_ptr_array_add(metrics, (gpointer)metric);
    }
    return g_steal_pointer(&metrics);
}

const ThaMetric *tha_metric_select_plain(const ThaQuery *query, const char *fallback, GError **error)
{
    g_autoptr(GPtrArray) metrics = tha_metric_select(query, fallback, error);

    if (metrics && metrics->len > 1) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "--metric takes one metric here, not %u", metrics->len);
        return NULL;
    }
    return metrics ? ((const ThaMetric *)metrics->pdata[0])->base : NULL;
}

const ThaMetric *tha_metric_inclusive(const ThaMetric *metric)
{
    return metric->flags & THA_METRIC_INCLUSIVE ? metric : metric + 1;
}

static guint32 find_unmeasured(const ThaTrace *trace)
{
    return (trace->sampled ? 0 : BIT(SAMPLES)) | (trace->instrumented ? 0 : BIT(CALLS)) |
           (trace->flags & THA_PROCESS_ALLOCATIONS ? 0 : BIT(ALLOCS) | BIT(ALLOC_BYTES));
}

gboolean tha_metric_is_measured(const ThaMetric *metric, const ThaTrace *trace)
{
    return !(metric->costs & find_unmeasured(trace));
}

void tha_metric_note_unmeasured(ThaTable *table, const ThaTrace *trace, const GPtrArray *metrics)
{
    for (guint i = 0; i < metrics->len; i++) {
        guint32 lacking = ((const ThaMetric *)metrics->pdata[i])->costs & find_unmeasured(trace);

        if (lacking & BIT(SAMPLES))
            tha_table_add_note(table, "this trace has no samples; tha record --sample takes them");
        else if (lacking & BIT(CALLS))
            tha_table_add_note(table, "calls are counted only in code compiled with -finstrument-functions");
        else if (lacking)
            tha_table_add_note(table, "allocations were not counted; run the program with THA_ALLOC=1");
    }
}

gboolean tha_metric_is_estimate(const ThaMetric *metric, const ThaCosts *costs)
{
    return costs->estimated && (metric->costs & (BIT(CPU) | BIT(WALL)));
}

ThaSubject tha_subject_of(const ThaProfile *profile, const ThaCosts *own, const ThaCosts *inclusive)
{
    return (ThaSubject){own, inclusive, profile->program_cpu, find_unmeasured(profile->trace)};
}

guint64 tha_metric_amount(const ThaMetric *metric, const ThaCosts *costs)
{
    guint64 sum = 0;

    for (guint32 rest = metric->costs; rest; rest &= rest - 1)
        sum += costs->value[__builtin_ctz(rest)];
    return sum;
}

ThaValue tha_metric_get(const ThaMetric *metric, const ThaSubject *subject)
{
    gboolean inclusive = (metric->flags & THA_METRIC_INCLUSIVE) && subject->inclusive;
    const ThaCosts *costs = inclusive ? subject->inclusive : subject->own;
    guint64 amount = tha_metric_amount(metric, costs);
    guint64 wall = costs->value[THA_COST_WALL];
    ThaValue value = tha_value_estimated(tha_value_integer((gint64)amount), tha_metric_is_estimate(metric, costs));

    if ((metric->costs & subject->unmeasured) || (metric->costs == BIT(CALLS) && !costs->counted))
        return THA_BLANK;
    if (metric->flags & THA_METRIC_SHARE)
        return tha_value_share(value, (double)subject->program_cpu);
    if (!(metric->flags & THA_METRIC_RATE))
        return value;
    if (amount == 0)
        return tha_value_real(0);
    return wall ? tha_value_estimated(tha_value_real(1e9 * (double)amount / (double)wall), costs->estimated)
                : THA_BLANK;
}

gboolean tha_metric_applies(const ThaMetric *metric, ThaLevel level)
{
    return level == THA_LEVEL_FUNCTION || !(metric->flags & THA_METRIC_INCLUSIVE);
}

ThaUnit tha_metric_graph_unit(const ThaMetric *metric)
{
    if (metric->base->unit == THA_UNIT_TIME)
        return THA_UNIT_PERCENT;
    return metric->base->unit == THA_UNIT_BYTES ? THA_UNIT_BYTE_RATE : THA_UNIT_COUNT_RATE;
}

double tha_metric_graph_value(const ThaMetric *metric, const ThaCosts *costs, guint64 interval)
{
    double scale = metric->base->unit == THA_UNIT_TIME ? 100 : 1e9;

    return interval ? scale * (double)tha_metric_amount(metric, costs) / (double)interval : 0;
}

ThaColumn tha_metric_column(const ThaMetric *metric, ThaColumnFlags flags)
{
    return (ThaColumn){.key = metric->key,
                       .title = metric->title,
                       .unit = metric->unit,
                       .flags = flags,
                       .help = metric->help,
                       .data = metric};
}
