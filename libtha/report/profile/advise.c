#include "report/profile/advise.h"

#include "analysis/profile/advice.h"
#include "report/table/columns.h"
#include "report/table/text.h"

enum {
    COLUMN_CALLS,
    COLUMN_OVERHEAD,
    COLUMN_OVERHEAD_PCT,
    COLUMN_CPU,
    COLUMN_REMEDY,
    COLUMN_FLAG,
    COLUMN_ALSO_MATCHES,
    COLUMNS,
};

static const ThaColumn columns[COLUMNS] = {
    {.key = "calls", .title = "Calls", .unit = THA_UNIT_COUNT, .help = "How often it was called."},
    {.key = "overhead",
     .title = "Overhead",
     .unit = THA_UNIT_TIME,
     .help = "Its calls times the cost of the hooks."},
    {.key = "overhead_pct",
     .title = "Of CPU",
     .unit = THA_UNIT_PERCENT,
     .help = "That as a share of all CPU time."},
    {.key = "cpu_incl",
     .title = "Work",
     .unit = THA_UNIT_TIME,
     .help = "Its CPU time with its callees', without the overhead."},
    {.key = "remedy",
     .title = "Leave out by",
     .help = "Its name, its system header, or an attribute in the source."},
    {.key = "gcc_flag", .title = "gcc flag", .flags = THA_COLUMN_HIDDEN, .help = "The flag that leaves it out."},
    {.key = "also_matches",
     .title = "Also matches",
     .flags = THA_COLUMN_HIDDEN,
     .help = "Other functions whose names contain its pattern."},
};

/* By ThaRemedy. */
static const char *const remedy_names[] = {"name", "header", "attribute"};

/* How many other functions the text names: of those that a flag leaves out, and of those that rule a flag out. */
#define LOST_IN_TEXT 12
#define SPARED_IN_TEXT 2
#define GCC_EXCLUDE_NAMES "-finstrument-functions-exclude-function-list="
#define ATTRIBUTE "__attribute__((no_instrument_function))"

static void append_pattern(GString *flag, const char *pattern)
{
    g_autoptr(GString) escaped = g_string_new(pattern);
    g_string_replace(escaped, ",", "\\,", 0);
    g_string_append_printf(flag, "%s%s", flag->len > 0 ? "," : GCC_EXCLUDE_NAMES, escaped->str);
}

static char *join_bystanders(const ThaAdvice *advice, guint limit)
{
    const GPtrArray *all = advice->bystanders;
    GString *names = g_string_new(NULL);
    for (guint i = 0; i < MIN(all->len, limit); i++)
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", (const char *)all->pdata[i]);
    if (all->len > limit)
        g_string_append_printf(names, " and %u more (see --columns +also_matches)", all->len - limit);
    return g_string_free(names, FALSE);
}

static ThaRow identify_row(gconstpointer item, G_GNUC_UNUSED gconstpointer table_data)
{
    return THA_ROW(.function = ((const ThaAdvice *)item)->costs.function->index);
}

static void fill_row(ThaTable *table, guint row, guint first, double total_cpu)
{
    const ThaAdvice *advice = tha_table_item(table, row);
    const ThaFunctionOverhead *costs = &advice->costs;
    g_autoptr(GString) flag =
        g_string_new(advice->remedy == THA_REMEDY_HEADERS ? THA_GCC_EXCLUDE_SYSTEM_HEADERS : "");
    if (advice->remedy == THA_REMEDY_NAME)
        append_pattern(flag, advice->pattern);
    g_autofree char *bystanders = join_bystanders(advice, G_MAXUINT);
    ThaValue cells[COLUMNS] = {
        [COLUMN_CALLS] = tha_value_integer((gint64)costs->calls),
        [COLUMN_OVERHEAD] = tha_value_estimated(tha_value_integer((gint64)costs->overhead), TRUE),
        [COLUMN_OVERHEAD_PCT] = tha_value_estimated(tha_value_percent((double)costs->overhead, total_cpu), TRUE),
        [COLUMN_CPU] = tha_value_estimated(tha_value_integer((gint64)costs->cpu), TRUE),
        [COLUMN_REMEDY] = tha_value_text(remedy_names[advice->remedy]),
        [COLUMN_FLAG] = tha_value_text(flag->len > 0 ? tha_table_intern(table, flag->str) : NULL),
        [COLUMN_ALSO_MATCHES] = tha_value_text(*bystanders ? tha_table_intern(table, bystanders) : NULL),
    };
    for (guint column = 0; column < COLUMNS; column++)
        tha_table_set(table, row, first + column, cells[column]);
}

