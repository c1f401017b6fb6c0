/* A function's parts joined into one table for CSV and JSON, and written one under the other as text. */
#include "report/profile/function.h"

#define TEXT_ROWS 10

/* A row of one of the parts. */
typedef struct {
    const ThaFunctionDetail *detail;
    ThaFunctionPart part;
    guint row;
} Place;

typedef struct {
    GPtrArray *details;
    ThaNameStyle names;
    guint text_rows; /* of each part */
} Sheet;

/* The column with one key in each part, or -1. All functions' parts have the same columns. */
typedef struct {
    int in_part[THA_PARTS];
} Joined;

static ThaRow identify(gconstpointer item, G_GNUC_UNUSED gconstpointer sheet)
{
    const Place *place = item;

    return tha_table_row(place->detail->parts[place->part], place->row);
}

static ThaValue get_section(G_GNUC_UNUSED const ThaColumn *column, gconstpointer item,
                            G_GNUC_UNUSED gconstpointer sheet)
{
    static const char *const names[THA_PARTS] = {"overview", "thread",    "caller", "callee",
                                                 "stack",    "durations", "spread", "slowest"};

    return tha_value_text(names[((const Place *)item)->part]);
}

static ThaValue get_subject(G_GNUC_UNUSED const ThaColumn *column, gconstpointer item, gconstpointer sheet)
{
    return tha_value_text(
        tha_function_get_name(((const Place *)item)->detail->function, ((const Sheet *)sheet)->names));
}

static ThaValue get_joined(const ThaColumn *column, gconstpointer item, G_GNUC_UNUSED gconstpointer sheet)
{
    const Place *place = item;
    int own = ((const Joined *)column->data)->in_part[place->part];

    return own < 0 ? THA_BLANK : tha_table_get(place->detail->parts[place->part], place->row, own);
}

static void join_columns(ThaTable *table, const ThaFunctionDetail *detail)
{
    for (ThaFunctionPart part = 0; part < THA_PARTS; part++) {
        for (guint i = 0; i < tha_table_column_count(detail->parts[part]); i++) {
            ThaColumn column = *tha_table_column(detail->parts[part], i);
            if (tha_table_find_column(table, column.key, NULL) >= 0)
                continue;

            Joined *joined = g_new(Joined, 1);
            for (ThaFunctionPart other = 0; other < THA_PARTS; other++)
                joined->in_part[other] = tha_table_find_column(detail->parts[other], column.key, NULL);
            column.get = get_joined;
            column.data = joined;
            tha_table_keep(table, joined, g_free);
            tha_table_add_columns(table, &column, 1);
        }
    }
}

static GArray *list_places(const GPtrArray *details, guint limit)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(Place));

    for (guint i = 0; i < details->len; i++) {
        for (Place place = {details->pdata[i], 0, 0}; place.part < THA_PARTS; place.part++) {
            guint count = tha_table_row_count(place.detail->parts[place.part]);
            if (limit > 0 && place.part != THA_PART_SPREAD)
                count = MIN(count, limit);
            for (place.row = 0; place.row < count; place.row++)
                g_array_append_val(places, place);
        }
    }
    return places;
}

static ThaTable *build_function(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    static const ThaColumn columns[] = {
        {"section", "Section", THA_UNIT_TEXT, 0, "What the row says about the function.", .get = get_section},
        {"subject", "Subject", THA_UNIT_TEXT, 0, "The function that was asked about.", .get = get_subject},
    };
    GPtrArray *details = tha_function_details_new(trace, request, THA_PARTS_ALL, error);

    if (!details)
        return NULL;

    Sheet *sheet = g_new(Sheet, 1);
    *sheet = (Sheet){details, request->query->names, tha_request_option(request, "limit") ? G_MAXUINT : TEXT_ROWS};
    g_autoptr(GArray) places = list_places(details, request->query->limit);
    ThaTable *table = tha_table_new_over("Function", places, identify, sheet);
    tha_table_keep(table, details, (GDestroyNotify)g_ptr_array_unref);
    tha_table_keep(table, sheet, g_free);
    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    if (details->len > 0)
        join_columns(table, details->pdata[0]);
    tha_table_set_placeholder(table, "It has no calls and no time in these threads and this range.");
    return table;
}

/* ---- Text ---- */

static ThaValue overview_cell(const ThaFunctionDetail *detail, const char *key)
{
    const ThaTable *overview = detail->parts[THA_PART_OVERVIEW];

    return tha_table_get(overview, 0, tha_table_find_column(overview, key, NULL));
}

