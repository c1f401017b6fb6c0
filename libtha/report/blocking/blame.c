/* `tha blame`: a row for each lock, waiting function and holding function. */
#include "analysis/blocking/blame.h"
#include "report/blocking/blocking.h"

enum {
    LOCK,
    KIND,
    WAITER,
    WAITER_THREAD,
    HOLDER,
    WAIT,
    SHARE,
    RUNNING,
    RUNNING_SHARE,
    HOLDER_THREAD,
    RETAKING,
    MUTEX
};

static const ThaColumn columns[] = {
    [LOCK] = {"lock", "Lock", THA_UNIT_TEXT, THA_COLUMN_NAME,
              .help = "What was waited for; [join] is the end of a thread."},
    [KIND] = {"kind", "Kind", THA_UNIT_TEXT, THA_COLUMN_VARIED | THA_COLUMN_MINOR,
              .help = "The kind of lock, or join."},
    [WAITER] = {"waiter", "Waiter", THA_UNIT_TEXT, .help = "The function that waited."},
    [WAITER_THREAD] = {"waiter_thread", "In thread", THA_UNIT_TEXT, THA_COLUMN_OPTIONAL,
                       .help = "The thread that waited, with --by thread."},
    [HOLDER] = {"holder", "Holder", THA_UNIT_TEXT,
                .help = "The function that took the lock; or that signalled, posted, arrived last or was joined."},
    [WAIT] = {"wait", "Wait", THA_UNIT_TIME, THA_COLUMN_BAR,
              .help = "The part of the waiter's waits that is the holder's."},
    [SHARE] = {"wait_pct", "Of lock", THA_UNIT_PERCENT, THA_COLUMN_MINOR,
               .help = "Its share of the listed waits for this lock."},
    [RUNNING] = {"running", "Holder ran", THA_UNIT_TEXT, THA_COLUMN_OPTIONAL,
                 .help = "What the holder mostly ran meanwhile, one call further in."},
    [RUNNING_SHARE] = {"running_pct", "Ran it", THA_UNIT_PERCENT, THA_COLUMN_HIDDEN,
                       .help = "The share of the wait in which it ran that."},
    [HOLDER_THREAD] = {"holder_thread", "Holder threads", THA_UNIT_TEXT, THA_COLUMN_MINOR,
                       .help = "The threads that held it."},
    [RETAKING] = {"mutex_wait", "For mutex", THA_UNIT_TIME, THA_COLUMN_OPTIONAL | THA_COLUMN_MINOR,
                  .help =
                      "The part of a condition wait that came after the signal, while the holder had the mutex."},
    [MUTEX] = {"mutex", "Mutex", THA_UNIT_TEXT, THA_COLUMN_OPTIONAL | THA_COLUMN_MINOR, .help = "That mutex."},
};

static const char *const causes[] = {
    [THA_CAUSE_TIMEOUT] = "[timeout]",
    [THA_CAUSE_NOBODY] = "[still waiting]",
    [THA_CAUSE_UNKNOWN] = "[unknown]",
};

static ThaValue list_threads(ThaTable *table, const GPtrArray *threads)
{
    g_autofree char *text = tha_describe_threads(threads);

    return threads->len > 0 ? tha_value_text(tha_table_intern(table, text)) : THA_BLANK;
}

static void add_row(ThaTable *table, const ThaBlame *blame, double lock_wait, ThaNameStyle names)
{
    const ThaWaiter *waiter = &blame->key.waiter;
    const ThaFunction *holder = blame->key.holder;
    guint row = tha_table_add_row(
        table, tha_blocking_row(waiter->lock, holder ? holder : waiter->function, &blame->longest));
    g_autoptr(GPtrArray) waiter_threads = g_ptr_array_new();

    if (waiter->thread)
        g_ptr_array_add(waiter_threads, (gpointer)waiter->thread);
    tha_table_set(table, row, LOCK, tha_value_text(tha_table_intern(table, waiter->lock->name)));
    tha_table_set(table, row, KIND, tha_value_text(tha_object_kind_get_name(waiter->lock->kind)));
    tha_table_set(table, row, WAITER, tha_value_function(waiter->function, names));
    tha_table_set(table, row, WAITER_THREAD, list_threads(table, waiter_threads));
    tha_table_set(table, row, HOLDER,
                  holder ? tha_value_function(holder, names) : tha_value_text(causes[blame->key.cause]));
    tha_table_set(table, row, WAIT, tha_value_estimated(tha_value_integer(blame->wait), blame->estimated));
    tha_table_set(table, row, SHARE,
                  tha_value_estimated(tha_value_percent(blame->wait, lock_wait), blame->estimated));
    tha_table_set(table, row, HOLDER_THREAD, list_threads(table, blame->holder_threads));
    if (blame->running) {
        tha_table_set(table, row, RUNNING, tha_value_function(blame->running, names));
        tha_table_set(table, row, RUNNING_SHARE, tha_value_real(100 * blame->running_share));
    }
    if (blame->mutex) {
        tha_table_set(table, row, RETAKING, tha_value_integer(blame->retaking));
        tha_table_set(table, row, MUTEX, tha_value_text(tha_table_intern(table, blame->mutex->name)));
    }
    tha_table_edit_column(table, WAIT)->total += blame->wait;
}