static ThaTable *build(ThaTrace *trace, const ThaRequest *request, GError **error)
{
    g_autoptr(ThaProfile) profile = tha_profile_new(trace, request->query, request->cancellable, error);
    if (!profile)
        return NULL;
    double cpu = (double)profile->total.value[THA_COST_CPU];
    double share = tha_overhead_get_share(profile);
    g_autoptr(GArray) list = tha_advice_list(profile, request->query->names);
    char *headline = g_strdup_printf(
        "Tracing took about %s of the %s of CPU time (%s).", tha_format(THA_UNIT_TIME, share * cpu).text,
        tha_format(THA_UNIT_TIME, cpu).text, tha_format(THA_UNIT_PERCENT, 100 * share).text);

    ThaTable *table =
        tha_table_new_over("Functions that cost more to trace than to run", list, identify_row, headline);
    tha_table_keep(table, headline, g_free);
    tha_table_set_placeholder(
        table, "No function costs noticeably more to trace than to run; there is nothing to leave out.");
    tha_columns_add_function(table, trace, request->query->names);
    guint first = tha_table_add_columns(table, columns, COLUMNS);
    for (guint i = 0; i < list->len; i++)
        fill_row(table, i, first, cpu);
    return table;
}

/* On a line of its own, to be copied. */
static void write_flag(ThaWriter *writer, const char *flag)
{
    g_autofree char *word = tha_text_shell_word(flag);
    tha_writer_printf(writer, THA_STYLE_BOLD, "  %s", word);
    g_string_append_c(writer->buffer, '\n');
}

static void write_gcc_flags(ThaWriter *writer, const ThaTable *table, const GArray *rows)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    gboolean headers = FALSE;
    for (guint i = 0; i < rows->len; i++) {
        const ThaAdvice *advice = tha_table_item(table, g_array_index(rows, guint, i));
        headers |= advice->remedy == THA_REMEDY_HEADERS;
        if (advice->remedy == THA_REMEDY_NAME && g_hash_table_add(listed, advice->pattern))
            append_pattern(names, advice->pattern);
    }
    if (headers) {
        tha_writer_paragraph(writer, THA_STYLE_PLAIN,
                             "With gcc, leave out every function in a system header, as tha cc does:");
        write_flag(writer, THA_GCC_EXCLUDE_SYSTEM_HEADERS);
    }
    if (names->len > 0) {
        tha_writer_paragraph(writer, THA_STYLE_PLAIN, "With gcc, add:");
        write_flag(writer, names->str);
    }
}

static void write_warning(ThaWriter *writer, const ThaAdvice *advice)
{
    if (advice->bystanders->len == 0)
        return;
    g_autofree char *bystanders =
        join_bystanders(advice, advice->remedy == THA_REMEDY_NAME ? LOST_IN_TEXT : SPARED_IN_TEXT);
    if (advice->remedy == THA_REMEDY_NAME)
        tha_writer_paragraph(writer, THA_STYLE_WARNING, "'%s' also leaves out %s, with next to no time.",
                             advice->pattern, bystanders);
    else
        tha_writer_paragraph(writer, THA_STYLE_WARNING,
                             "Mark %s with " ATTRIBUTE ": in gcc's list '%s' would also leave out %s.",
                             advice->costs.function->name, advice->pattern, bystanders);
}

static gboolean write_text(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    tha_writer_paragraph(writer, THA_STYLE_BOLD, "%s", (const char *)tha_table_data(table));
    if (rows->len > 0) {
        tha_writer_paragraph(writer, THA_STYLE_PLAIN, "These functions cost more to trace than to run.");
        g_string_append_c(writer->buffer, '\n');
    }
    if (!tha_write_table(writer, table, &(ThaSelection){.rows = rows}, THA_FORMAT_TEXT, error))
        return FALSE;
    if (rows->len == 0)
        return TRUE;

    g_string_append_c(writer->buffer, '\n');
    write_gcc_flags(writer, table, rows);
    for (guint i = 0; i < rows->len; i++)
        write_warning(writer, tha_table_item(table, g_array_index(rows, guint, i)));
    tha_writer_paragraph(writer, THA_STYLE_PLAIN,
                         "clang has no such list. Mark the functions with " ATTRIBUTE
                         ", or optimise and trace only what is not inlined, as tha cc does, by replacing "
                         "-finstrument-functions with:");
    write_flag(writer, THA_CLANG_AFTER_INLINING);
    return TRUE;
}

const ThaReport tha_advise_report = {
    .usage =
        {
            .name = "advise",
            .summary = "what tracing cost, and flags that make it cost less",
            .example = "tha advise tha.1234",
            .options = THA_OPTION_THREAD | THA_OPTION_RANGE,
        },
    .build = build,
    .write_text = write_text,
};
