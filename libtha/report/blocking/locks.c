/* `tha locks`: a row for each lock. */
#include "report/blocking/blocking.h"

/* Nanoseconds; every wait has a little. */
#define NOTABLE_SPIN 10000000

enum {
    LOCK,
    KIND,
    INSTANCES,
    ACQUISITIONS,
    CONTENDED,
    WAIT,
    MAX_WAIT,
    HOLD,
    ON_PATH,
    P50,
    P90,
    P99,
    MAX_HOLD,
    USER,
    SPIN
};

static const ThaColumn columns[] = {
    [LOCK] = {"lock", "Lock", THA_UNIT_TEXT, THA_COLUMN_NAME,
              .help = "A global's name, or the place where locks on the heap or a stack were made or first used."},
    [KIND] = {"kind", "Kind", THA_UNIT_TEXT,
              .help = "mutex, rwlock, spinlock, semaphore, condition, barrier or futex."},
    [INSTANCES] = {"instances", "Instances", THA_UNIT_COUNT, THA_COLUMN_HIDDEN,
                   .help = "How many locks the row stands for."},
    [ACQUISITIONS] = {"acquisitions", "Acquired", THA_UNIT_COUNT,
                      .help = "How often it was taken; for a condition, barrier or futex, waited on."},
    [CONTENDED] = {"contended", "Contended", THA_UNIT_COUNT, .help = "The calls that had to wait."},
    [WAIT] = {"wait", "Wait", THA_UNIT_TIME, THA_COLUMN_BAR,
              .help = "Time suspended waiting for it, or spinning, over all threads."},
    [MAX_WAIT] = {"max_wait", "Longest", THA_UNIT_TIME, THA_COLUMN_MINOR, .help = "The longest single wait."},
    [HOLD] = {"hold", "Held", THA_UNIT_TIME, THA_COLUMN_MINOR, .help = "Time that it was held, over all threads."},
    [ON_PATH] = {"on_path", "On path", THA_UNIT_TIME, THA_COLUMN_MINOR,
                 .help = "The part of the wait that held up the critical path."},
    [P50] = {"p50_wait", "Median", THA_UNIT_TIME, THA_COLUMN_MINOR, .help = "Half of the waits were no longer."},
    [P90] = {"p90_wait", "90%", THA_UNIT_TIME, THA_COLUMN_HIDDEN, .help = "90% of the waits were no longer."},
    [P99] = {"p99_wait", "99%", THA_UNIT_TIME, THA_COLUMN_MINOR, .help = "99% of the waits were no longer."},
    [MAX_HOLD] = {"max_hold", "Longest hold", THA_UNIT_TIME, THA_COLUMN_HIDDEN, .help = "The longest single hold."},
    [USER] = {"function", "Used most by", THA_UNIT_TEXT, THA_COLUMN_MINOR,
              .help = "The function that held it longest, or if it cannot be held, waited longest."},
    [SPIN] = {"spin", "Spun", THA_UNIT_TIME, THA_COLUMN_HIDDEN,
              .help = "The rest of the calls that waited, which is CPU time."},
};

static void add_row(ThaTable *table, const ThaLockTotals *totals, ThaNameStyle names)
{
    const ThaLock *lock = totals->lock;
    guint row = tha_table_add_row(table, tha_blocking_row(lock, totals->main_user, &totals->longest));

    tha_table_set(table, row, LOCK, tha_value_text(tha_table_intern(table, lock->name)));
    tha_table_set(table, row, KIND, tha_value_text(tha_object_kind_get_name(lock->kind)));
    tha_table_set(table, row, INSTANCES, lock->instances > 0 ? tha_value_integer(lock->instances) : THA_BLANK);
    tha_table_set(table, row, ACQUISITIONS, tha_value_integer(totals->acquisitions));
    tha_table_set(table, row, CONTENDED, tha_value_integer(totals->contended));
    tha_table_set(table, row, WAIT, tha_value_integer(totals->wait));
    tha_table_set(table, row, SPIN, tha_value_integer(totals->spin));
    tha_table_set(table, row, MAX_WAIT, tha_value_integer(totals->max_wait));
    tha_table_set(table, row, ON_PATH,
                  tha_value_estimated(tha_value_integer(totals->on_path), totals->on_path_estimated));
    tha_table_set(table, row, USER, tha_value_function(totals->main_user, names));
    if (lock->kind <= THA_OBJECT_SPINLOCK) {
        tha_table_set(table, row, HOLD,
                      tha_value_estimated(tha_value_integer(totals->hold), totals->hold_estimated));
        tha_table_set(table, row, MAX_HOLD,
                      tha_value_estimated(tha_value_integer(totals->max_hold), totals->hold_estimated));
    }
    for (guint i = 0; totals->contended > 0 && i < THA_LOCK_PERCENTILES; i++)
        tha_table_set(table, row, P50 + i,
                      tha_value_estimated(tha_value_integer(totals->percentiles[i]), totals->thinned));
    tha_table_edit_column(table, WAIT)->total += totals->wait;
    if (lock->instances > 1)
        tha_table_edit_column(table, INSTANCES)->flags = THA_COLUMN_MINOR;
    if (totals->spin > MAX(NOTABLE_SPIN, totals->wait / 4))
        tha_table_edit_column(table, SPIN)->flags = 0;
}

static ThaTable *build(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    g_autoptr(ThaBlocking) blocking = tha_blocking_new(trace, request->query, request->cancellable, error);

    if (!blocking)
        return NULL;

    const char *pattern = tha_request_option(request, "lock");
    g_autoptr(GArray) list = tha_locks_list(blocking);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(ThaTable) table = tha_table_new("Locks");

    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    tha_table_set_placeholder(table, "No lock, condition variable, semaphore or barrier was used.");
    for (guint i = 0; i < list->len; i++) {
        const ThaLockTotals *totals = &g_array_index(list, ThaLockTotals, i);

        if (!tha_lock_matches(totals->lock, pattern))
            g_ptr_array_add(others, (gpointer)totals->lock);
        else if (totals->wait >= request->query->min_time)
            add_row(table, totals, request->query->names);
    }
    if (pattern && others->len == list->len) {
        tha_refuse_lock(pattern, others, error);
        return NULL;
    }
    return g_steal_pointer(&table);
}

static const ThaOption options[] = {THA_LOCK_OPTION, {0}};

const ThaReport tha_locks_report = {
    .usage =
        {
            .name = "locks",
            .summary = "each lock's acquisitions, waits and hold time",
            .example = "tha locks --sort hold --limit 10",
            .options = THA_BLOCKING_OPTIONS | THA_OPTION_MIN_TIME,
            .own_options = options,
        },
    .build = build,
    .text_limit = 40,
};
