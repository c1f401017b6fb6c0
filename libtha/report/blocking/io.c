/* `tha io`: a row for each file, pipe and socket. */
#include "analysis/blocking/files.h"
#include "report/blocking/blocking.h"

#define FUNCTIONS_NAMED 4

enum {
    FILE_NAME,
    KIND,
    BYTES_PER_OP,
    FUNCTION,
    FIRST_METRIC
};

static const ThaColumn columns[] = {
    [FILE_NAME] = {"file", "File", THA_UNIT_TEXT, THA_COLUMN_NAME, .help = "The file, pipe or socket."},
    [KIND] = {"kind", "Kind", THA_UNIT_TEXT, THA_COLUMN_MINOR, .help = "file, pipe or socket."},
    [BYTES_PER_OP] = {"bytes_per_op", "Per call", THA_UNIT_BYTES, THA_COLUMN_MINOR,
                      .help = "The mean size of a read or write."},
    [FUNCTION] = {"function", "Functions", THA_UNIT_TEXT, THA_COLUMN_LAST,
                  .help = "The functions that made the calls, the heaviest first."},
};

static const char *const metric_keys[] = {"read_bytes", "read_ops",   "write_bytes", "write_ops",
                                          "read_wait",  "write_wait", "io_bytes",    "io_ops"};

static void add_metric_columns(ThaTable *table)
{
    for (guint i = 0; i < G_N_ELEMENTS(metric_keys); i++) {
        const ThaMetric *metric = tha_metric_find(metric_keys[i], NULL);
        ThaColumn column = tha_metric_column(metric, THA_COLUMN_OPTIONAL);

        if (g_str_has_prefix(metric->key, "io_"))
            column.flags = THA_COLUMN_HIDDEN;
        else if (metric->unit == THA_UNIT_TIME)
            column.flags |= THA_COLUMN_MINOR;
        tha_table_add_columns(table, &column, 1);
    }
}

static const char *name_users(ThaTable *table, const ThaFileUser *users, guint count, ThaNameStyle names)
{
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < MIN(count, FUNCTIONS_NAMED); i++)
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", tha_function_get_name(users[i].function, names));
    if (count > FUNCTIONS_NAMED)
        g_string_append_printf(text, " and %u more", count - FUNCTIONS_NAMED);
    return tha_table_intern(table, text->str);
}

static void add_row(ThaTable *table, const ThaFile *file, const ThaFileUser *users, guint n_users,
                    const ThaQuery *query)
{
    const ThaCosts *costs = n_users == 1 ? &users->costs : &file->costs;
    guint64 operations = costs->value[THA_COST_READ_OPS] + costs->value[THA_COST_WRITE_OPS];
    guint64 bytes = costs->value[THA_COST_READ_BYTES] + costs->value[THA_COST_WRITE_BYTES];
    guint row =
        tha_table_add_row(table, THA_ROW(.process = file->process->index, .function = users->function->index));

    tha_table_set(table, row, FILE_NAME, tha_value_text(file->name));
    tha_table_set(table, row, KIND, file->kind ? tha_value_text(tha_object_kind_get_name(file->kind)) : THA_BLANK);
    tha_table_set(table, row, BYTES_PER_OP, operations > 0 ? tha_value_integer(bytes / operations) : THA_BLANK);
    tha_table_set(table, row, FUNCTION, tha_value_text(name_users(table, users, n_users, query->names)));
    for (guint column = FIRST_METRIC; column < tha_table_column_count(table); column++)
        tha_table_set(table, row, column,
                      tha_value_integer(tha_metric_amount(tha_table_column(table, column)->data, costs)));
}

static ThaTable *build(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    static const char *const choices[] = {"file", "function", NULL};
    const ThaQuery *query = request->query;
    const char *by = tha_request_option(request, "by");
    int by_function = by ? tha_parse_choice(by, "--by", choices, error) : 0;
    g_autofree guint8 *functions = by_function >= 0 ? tha_query_select_functions(query, trace, error) : NULL;
    g_autoptr(ThaProfile) profile = functions ? tha_profile_new(trace, query, request->cancellable, error) : NULL;

    if (!profile)
        return NULL;

    g_autoptr(ThaNamer) namer = tha_namer_new(trace, query);
    g_autoptr(GArray) files = tha_files_list(profile, namer, functions);
    ThaTable *table = tha_table_new("Input and Output");

    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    add_metric_columns(table);
    tha_table_set_placeholder(table, "Nothing was read or written.");
    for (guint i = 0; i < files->len; i++) {
        const ThaFile *file = &g_array_index(files, ThaFile, i);
        guint step = by_function ? 1 : file->users->len;

        for (guint first = 0; first < file->users->len; first += step)
            add_row(table, file, &g_array_index(file->users, ThaFileUser, first), step, query);
    }
    return table;
}

static const ThaOption options[] = {{"by", 0, "file|function", "a row per file, or per file and function"}, {0}};

const ThaReport tha_io_report = {
    .usage =
        {
            .name = "io",
            .summary = "bytes, calls and waits by file, pipe and socket",
            .example = "tha io --by function --sort write_ops",
            .options = THA_BLOCKING_OPTIONS,
            .own_options = options,
        },
    .build = build,
    .text_limit = 40,
};
