#include "report/profile/calls.h"

#include "analysis/calls/durations.h"
#include "analysis/namer.h"
#include "report/table/columns.h"
#include "report/table/view.h"

#define PIECE_ROWS 65536

/* ---- The table ---- */

typedef enum {
    FIELD_START,
    FIELD_WALL,
    FIELD_CPU,
    FIELD_DEPTH,
    FIELD_FUNCTION,
    FIELD_KIND,
    FIELD_OBJECT,
    FIELD_WAITER,
    FIELD_BYTES,
    FIELD_STATE,
    FIELD_ESTIMATED,
} Field;

/* Locks are named when they are shown, since that can mean reading DWARF. */
typedef struct {
    ThaNameStyle names;
    ThaNamer *namer;
    GMutex mutex;
} Naming;

static void free_naming(gpointer data)
{
    Naming *naming = data;

    tha_namer_free(naming->namer);
    g_mutex_clear(&naming->mutex);
    g_free(naming);
}

static const char *name_object(Naming *naming, const ThaCall *call)
{
    const ThaObject *object = tha_process_get_object(call->thread->process, call->object);

    if (!object || *object->name)
        return object ? object->name : NULL;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&naming->mutex);
    return tha_namer_get_lock(naming->namer, call->thread->process, call->object, call->wait)->name;
}

static ThaRow identify(gconstpointer item, G_GNUC_UNUSED gconstpointer data)
{
    const ThaCall *call = item;

    return THA_ROW(.process = call->thread->process->index, .thread = call->thread->index,
                   .function = call->function->index, .context = call->context, .depth = call->depth,
                   .object = call->object ? call->object : THA_ROW_NONE, .start = call->start,
                   .end = call->start + call->wall);
}

static const struct {
    const char *kind;
    const char *name;
} waits[THA_TALLY_KINDS] = {
    [THA_TALLY_UNUSED] = {"call", NULL},
    [THA_TALLY_MUTEX] = {"mutex", "[mutex]"},
    [THA_TALLY_JOIN] = {"join", "[join]"},
    [THA_TALLY_SEMAPHORE] = {"semaphore", "[semaphore]"},
    [THA_TALLY_CONDITION] = {"condition", "[condition]"},
    [THA_TALLY_RDLOCK] = {"rdlock", "[rdlock]"},
    [THA_TALLY_WRLOCK] = {"wrlock", "[wrlock]"},
    [THA_TALLY_BARRIER] = {"barrier", "[barrier]"},
    [THA_TALLY_FUTEX] = {"futex", "[futex]"},
    [THA_TALLY_SPIN] = {"spinlock", "[spinlock]"},
    [THA_TALLY_READ] = {"read", "[read]"},
    [THA_TALLY_WRITE] = {"write", "[write]"},
    [THA_TALLY_POLL] = {"poll", "[poll]"},
    [THA_TALLY_SLEEP] = {"sleep", "[sleep]"},
};

static const char *get_state(const ThaCall *call)
{
    if (call->flags & THA_CALL_OPEN)
        return "unfinished";
    return call->flags & THA_CALL_FAILED ? "failed" : NULL;
}

static ThaValue get_field(const ThaColumn *column, gconstpointer item, gconstpointer data)
{
    const ThaCall *call = item;
    Naming *naming = (Naming *)data;
    ThaNameStyle names = naming->names;
    gboolean estimate = (call->flags & THA_CALL_ESTIMATED) != 0;

    switch ((Field)GPOINTER_TO_UINT(column->data)) {
    case FIELD_START:
        return tha_value_estimated(tha_value_integer((gint64)call->start), estimate);
    case FIELD_WALL:
        return tha_value_estimated(tha_value_integer((gint64)call->wall), estimate);
    case FIELD_CPU:
        return tha_value_estimated(tha_value_integer((gint64)call->cpu), estimate);
    case FIELD_DEPTH:
        return tha_value_integer(call->depth + 1);
    case FIELD_FUNCTION:
        return tha_value_text(call->wait ? waits[call->wait].name : tha_function_get_name(call->function, names));
    case FIELD_KIND:
        return tha_value_text(waits[call->wait].kind);
    case FIELD_OBJECT:
        return tha_value_text(call->wait ? name_object(naming, call) : NULL);
    case FIELD_WAITER:
        return tha_value_text(call->wait ? tha_function_get_name(call->function, names) : NULL);
    case FIELD_BYTES:
        return call->wait == THA_TALLY_READ || call->wait == THA_TALLY_WRITE
                   ? tha_value_integer((gint64)call->amount)
                   : THA_BLANK;
    case FIELD_STATE:
        return tha_value_text(get_state(call));
    case FIELD_ESTIMATED:
        return tha_value_integer(estimate);
    }
    return THA_BLANK;
}

