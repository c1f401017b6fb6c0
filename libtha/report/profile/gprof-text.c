/* The layout of gprof's call graph: each entry's own line, with its callers above and its callees below. */
#include "report/profile/gprof.h"
#include "report/table/columns.h"
#include "report/table/parts.h"
#include "report/table/text.h"
#include "trace/numbers.h"

#define SHARE_WIDTH 8
#define LEAST_AMOUNT_WIDTH 10
#define ARC_INDENT 4
#define LEAST_NAME_WIDTH 8
#define RULE_NAME_WIDTH 24

typedef struct {
    const ThaTable *table;
    const GArray *order; /* the rows, as they are written */
    guint first_amount;  /* the column of THA_GPROF_SHARE */
    int index_width;
    int amount_width;
    int calls_width; /* before the / or + */
    int other_width; /* from there on */
} Page;

static const ThaGprofLine *line_at(const Page *page, guint row)
{
    return tha_table_item(page->table, row);
}

static gboolean is_entry(const ThaGprofLine *line)
{
    return line->row.identity.depth == 0;
}

static void measure(Page *page)
{
    const ThaColumn *self = tha_table_column(page->table, page->first_amount + THA_GPROF_SELF);
    guint64 index = 0;
    guint64 calls = 0;
    guint64 other = 0;

    for (guint row = 0; row < tha_table_row_count(page->table); row++) {
        const ThaGprofLine *line = line_at(page, row);
        ThaGprofCalls called = tha_gprof_line_get_calls(line);

        index = MAX(index, line->named->index);
        calls = MAX(calls, called.calls);
        other = MAX(other, MAX(called.of, called.recursive));
    }
    page->index_width = MAX((int)tha_count_digits(index) + 2, (int)strlen("index"));
    page->calls_width = 2 + MAX((int)tha_count_digits(calls), 3);
    page->other_width = 1 + MAX((int)tha_count_digits(other), 2);
    page->amount_width = MAX(LEAST_AMOUNT_WIDTH, 2 + (int)tha_text_width(tha_format(self->unit, self->total).text));
}

static guint name_start(const Page *page)
{
    return page->index_width + SHARE_WIDTH + 2 * page->amount_width + page->calls_width + page->other_width + 2;
}

static void write_heading(ThaWriter *writer, const Page *page, guint32 thread)
{
    const ThaProfile *profile = tha_table_data(page->table);
    const ThaMetric *metric = tha_table_column(page->table, page->first_amount + THA_GPROF_SELF)->data;
    g_autofree char *whose =
        thread == THA_ROW_NONE ? g_strdup("all threads") : tha_describe_thread(profile->trace, thread);

    tha_writer_paragraph(writer, THA_STYLE_SERIES, "Call graph of %s, by %s", whose, metric->key);
    tha_writer_printf(writer, THA_STYLE_BOLD, "%-*s%*s%*s%*s%*s%*s  name", page->index_width, "index", SHARE_WIDTH,
                      metric->unit == THA_UNIT_TIME ? "% time" : "%", page->amount_width, "self",
                      page->amount_width, "children", page->calls_width + 3, "called", page->other_width - 3, "");
    g_string_append_c(writer->buffer, '\n');
}

static void write_amount(ThaWriter *writer, const Page *page, guint row, ThaGprofAmount amount, guint width)
{
    guint column = page->first_amount + amount;

    tha_writer_value(writer, tha_table_get(page->table, row, column), tha_table_column(page->table, column)->unit,
                     width);
}

static void append_number(GString *out, guint64 number)
{
    tha_value_append(out, tha_value_integer((gint64)number), THA_UNIT_ID);
}

static void append_index(GString *out, const ThaGprofEntry *entry)
{
    g_string_append_c(out, '[');
    append_number(out, entry->index);
    g_string_append_c(out, ']');
}

/* "called+self" for an entry, and "calls/all" for an arc. */
static void write_called(GString *out, const Page *page, const ThaGprofLine *line)
{
    ThaGprofCalls called = tha_gprof_line_get_calls(line);
    guint64 outside = tha_excess(called.calls, called.recursive), other = called.recursive + called.of;
    gsize end = out->len + page->calls_width + page->other_width;

    if (called.known) {
        tha_text_append_spaces(out, page->calls_width - (int)tha_count_digits(outside));
        append_number(out, outside);
    }
    if (called.known && other) {
        g_string_append_c(out, called.recursive ? '+' : '/');
        append_number(out, other);
    }
    tha_text_append_spaces(out, (gint64)(end - out->len));
}

