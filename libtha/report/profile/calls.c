#include "report/profile/calls.h"

#include "analysis/calls/ranking.h"
#include "analysis/namer.h"
#include "report/table/columns.h"
#include "report/table/view.h"

#define PIECE_ROWS 16384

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

/* The table's data. */
typedef struct {
    ThaNameStyle names;
    ThaNamer *namer;       /* locks are named when they are shown, since that can mean reading DWARF */
    GMutex mutex;          /* of the namer */
    ThaCallCursor *cursor; /* for a feed, or NULL */
} Listing;

static void free_listing(gpointer data)
{
    Listing *listing = data;

    g_clear_pointer(&listing->cursor, tha_call_cursor_free);
    tha_namer_free(listing->namer);
    g_mutex_clear(&listing->mutex);
    g_free(listing);
}

static const char *name_object(Listing *listing, const ThaCall *call)
{
    const ThaObject *object = tha_process_get_object(call->thread->process, call->object);

    if (!object || *object->name)
        return object ? object->name : NULL;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&listing->mutex);
    return tha_namer_get_lock(listing->namer, call->thread->process, call->object, call->wait)->name;
}

static ThaRow identify(gconstpointer item, G_GNUC_UNUSED gconstpointer data)
{
    const ThaCall *call = item;

    return THA_ROW(.process = call->thread->process->index, .thread = call->thread->index,
                   .function = call->function->index, .depth = call->depth, .start = call->start,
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

/* -1 unless it is a read or a write. */
static gint64 count_bytes(const ThaCall *call)
{
    return call->wait == THA_TALLY_READ || call->wait == THA_TALLY_WRITE ? (gint64)call->amount : -1;
}

static ThaValue get_field(const ThaColumn *column, gconstpointer item, gconstpointer data)
{
    const ThaCall *call = item;
    Listing *listing = (Listing *)data;
    ThaNameStyle names = listing->names;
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
        return tha_value_text(call->wait ? name_object(listing, call) : NULL);
    case FIELD_WAITER:
        return tha_value_text(call->wait ? tha_function_get_name(call->function, names) : NULL);
    case FIELD_BYTES:
        return count_bytes(call) >= 0 ? tha_value_integer(count_bytes(call)) : THA_BLANK;
    case FIELD_STATE:
        return tha_value_text(get_state(call));
    case FIELD_ESTIMATED:
        return tha_value_integer(estimate);
    }
    return THA_BLANK;
}

static guint hash_call(gconstpointer item)
{
    const ThaCall *call = item;

    return tha_pair_hash(
               tha_pair(call->function->index * 64 + call->depth, call->thread->index * 1024 + call->object)) +
           (guint)count_bytes(call);
}

static gboolean are_alike(gconstpointer first, gconstpointer second)
{
    const ThaCall *a = first, *b = second;

    return a->function == b->function && a->depth == b->depth && a->thread == b->thread && a->flags == b->flags &&
           a->wait == b->wait && a->object == b->object && count_bytes(a) == count_bytes(b);
}

#define FIELD(field) .get = get_field, .data = GUINT_TO_POINTER(field)
#define DETAIL (THA_COLUMN_LAST | THA_COLUMN_OPTIONAL)

ThaTable *tha_calls_table_new(const char *title, const ThaTrace *trace, const ThaQuery *query, GArray *calls)
{
    static const ThaColumn columns[] = {
        {"start", "Start", THA_UNIT_INSTANT, THA_COLUMN_INDIVIDUAL, "When it began, since the program started.",
         FIELD(FIELD_START)},
        {"wall_incl", "Wall incl", THA_UNIT_TIME, THA_COLUMN_INDIVIDUAL, "How long it took.", FIELD(FIELD_WALL)},
        {"cpu_incl", "CPU incl", THA_UNIT_TIME, THA_COLUMN_INDIVIDUAL, "The part of that spent on a processor.",
         FIELD(FIELD_CPU)},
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
    Listing *listing = g_new0(Listing, 1);
    ThaTable *table = tha_table_new_over(title, calls, identify, listing);

    listing->names = query->names;
    listing->namer = tha_namer_new(trace, query);
    g_mutex_init(&listing->mutex);
    tha_table_keep(table, listing, free_listing);
    tha_columns_add_thread(table, trace, THA_COLUMN_LAST);
    ThaColumn *name = tha_columns_add_function(table, trace, query->names);
    name->get = get_field;
    name->data = GUINT_TO_POINTER(FIELD_FUNCTION);
    name->flags |= trace->instrumented ? THA_COLUMN_INDENTED : 0;
    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    tha_table_set_likeness(table, hash_call, are_alike);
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

static void feed_calls(GArray *calls, gconstpointer listing)
{
    tha_call_cursor_read(((const Listing *)listing)->cursor, calls, PIECE_ROWS);
}

/* `calls` are the table's items. */
static gboolean list_by_start(ThaTable *table, GArray *calls, const ThaTrace *trace, const ThaRequest *request,
                              GError **error)
{
    Listing *listing = (Listing *)tha_table_data(table);
    gboolean feed = request->once && !request->query->sort;

    listing->cursor = tha_call_cursor_new(trace, request->query, request->cancellable, error);
    if (!listing->cursor)
        return FALSE;
    tha_call_cursor_read(listing->cursor, calls, feed ? PIECE_ROWS : G_MAXUINT);
    if (feed && calls->len == PIECE_ROWS)
        tha_table_set_feed(table, feed_calls);
    else
        g_clear_pointer(&listing->cursor, tha_call_cursor_free);
    return !g_cancellable_set_error_if_cancelled(request->cancellable, error);
}

typedef struct {
    const ThaTable *table;
    ThaViewSpec spec;
    ThaUnit unit;
} Order;

static int compare_cells(gconstpointer a, gconstpointer b, gpointer data)
{
    const Order *order = data;

    return tha_value_compare(tha_table_get_for_item(order->table, a, order->spec.sort_column),
                             tha_table_get_for_item(order->table, b, order->spec.sort_column), order->unit,
                             order->spec.descending);
}

/* With both a sort and a limit, only the calls that can be among the first are kept. */
static gboolean list_first(Order order, GArray *calls, const ThaTrace *trace, const ThaRequest *request,
                           GError **error)
{
    const ThaColumn *key = tha_table_column(order.table, order.spec.sort_column);
    guint limit = request->query->limit;

    order.unit = key->unit;
    g_autoptr(ThaRanking) ranking = key->unit == THA_UNIT_TIME && order.spec.descending
                                        ? tha_ranking_new_by_time(limit, GPOINTER_TO_UINT(key->data) == FIELD_CPU)
                                        : tha_ranking_new(limit, compare_cells, &order);
    if (!tha_calls_scan(trace, request->query, tha_ranking_add, ranking, request->cancellable, error))
        return FALSE;
    tha_ranking_list(ranking, calls);
    return TRUE;
}

static ThaTable *build_calls(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    const ThaQuery *query = request->query;
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(ThaCall));
    g_autoptr(ThaTable) table = tha_calls_table_new("Calls", trace, query, calls);
    Order order = {.table = table};

    if (query->sort && !tha_view_parse_sort(&order.spec, table, query->sort, error))
        return NULL;
    note_folding(table, trace, query);
    if (query->sort && query->limit ? list_first(order, calls, trace, request, error)
                                    : list_by_start(table, calls, trace, request, error))
        return g_steal_pointer(&table);
    return NULL;
}

const ThaReport tha_calls_report = {
    .usage = {.name = "calls",
              .summary = "single calls and waits, in order of time",
              .example = "tha calls --min-time 10ms\ntha calls --function parse --sort wall_incl --limit 5",
              .options = THA_OPTION_THREAD | THA_OPTION_FUNCTION | THA_OPTION_RANGE | THA_OPTION_HIDE |
                         THA_OPTION_MIN_TIME},
    .build = build_calls,
};