#define FIELD(field) .get = get_field, .data = GUINT_TO_POINTER(field)
#define DETAIL (THA_COLUMN_LAST | THA_COLUMN_OPTIONAL)

ThaTable *tha_calls_table_new(const char *title, const ThaTrace *trace, const ThaQuery *query, GArray *calls)
{
    static const ThaColumn columns[] = {
        {"start", "Start", THA_UNIT_INSTANT, 0, "When it began, since the program started.", FIELD(FIELD_START)},
        {"wall_incl", "Wall incl", THA_UNIT_TIME, 0, "How long it took.", FIELD(FIELD_WALL)},
        {"cpu_incl", "CPU incl", THA_UNIT_TIME, 0, "The part of that spent on a processor.", FIELD(FIELD_CPU)},
        {"depth", "Depth", THA_UNIT_ID, THA_COLUMN_HIDDEN, "1 for an outermost call.", FIELD(FIELD_DEPTH)},
        {"kind", "Kind", THA_UNIT_TEXT, THA_COLUMN_HIDDEN, "A call, or which kind of wait.", FIELD(FIELD_KIND)},
        {"state", "State", THA_UNIT_TEXT, DETAIL, "Unfinished when the trace ended, or failed, as in a timeout.",
         FIELD(FIELD_STATE)},
        {"object", "Object", THA_UNIT_TEXT, DETAIL, "The lock, file, pipe or socket of a wait.",
         FIELD(FIELD_OBJECT)},
        {"waiter", "Waiter", THA_UNIT_TEXT, DETAIL | THA_COLUMN_MINOR, "The function that waited.",
         FIELD(FIELD_WAITER)},
        {"bytes", "Bytes", THA_UNIT_BYTES, THA_COLUMN_OPTIONAL | THA_COLUMN_MINOR, "What a read or write moved.",
         FIELD(FIELD_BYTES)},
        {"estimated", "Estimated", THA_UNIT_ID, THA_COLUMN_HIDDEN, "1 if its start is known only within a tick.",
         FIELD(FIELD_ESTIMATED)},
    };
    Naming *naming = g_new0(Naming, 1);
    ThaTable *table = tha_table_new_over(title, calls, identify, naming);

    naming->names = query->names;
    naming->namer = tha_namer_new(trace, query);
    g_mutex_init(&naming->mutex);
    tha_table_keep(table, naming, free_naming);
    tha_columns_add_thread(table, trace, THA_COLUMN_LAST);
    ThaColumn *name = tha_columns_add_function(table, trace, query->names);
    name->get = get_field;
    name->data = GUINT_TO_POINTER(FIELD_FUNCTION);
    name->flags |= trace->instrumented ? THA_COLUMN_INDENTED : 0;
    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    tha_table_set_placeholder(table, "No timed call or wait matches.");
    return table;
}

/* ---- The report ---- */

static guint64 count_folded_calls(const ThaTrace *trace)
{
    guint64 folded = 0;

    for (guint i = 0; i < trace->n_threads; i++) {
        const ThaThread *thread = trace->threads[i];
        guint64 all = 0;
        guint64 timed = 0;

        for (guint node = 0; node < thread->n_nodes; node++)
            all += thread->nodes[node].calls;
        for (guint tally = 0; tally < thread->n_tallies; tally++)
            timed += thread->tallies[tally].kind == THA_TALLY_RUN ? thread->tallies[tally].count : 0;
        folded += thread->process->flags & THA_PROCESS_UNFOLDED ? 0 : all - MIN(all, timed);
    }
    return folded;
}