/* A row for each metric that is not zero, with its own and its inclusive value. */
static ThaTable *list_metrics(const ThaFunctionDetail *detail)
{
    static const ThaColumn columns[] = {
        {.key = "metric", .title = "Metric"},
        {.key = "own", .title = "Own", .flags = THA_COLUMN_RIGHT},
        {.key = "incl", .title = "With callees", .flags = THA_COLUMN_RIGHT},
    };
    ThaTable *table = tha_table_new("Metrics");

    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < tha_metric_count(); i++) {
        const ThaMetric *metric = tha_metric_at(i);
        ThaValue inclusive = overview_cell(detail, tha_metric_inclusive(metric)->key);

        if ((metric->flags & (THA_METRIC_INCLUSIVE | THA_METRIC_RATE)) ||
            tha_value_number(inclusive, metric->unit) == 0)
            continue;
        guint row = tha_table_add_row(table, THA_ROW(.depth = 0));
        tha_table_set(table, row, 0, tha_value_text(metric->key));
        tha_table_set_formatted(table, row, 1, overview_cell(detail, metric->key), metric->unit);
        tha_table_set_formatted(table, row, 2, inclusive, metric->unit);
    }
    return table;
}

static gboolean write_overview(ThaWriter *writer, const ThaFunctionDetail *detail, ThaNameStyle names,
                               GError **error)
{
    const ThaModule *module = detail->function->module;
    ThaValue source = overview_cell(detail, "source");
    g_autoptr(ThaTable) metrics = list_metrics(detail);

    tha_writer_paragraph(writer, THA_STYLE_BOLD, "%s", tha_function_get_name(detail->function, names));
    if (module)
        tha_writer_paragraph(writer, THA_STYLE_DIM, "in %s%s%s", module->name, source.known ? ", at " : "",
                             source.known ? source.text : "");
    g_string_append_c(writer->buffer, '\n');
    return tha_write_table(writer, metrics, NULL, THA_FORMAT_TEXT, error);
}

static gboolean write_part(ThaWriter *writer, const ThaTable *table, const GArray *rows, Place wanted,
                           GError **error)
{
    const Sheet *sheet = tha_table_data(table);
    const ThaTable *part = wanted.detail->parts[wanted.part];
    guint most = wanted.part == THA_PART_SPREAD ? G_MAXUINT : sheet->text_rows;
    g_autoptr(GArray) own_rows = g_array_new(FALSE, FALSE, sizeof(guint));

    for (guint i = 0; i < rows->len && own_rows->len < most; i++) {
        const Place *place = tha_table_item(table, g_array_index(rows, guint, i));
        if (place->detail == wanted.detail && place->part == wanted.part)
            g_array_append_val(own_rows, place->row);
    }
    if (own_rows->len == 0)
        return TRUE;

    g_string_append_c(writer->buffer, '\n');
    if (own_rows->len < tha_table_row_count(part))
        tha_writer_paragraph(writer, THA_STYLE_SERIES, "%s, %u of %s", tha_table_title(part), own_rows->len,
                             tha_format(THA_UNIT_COUNT, tha_table_row_count(part)).text);
    else
        tha_writer_paragraph(writer, THA_STYLE_SERIES, "%s", tha_table_title(part));
    return tha_write_table(writer, part, &(ThaSelection){.rows = own_rows}, THA_FORMAT_TEXT, error);
}

static gboolean write_function(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    const Sheet *sheet = tha_table_data(table);

    if (sheet->details->len == 0)
        tha_writer_paragraph(writer, THA_STYLE_PLAIN, "%s", tha_table_placeholder(table));
    for (guint i = 0; i < sheet->details->len; i++) {
        g_string_append(writer->buffer, i > 0 ? "\n\n" : "");
        if (!write_overview(writer, sheet->details->pdata[i], sheet->names, error))
            return FALSE;
        for (Place place = {sheet->details->pdata[i], THA_PART_THREADS, 0}; place.part < THA_PARTS; place.part++)
            if (!write_part(writer, table, rows, place, error))
                return FALSE;
    }
    return TRUE;
}

static const ThaOption function_options[] = {
    {"function", 0, "F", "the function to show; * and ? are wildcards"},
    {"limit", 0, "N|all", "rows in each section; in text 10 by default"},
    {0},
};

const ThaReport tha_function_report = {
    .usage = {.name = "function",
              .summary = "one function's callers, callees, stacks and durations",
              .arguments = "--function F [DIR...]",
              .example = "tha function --function parse",
              .options = THA_OPTION_THREAD | THA_OPTION_FUNCTION | THA_OPTION_RANGE | THA_OPTION_HIDE,
              .own_options = function_options},
    .build = build_function,
    .write_text = write_function,
    .limits_itself = TRUE,
};
