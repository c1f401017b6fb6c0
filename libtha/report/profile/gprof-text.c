/* The layout of gprof's call graph: each entry's own line, with its callers above and its callees below. */
#include <string.h>

#include "report/profile/gprof.h"
#include "report/table/columns.h"
#include "report/table/text.h"

#define SHARE_WIDTH 8
#define LEAST_AMOUNT_WIDTH 10
#define ARC_INDENT 4
#define LEAST_NAME_WIDTH 8
#define RULE_NAME_WIDTH 24

typedef struct {
    ThaWriter *writer;
    const ThaTable *table;
    guint first_amount; /* the column of THA_GPROF_SHARE */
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

static int digits(guint64 number)
{
    return g_snprintf(NULL, 0, "%" G_GUINT64_FORMAT, number);
}

static void measure(Page *page)
{
    const ThaColumn *self = tha_table_column(page->table, page->first_amount + THA_GPROF_SELF);
    guint64 index = 0;
    guint64 calls = 0;
    guint64 other = 0;

    for (guint row = 0; row < tha_table_row_count(page->table); row++) {
        const ThaGprofLine *line = line_at(page, row);
        index = MAX(index, line->index);
        calls = MAX(calls, line->calls);
        other = MAX(other, MAX(line->of, line->recursive));
    }
    page->index_width = MAX(digits(index) + 2, (int)strlen("index"));
    page->calls_width = 2 + MAX(digits(calls), 3);
    page->other_width = 1 + MAX(digits(other), 2);
    page->amount_width = MAX(LEAST_AMOUNT_WIDTH, 2 + (int)tha_text_width(tha_format(self->unit, self->total).text));
}

static guint name_start(const Page *page)
{
    return page->index_width + SHARE_WIDTH + 2 * page->amount_width + page->calls_width + page->other_width + 2;
}

static void write_heading(const Page *page, guint32 thread)
{
    const ThaProfile *profile = tha_table_data(page->table);
    const ThaMetric *metric = tha_table_column(page->table, page->first_amount + THA_GPROF_SELF)->data;
    g_autofree char *whose =
        thread == THA_ROW_NONE ? g_strdup("all threads") : tha_describe_thread(profile->trace, thread);

    tha_writer_paragraph(page->writer, THA_STYLE_SERIES, "Call graph of %s, by %s", whose, metric->key);
    tha_writer_printf(page->writer, THA_STYLE_BOLD, "%-*s%*s%*s%*s%*s%*s  name", page->index_width, "index",
                      SHARE_WIDTH, metric->unit == THA_UNIT_TIME ? "% time" : "%", page->amount_width, "self",
                      page->amount_width, "children", page->calls_width + 3, "called", page->other_width - 3, "");
    g_string_append_c(page->writer->buffer, '\n');
}

static void write_amount(const Page *page, guint row, ThaGprofAmount amount, guint width)
{
    guint column = page->first_amount + amount;

    tha_writer_value(page->writer, tha_table_get(page->table, row, column),
                     tha_table_column(page->table, column)->unit, width);
}

/* "called+self" for an entry, and "calls/all" for an arc. */
static void write_called(const Page *page, const ThaGprofLine *line)
{
    GString *out = page->writer->buffer;
    guint64 other = line->recursive ? line->recursive : line->of;

    if (!line->counted) {
        tha_text_append_spaces(out, page->calls_width + page->other_width);
        return;
    }
    g_string_append_printf(out, "%*" G_GUINT64_FORMAT, page->calls_width,
                           line->calls - MIN(line->recursive, line->calls));
    if (other)
        g_string_append_printf(out, "%c%-*" G_GUINT64_FORMAT, line->recursive ? '+' : '/', page->other_width - 1,
                               other);
    else
        tha_text_append_spaces(out, page->other_width);
}

static void write_name(const Page *page, const ThaGprofLine *line)
{
    ThaWriter *writer = page->writer;
    guint indent = is_entry(line) ? 0 : ARC_INDENT;
    g_autofree char *name = tha_text_safe(line->name);
    g_autofree char *suffix = line->cycle && line->role != THA_GPROF_CYCLE
                                  ? g_strdup_printf(" <cycle %u> [%u]", line->cycle, line->index)
                                  : g_strdup_printf(" [%u]", line->index);
    gint64 room = (gint64)writer->width - name_start(page) - indent - (gint64)strlen(suffix);

    tha_text_append_spaces(writer->buffer, 2 + indent);
    tha_writer_style(writer, is_entry(line) ? THA_STYLE_BOLD : THA_STYLE_PLAIN);
    tha_text_append_fitted(writer->buffer, name, MAX(room, LEAST_NAME_WIDTH));
    tha_writer_printf(writer, THA_STYLE_DIM, "%s", suffix);
    g_string_append_c(writer->buffer, '\n');
}

static void write_line(const Page *page, guint row)
{
    const ThaGprofLine *line = line_at(page, row);
    GString *out = page->writer->buffer;

    if (is_entry(line)) {
        g_string_append_printf(out, "[%u]", line->index);
        tha_text_append_spaces(out, page->index_width - 2 - digits(line->index));
        write_amount(page, row, THA_GPROF_SHARE, SHARE_WIDTH);
    } else {
        tha_text_append_spaces(out, page->index_width + SHARE_WIDTH);
    }
    write_amount(page, row, THA_GPROF_SELF, page->amount_width);
    write_amount(page, row, THA_GPROF_CHILDREN, page->amount_width);
    write_called(page, line);
    write_name(page, line);
}

static void write_entry(const Page *page, guint entry)
{
    GString *out = page->writer->buffer;
    guint count = tha_table_row_count(page->table);
    guint row = entry + 1;

    for (; row < count && line_at(page, row)->role == THA_GPROF_CALLER; row++)
        write_line(page, row);
    if (row == entry + 1) {
        tha_text_append_spaces(out, name_start(page) + ARC_INDENT);
        g_string_append(out, "<spontaneous>\n");
    }
    write_line(page, entry);
    for (; row < count && !is_entry(line_at(page, row)); row++)
        write_line(page, row);

    tha_writer_style(page->writer, THA_STYLE_DIM);
    for (guint i = MIN(name_start(page) + RULE_NAME_WIDTH, page->writer->width); i > 0; i--)
        g_string_append_c(out, '-');
    tha_writer_style(page->writer, THA_STYLE_PLAIN);
    g_string_append_c(out, '\n');
}

static int compare_threads(gconstpointer first, gconstpointer second, gpointer page)
{
    guint32 a = line_at(page, *(const guint *)first)->row.identity.thread;
    guint32 b = line_at(page, *(const guint *)second)->row.identity.thread;

    return (a > b) - (a < b);
}

gboolean tha_gprof_write_text(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    Page page = {.writer = writer, .table = table, .first_amount = tha_table_find_column(table, "pct", NULL)};
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(guint));

    for (guint i = 0; i < rows->len; i++)
        if (is_entry(line_at(&page, g_array_index(rows, guint, i))))
            g_array_append_val(entries, g_array_index(rows, guint, i));
    g_array_sort_with_data(entries, compare_threads, &page);
    measure(&page);

    if (entries->len == 0)
        tha_writer_paragraph(writer, THA_STYLE_PLAIN, "%s", tha_table_placeholder(table));
    for (guint i = 0; i < entries->len; i++) {
        const guint *entry = &g_array_index(entries, guint, i);

        if (i == 0 || compare_threads(entry - 1, entry, &page) != 0) {
            g_string_append(writer->buffer, i > 0 ? "\n" : "");
            write_heading(&page, line_at(&page, *entry)->row.identity.thread);
        }
        write_entry(&page, *entry);
        if (!tha_writer_flush(writer, error))
            return FALSE;
    }
    return TRUE;
}