static void note_folding(ThaTable *table, const ThaTrace *trace, const ThaQuery *query)
{
    guint64 folded = query->min_time == 0 ? count_folded_calls(trace) : 0;

    if (folded > 0)
        tha_table_add_note(table,
                           "%s hot, short calls were counted and not timed; record with THA_FOLD=0 to list them",
                           tha_format(THA_UNIT_COUNT, (double)folded).text);
}

/* Calls are collected into a table, which is emptied whenever it is full: into the sink, or without one by keeping
 * the first `limit` in the order of `spec`. */
typedef struct {
    ThaTable *table;
    GArray *calls;
    ThaTableSink sink;
    gpointer sink_data;
    ThaViewSpec spec;
    guint limit;
    GError *error;
} Collector;

static void keep_first(Collector *collector)
{
    g_autoptr(GArray) rows = tha_view_rows(collector->table, &collector->spec);
    g_autofree ThaCall *all = g_array_steal(collector->calls, NULL);

    for (guint i = 0; i < MIN(rows->len, collector->limit); i++)
        g_array_append_val(collector->calls, all[g_array_index(rows, guint, i)]);
}

static gboolean collect(const ThaCall *call, gpointer data)
{
    Collector *collector = data;

    if (collector->sink && collector->calls->len == PIECE_ROWS) {
        collector->sink(collector->table, collector->sink_data, &collector->error);
        g_array_set_size(collector->calls, 0);
    } else if (collector->limit > 0 && collector->calls->len == 2 * (guint64)collector->limit + PIECE_ROWS) {
        keep_first(collector);
    }
    g_array_append_vals(collector->calls, call, 1);
    return collector->error == NULL;
}

static gboolean stream_calls(ThaTrace *trace, const ThaRequest *request, ThaTableSink sink, gpointer data,
                             GError **error)
{
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(ThaCall));
    g_autoptr(ThaTable) table = tha_calls_table_new("Calls", trace, request->query, calls);
    Collector collector = {.table = table, .calls = calls, .sink = sink, .sink_data = data};

    note_folding(table, trace, request->query);
    if (!tha_calls_foreach(trace, request->query, collect, &collector, request->cancellable, error))
        return FALSE;
    if (!collector.error)
        return sink(table, data, error);
    g_propagate_error(error, collector.error);
    return FALSE;
}

/* With both a sort and a limit, only the calls that can be among the first are kept. */
static gboolean collect_sorted(Collector *collector, const ThaTrace *trace, const ThaRequest *request,
                               GError **error)
{
    ThaQuery unlimited = *request->query;

    unlimited.limit = 0;
    collector->limit = request->query->limit;
    if (!tha_view_parse_sort(&collector->spec, collector->table, unlimited.sort, error))
        return FALSE;

    const ThaColumn *key = tha_table_column(collector->table, collector->spec.sort_column);
    if (!g_str_equal(key->key, "wall_incl") || !collector->spec.descending || collector->limit == 0)
        return tha_calls_foreach(trace, &unlimited, collect, collector, request->cancellable, error);

    g_autoptr(ThaDurations) durations =
        tha_durations_new(trace, &unlimited, TRUE, collector->limit, request->cancellable, error);
    if (durations)
        g_array_append_vals(collector->calls, durations->slowest->data, durations->slowest->len);
    return durations != NULL;
}

static ThaTable *build_calls(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(ThaCall));
    g_autoptr(ThaTable) table = tha_calls_table_new("Calls", trace, request->query, calls);
    Collector collector = {.table = table, .calls = calls};

    note_folding(table, trace, request->query);
    if (request->query->sort
            ? collect_sorted(&collector, trace, request, error)
            : tha_calls_foreach(trace, request->query, collect, &collector, request->cancellable, error))
        return g_steal_pointer(&table);
    return NULL;
}

const ThaReport tha_calls_report = {
    .usage = {.name = "calls",
              .summary = "single calls and waits, in order of time",
              .example = "tha calls --min-time 10ms\ntha calls --function parse --sort wall_incl --limit 5",
              .options = THA_OPTION_THREAD | THA_OPTION_FUNCTION | THA_OPTION_RANGE | THA_OPTION_HIDE |
                         THA_OPTION_MIN_TIME},
    .title = "Calls",
    .build = build_calls,
    .stream = stream_calls,
};