static void write_name(ThaWriter *writer, const Page *page, const ThaGprofLine *line)
{
    const ThaGprofEntry *named = line->named;
    guint indent = is_entry(line) ? 0 : ARC_INDENT;
    char cycle[24] = "";

    if (named->cycle && named->role != THA_GPROF_CYCLE)
        g_snprintf(cycle, sizeof cycle, " <cycle %u>", named->cycle);
    gsize suffix_width = strlen(cycle) + strlen(" []") + tha_count_digits(named->index);
    gint64 room = (gint64)writer->width - name_start(page) - indent - (gint64)suffix_width;

    tha_text_append_safe(g_string_truncate(writer->cell, 0), named->name);
    tha_text_append_spaces(writer->buffer, 2 + indent);
    tha_writer_style(writer, is_entry(line) ? THA_STYLE_BOLD : THA_STYLE_PLAIN);
    tha_text_append_fitted(writer->buffer, writer->cell->str, MAX(room, LEAST_NAME_WIDTH));
    tha_writer_style(writer, THA_STYLE_DIM);
    tha_text_append_bytes(writer->buffer, cycle, strlen(cycle));
    g_string_append_c(writer->buffer, ' ');
    append_index(writer->buffer, named);
    tha_writer_style(writer, THA_STYLE_PLAIN);
    g_string_append_c(writer->buffer, '\n');
}

static void write_line(ThaWriter *writer, const Page *page, guint row)
{
    const ThaGprofLine *line = line_at(page, row);
    GString *out = writer->buffer;

    if (is_entry(line)) {
        append_index(out, line->named);
        tha_text_append_spaces(out, page->index_width - 2 - (int)tha_count_digits(line->named->index));
        write_amount(writer, page, row, THA_GPROF_SHARE, SHARE_WIDTH);
    } else {
        tha_text_append_spaces(out, page->index_width + SHARE_WIDTH);
    }
    write_amount(writer, page, row, THA_GPROF_SELF, page->amount_width);
    write_amount(writer, page, row, THA_GPROF_CHILDREN, page->amount_width);
    write_called(out, page, line);
    write_name(writer, page, line);
}

static void write_rule(ThaWriter *writer, const Page *page)
{
    tha_writer_style(writer, THA_STYLE_DIM);
    for (guint i = MIN(name_start(page) + RULE_NAME_WIDTH, writer->width); i > 0; i--)
        g_string_append_c(writer->buffer, '-');
    tha_writer_style(writer, THA_STYLE_PLAIN);
    g_string_append_c(writer->buffer, '\n');
}

static gboolean write_lines(ThaWriter *writer, guint from, guint to, gconstpointer data, GError **error)
{
    const Page *page = data;
    const guint *order = (const guint *)page->order->data;

    for (guint i = from; i < to; i++) {
        const ThaGprofLine *line = line_at(page, order[i]), *before = i > 0 ? line_at(page, order[i - 1]) : NULL;

        if (!before || before->row.identity.thread != line->row.identity.thread) {
            g_string_append(writer->buffer, before ? "\n" : "");
            write_heading(writer, page, line->row.identity.thread);
        }
        if (is_entry(line) && (!before || before->entry != line->entry)) {
            tha_text_append_spaces(writer->buffer, name_start(page) + ARC_INDENT);
            g_string_append(writer->buffer, "<spontaneous>\n");
        }
        write_line(writer, page, order[i]);
        if (i + 1 == page->order->len || line_at(page, order[i + 1])->entry != line->entry)
            write_rule(writer, page);
        if (!tha_writer_flush(writer, error))
            return FALSE;
    }
    return TRUE;
}

static int compare_threads(gconstpointer first, gconstpointer second, gpointer page)
{
    return THA_COMPARE(line_at(page, *(const guint *)first)->row.identity.thread,
                       line_at(page, *(const guint *)second)->row.identity.thread);
}

/* Entries stay with their thread, and in each the callers move ahead of its own line. */
static GArray *order_lines(const Page *page, const GArray *rows)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(guint));
    GArray *order = g_array_sized_new(FALSE, FALSE, sizeof(guint), rows->len);
    guint count = tha_table_row_count(page->table);

    for (guint i = 0; i < rows->len; i++)
        if (is_entry(line_at(page, g_array_index(rows, guint, i))))
            g_array_append_val(entries, g_array_index(rows, guint, i));
    g_array_sort_with_data(entries, compare_threads, (gpointer)page);
    for (guint i = 0; i < entries->len; i++) {
        guint entry = g_array_index(entries, guint, i), row = entry + 1;

        for (; row < count && line_at(page, row)->role == THA_GPROF_CALLER; row++)
            g_array_append_val(order, row);
        g_array_append_val(order, entry);
        for (; row < count && !is_entry(line_at(page, row)); row++)
            g_array_append_val(order, row);
    }
    return order;
}

gboolean tha_gprof_write_text(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    Page page = {.table = table, .first_amount = tha_table_find_column(table, "pct", NULL)};
    g_autoptr(GArray) order = order_lines(&page, rows);

    page.order = order;
    measure(&page);
    if (order->len == 0)
        tha_writer_paragraph(writer, THA_STYLE_PLAIN, "%s", tha_table_placeholder(table));
    return tha_write_in_ranges(writer, order->len, write_lines, &page, error);
}
