/* Units, safe text, views and the text layout. */
#include <string.h>

#include "report/table/text.h"
#include "report/table/view.h"
#include "report/table/writer.h"

static void test_format(void)
{
    static const struct {
        ThaUnit unit;
        double number;
        const char *text;
    } cases[] = {
        {THA_UNIT_TIME, 0, "0"},
        {THA_UNIT_TIME, 999, "999 ns"},
        {THA_UNIT_TIME, 1250, "1.25 µs"},
        {THA_UNIT_TIME, 9996, "10.0 µs"},
        {THA_UNIT_TIME, 999600, "1.00 ms"},
        {THA_UNIT_TIME, -31e7, "-310 ms"},
        {THA_UNIT_TIME, 3600e9, "3,600 s"},
        {THA_UNIT_INSTANT, 1999999999, "2.000000 s"},
        {THA_UNIT_COUNT, 1048576, "1,048,576"},
        {THA_UNIT_ID, 40213, "40213"},
        {THA_UNIT_BYTES, 1536, "1.50 KiB"},
        {THA_UNIT_BYTE_RATE, 4194304, "4.00 MiB/s"},
        {THA_UNIT_COUNT_RATE, 0.5, "0.50/s"},
        {THA_UNIT_PERCENT, 99.96, "100.0%"},
        {THA_UNIT_PERCENT, -0.01, "0.0%"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        ThaFormatted formatted = tha_format(cases[i].unit, cases[i].number);
        g_assert_cmpstr(formatted.text, ==, cases[i].text);
    }
}

static void test_exact(void)
{
    g_autoptr(GString) out = g_string_new(NULL);
    const double reals[] = {0, 100, 12.5, 1e12 + 0.25, -0.000001};

    tha_value_append_exact(out, tha_value_integer(G_MAXINT64), THA_UNIT_TIME);
    for (gsize i = 0; i < G_N_ELEMENTS(reals); i++)
        tha_value_append_exact(g_string_append_c(out, ' '), tha_value_real(reals[i]), THA_UNIT_NUMBER);
    g_assert_cmpstr(out->str, ==, "9223372036854775807 0 100 12.5 1000000000000.25 -0.000001");
}

static void test_parse(void)
{
    static const struct {
        const char *text;
        guint64 ns;
    } times[] = {{"250ms", 250000000}, {"1.5S", 1500000000},  {" 10 µs ", 10000},   {"2", 2000000000},
                 {".5us", 500},        {"1,5us", 1500},       {"1,500us", 1500000}, {"0,250us", 250},
                 {"1e3ns", 1000},      {"2min", 120000000000}};
    static const char *const wrong[] = {"", "ms", "-1", "nan", "inf", "0x10", "1e99", "5 m s", "1.2.3", "."};
    guint64 number = 0;

    for (gsize i = 0; i < G_N_ELEMENTS(times); i++) {
        g_assert_true(tha_parse_time(times[i].text, &number, NULL));
        g_assert_cmpuint(number, ==, times[i].ns);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(wrong); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(tha_parse_time(wrong[i], &number, &error));
        g_assert_error(error, THA_ERROR, THA_ERROR_USAGE);
    }
    g_assert_false(tha_parse_count("1.5", &number, NULL));
}

static void test_safe_text(void)
{
    const char *name = "=\"é\033\n\xff\xe2\x80\xa8\\\xc3";
    g_autoptr(GString) out = g_string_new(NULL);

    tha_text_append_safe(out, name);
    g_assert_cmpstr(out->str, ==, "=\"é\\x1b\\x0a\\xff\\u2028\\\\xc3");
    tha_text_append_csv(g_string_truncate(out, 0), name);
    g_assert_cmpstr(out->str, ==, "\"'=\"\"é\\x1b\\x0a\\xff\\u2028\\\\xc3\"");
    tha_text_append_json(g_string_truncate(out, 0), name);
    g_assert_cmpstr(out->str, ==, "\"=\\\"é\\u001b\\u000a\\\\xff\\u2028\\\\\\\\xc3\"");
}

static void test_fitting(void)
{
    g_autoptr(GString) out = g_string_new(NULL);

    for (guint width = 0; width <= 14; width++) {
        guint used = tha_text_append_fitted(g_string_truncate(out, 0), "日本::語の本", width);
        g_assert_cmpuint(used, <=, width);
        g_assert_cmpuint(used, ==, tha_text_width(out->str));
    }
    g_assert_cmpstr(out->str, ==, "日本::語の本");
    tha_text_append_fitted(g_string_truncate(out, 0), "outer::Box<a::b>::method", 14);
    g_assert_cmpstr(out->str, ==, "…::method");
    tha_text_append_fitted(g_string_truncate(out, 0), "/var/log/messages", 14);
    g_assert_cmpstr(out->str, ==, "/var/…messages");
}

/* root(9) has f10(1), which has leaf(1), and f2(5) and none(blank). */
static ThaTable *new_tree(void)
{
    static const ThaColumn columns[] = {
        {.key = "name", .title = "Name", .flags = THA_COLUMN_NAME | THA_COLUMN_LAST},
        {.key = "time", .title = "Time", .unit = THA_UNIT_TIME},
        {.key = "extra", .title = "A minor column", .unit = THA_UNIT_COUNT, .flags = THA_COLUMN_MINOR},
    };
    static const struct {
        const char *name;
        guint depth;
        gint64 seconds;
    } rows[] = {{"root", 0, 9}, {"none", 1, 0}, {"f10", 1, 1}, {"leaf", 2, 1}, {"f2", 1, 5}};
    ThaTable *table = tha_table_new("Tree");

    tha_table_set_tree(table);
    tha_table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        tha_table_add_row(table, THA_ROW(.depth = rows[i].depth));
        tha_table_set(table, i, 0, tha_value_text(rows[i].name));
        if (rows[i].seconds)
            tha_table_set(table, i, 1, tha_value_integer(rows[i].seconds * 1000000000));
    }
    return table;
}