static gboolean parse_spec(const ThaRequest *request, ThaBlameSpec *spec, GError **error)
{
    static const char *const choices[] = {"function", "thread", "running", NULL};
    const char *by = tha_request_option(request, "by");
    g_auto(GStrv) words = g_strsplit(by ? by : "", ",", 0);

    for (char **word = words; *word; word++) {
        int choice = tha_parse_choice(*word, "--by", choices, error);

        if (choice < 0)
            return FALSE;
        spec->by_thread |= choice == 1;
        spec->by_running |= choice == 2;
    }
    return TRUE;
}

/* A lock that nobody waited for has no rows, but is no mistake. */
static gboolean check_pattern(const ThaBlocking *blocking, const char *pattern, GError **error)
{
    g_autoptr(GArray) list = tha_locks_list(blocking);
    g_autoptr(GPtrArray) locks = g_ptr_array_new();

    for (guint i = 0; i < list->len; i++) {
        if (tha_lock_matches(g_array_index(list, ThaLockTotals, i).lock, pattern))
            return TRUE;
        g_ptr_array_add(locks, (gpointer)g_array_index(list, ThaLockTotals, i).lock);
    }
    tha_refuse_lock(pattern, locks, error);
    return FALSE;
}

typedef struct {
    const ThaLock *key;
    double wait;
} LockWait;

static ThaTable *build(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    const char *pattern = tha_request_option(request, "lock");
    ThaBlameSpec spec = {0};

    if (!parse_spec(request, &spec, error))
        return NULL;

    g_autoptr(ThaBlocking) blocking = tha_blocking_new(trace, request->query, request->cancellable, error);
    g_autoptr(GArray) list = blocking ? tha_blame_list(blocking, &spec, error) : NULL;

    if (!list)
        return NULL;

    g_autoptr(ThaTable) table = tha_table_new("Blame");
    g_autoptr(ThaGroups) waits = THA_GROUPS_NEW(LockWait);
    const ThaBlame *blames = (const ThaBlame *)list->data;

    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    tha_table_set_placeholder(table, pattern ? "No thread waited for that lock." : "No thread waited for another.");
    for (guint i = 0; i < list->len; i++)
        ((LockWait *)tha_groups_get(waits, &blames[i].key.waiter.lock))->wait += blames[i].wait;
    for (guint i = 0; i < list->len; i++) {
        const ThaLock *lock = blames[i].key.waiter.lock;

        if (blames[i].wait >= request->query->min_time &&
            (tha_lock_matches(lock, pattern) || (blames[i].mutex && tha_lock_matches(blames[i].mutex, pattern))))
            add_row(table, &blames[i], ((LockWait *)tha_groups_get(waits, &lock))->wait, request->query->names);
    }
    if (pattern && tha_table_row_count(table) == 0 && !check_pattern(blocking, pattern, error))
        return NULL;
    return g_steal_pointer(&table);
}

static const ThaOption options[] = {
    THA_LOCK_OPTION,
    {"by", 0, "function|thread|running", "also split the rows by thread, or by what the holder ran"},
    {0},
};

const ThaReport tha_blame_report = {
    .usage =
        {
            .name = "blame",
            .summary = "who held the locks that threads waited for",
            .example = "tha blame --lock cache.lock --by running",
            .options = THA_BLOCKING_OPTIONS | THA_OPTION_MIN_TIME,
            .own_options = options,
        },
    .build = build,
    .text_limit = 40,
};
