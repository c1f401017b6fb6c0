/* `tha path`: the critical path by thread and function. */
#include "analysis/blocking/path-times.h"
#include "report/blocking/blocking.h"
#include "report/table/columns.h"

/* With more of it in waits that were not followed, the path is marked as an estimate. */
#define NOTABLE_UNFOLLOWED 0.05

enum {
    TIME,
    SHARE,
    INCLUSIVE
};

static const ThaColumn columns[] = {
    [TIME] = {"time", "Time", THA_UNIT_TIME,
              .help = "The function's own time on the critical path, running or not."},
    [SHARE] = {"time_pct", "Share", THA_UNIT_PERCENT, THA_COLUMN_BAR, .help = "Its share of the path."},
    [INCLUSIVE] = {"time_incl", "With callees", THA_UNIT_TIME, THA_COLUMN_MINOR,
                   .help = "Its time there with its callees'."},
};

/* Returns whether the whole path is an estimate. */
static gboolean note_roughness(ThaTable *table, const ThaBlocking *blocking, double length)
{
    double unfollowed = MIN(tha_blocking_measure_unfollowed(blocking) / MAX(length, 1), 1);
    gboolean sieved = tha_sync_log_get_stride(blocking->log) > 1;
    gboolean recorded_all =
        (blocking->trace->flags & (THA_PROCESS_UNFOLDED | THA_PROCESS_COARSENED)) == THA_PROCESS_UNFOLDED;

    if (unfollowed <= NOTABLE_UNFOLLOWED || recorded_all)
        return sieved;
    tha_table_add_note(table,
                       "About %.0f%% of the path is in a flood of short waits, and counts for the functions that "
                       "waited; `tha blame` tells whom they waited for.",
                       100 * unfollowed);
    return TRUE;
}

static ThaTable *build(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    const ThaQuery *query = request->query;
    g_autoptr(ThaBlocking) blocking = tha_blocking_new(trace, query, request->cancellable, error);
    g_autoptr(ThaGroups) times =
        blocking ? tha_path_times_measure(blocking, blocking->profile->range, query->merge_threads, error) : NULL;

    if (!times)
        return NULL;

    ThaTable *table = tha_table_new("Critical Path");
    double length = 0;

    for (guint i = 0; i < blocking->path->len; i++) {
        const ThaPathSegment *segment = &g_array_index(blocking->path, ThaPathSegment, i);

        length += tha_range_overlap(blocking->profile->range, segment->start, segment->end);
    }
    if (!query->merge_threads)
        tha_columns_add_thread(table, trace, 0);
    tha_columns_add_function(table, trace, query->names);

    guint first = tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));

    tha_table_set_placeholder(table, "Nothing of that is on the critical path.");
    if (trace->n_processes > 1)
        tha_table_add_note(table,
                           "Each process has its own critical path: waits between processes are not followed.");

    gboolean rough = note_roughness(table, blocking, length);

    for (guint i = 0; i < times->items->len; i++) {
        const ThaPathTime *time = times->items->pdata[i];
        const ThaFunction *function = time->key.function;

        if (!blocking->functions[function->index] || time->inclusive < MAX(query->min_time, 1) ||
            (function == trace->root && time->time < 1))
            continue;

        guint row = tha_table_add_row(table, tha_blocking_row(NULL, function, &time->longest));

        tha_table_set(table, row, first + TIME,
                      tha_value_estimated(tha_value_integer(time->time), time->estimated || rough));
        tha_table_set(table, row, first + SHARE, tha_value_estimated(tha_value_percent(time->time, length), rough));
        tha_table_set(table, row, first + INCLUSIVE,
                      tha_value_estimated(tha_value_integer(time->inclusive), rough));
    }
    return table;
}

const ThaReport tha_path_report = {
    .usage =
        {
            .name = "path",
            .summary = "the critical path: the work that set the run's length",
            .example = "tha path --merge-threads",
            .options = THA_BLOCKING_OPTIONS | THA_OPTION_MERGE_THREADS | THA_OPTION_MIN_TIME,
        },
    .build = build,
    .text_limit = 25,
};