static void assert_view(ThaViewSpec spec, const char *expected)
{
    g_autoptr(ThaTable) table = new_tree();
    g_autoptr(GArray) rows = tha_view_rows(table, &spec);
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < rows->len; i++)
        g_string_append_printf(names, "%s ", tha_table_get(table, g_array_index(rows, guint, i), 0).text);
    g_assert_cmpstr(names->str, ==, expected);
}

static void test_views(void)
{
    static const guint8 collapsed[] = {FALSE, FALSE, TRUE, FALSE, FALSE};

    assert_view((ThaViewSpec){.sort_column = 1, .descending = TRUE}, "root f2 f10 leaf none ");
    assert_view((ThaViewSpec){.sort_column = 1}, "root f10 leaf f2 none ");
    assert_view((ThaViewSpec){.sort_column = 0, .collapsed = collapsed}, "root f2 f10 none ");
    assert_view((ThaViewSpec){.sort_column = THA_VIEW_UNSORTED, .search = "LEA"}, "root f10 leaf ");
    assert_view((ThaViewSpec){.sort_column = 0, .search = "absent"}, "");
}

static void test_text_table(void)
{
    g_autoptr(ThaTable) table = new_tree();
    g_autoptr(GOutputStream) stream = g_memory_output_stream_new_resizable();
    g_autoptr(ThaWriter) writer = tha_writer_new(stream);

    writer->width = 24;
    g_assert_true(tha_write_table(writer, table, NULL, THA_FORMAT_TEXT, NULL));
    g_assert_cmpstr(writer->buffer->str, ==,
                    "  Time  Name\n"
                    "9.00 s  root\n"
                    "        ├─ none\n"
                    "1.00 s  ├─ f10\n"
                    "1.00 s  │  └─ leaf\n"
                    "5.00 s  └─ f2\n"
                    "Left out to fit: extra\n");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/units/format", test_format);
    g_test_add_func("/units/exact", test_exact);
    g_test_add_func("/units/parse", test_parse);
    g_test_add_func("/text/safe", test_safe_text);
    g_test_add_func("/text/fitting", test_fitting);
    g_test_add_func("/table/views", test_views);
    g_test_add_func("/table/text", test_text_table);
    return g_test_run();
}
