#include "report/table/writer.h"

#include <math.h>

#include "report/table/text-table.h"
#include "report/table/text.h"

#define FLUSH_SIZE ((gsize)64 * 1024)

ThaWriter *tha_writer_new(GOutputStream *stream)
{
    ThaWriter *writer = g_new0(ThaWriter, 1);

    writer->stream = g_object_ref(stream);
    writer->name = "the table";
    writer->buffer = g_string_new(NULL);
    writer->width = THA_WIDTH_UNLIMITED;
    return writer;
}

void tha_writer_free(ThaWriter *writer)
{
    g_object_unref(writer->stream);
    g_string_free(writer->buffer, TRUE);
    g_free(writer);
}

static gboolean write_buffer(ThaWriter *writer, GError **error)
{
    gboolean written =
        g_output_stream_write_all(writer->stream, writer->buffer->str, writer->buffer->len, NULL, NULL, error);

    g_string_truncate(writer->buffer, 0);
    if (!written)
        g_prefix_error(error, "cannot write %s: ", writer->name);
    return written;
}

gboolean tha_writer_flush(ThaWriter *writer, GError **error)
{
    return writer->buffer->len < FLUSH_SIZE || write_buffer(writer, error);
}

gboolean tha_writer_finish(ThaWriter *writer, GError **error)
{
    if (writer->wrote_estimate) {
        g_string_append_c(writer->buffer, '\n');
        tha_writer_paragraph(writer, THA_STYLE_DIM, "~ is an estimate, from ticks or samples rather than a clock.");
        writer->wrote_estimate = FALSE;
    }
    return write_buffer(writer, error);
}

void tha_writer_style(ThaWriter *writer, ThaStyle style)
{
    static const char *const codes[THA_STYLE_SERIES + THA_STYLE_SERIES_COUNT] = {
        "\033[0m",    "\033[0;1m",  "\033[0;2m",  "\033[0;1;31m", "\033[0;36m",
        "\033[0;33m", "\033[0;35m", "\033[0;32m", "\033[0;34m",   "\033[0;31m",
    };

    if (writer->colour)
        g_string_append(writer->buffer, codes[style]);
}

void tha_writer_printf(ThaWriter *writer, ThaStyle style, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (style != THA_STYLE_PLAIN)
        tha_writer_style(writer, style);
    tha_text_append_safe(writer->buffer, text);
    if (style != THA_STYLE_PLAIN)
        tha_writer_style(writer, THA_STYLE_PLAIN);
}

void tha_writer_indented(ThaWriter *writer, ThaStyle style, guint indent, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = tha_text_safe(text);
    tha_writer_style(writer, style);
    tha_text_append_spaces(writer->buffer, indent);
    tha_text_append_wrapped(writer->buffer, safe, indent, writer->width);
    g_string_truncate(writer->buffer, writer->buffer->len - 1);
    tha_writer_style(writer, THA_STYLE_PLAIN);
    g_string_append_c(writer->buffer, '\n');
}

void tha_writer_value(ThaWriter *writer, ThaValue value, ThaUnit unit, guint width)
{
    g_autofree char *text = tha_value_format(value, unit);

    tha_text_append_spaces(writer->buffer, (gint64)width - tha_text_width(text));
    g_string_append(writer->buffer, text);
    writer->wrote_estimate |= value.known && value.estimate;
}

void tha_writer_bar(ThaWriter *writer, double share, guint width)
{
    static const char *const partial[] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    guint eighths = share > 0 ? lround(fmin(share, 1) * width * 8) : 0;

    if (eighths == 0) {
        tha_text_append_spaces(writer->buffer, width);
        return;
    }
    tha_writer_style(writer, THA_STYLE_SERIES);
    for (guint i = 0; i < width; i++) {
        g_string_append(writer->buffer, eighths >= 8 ? "█" : partial[eighths]);
        eighths -= MIN(eighths, 8);
    }
    tha_writer_style(writer, THA_STYLE_PLAIN);
}

/* ---- CSV and JSON ---- */

static guint selected_count(const GArray *selected, guint all)
{
    return selected ? selected->len : all;
}

static guint selected_at(const GArray *selected, guint index)
{
    return selected ? g_array_index(selected, guint, index) : index;
}

static void append_csv_header(GString *out, const ThaTable *table, const GArray *columns)
{
    for (guint i = 0; i < selected_count(columns, tha_table_column_count(table)); i++)
        g_string_append_printf(out, "%s%s", i ? "," : "", tha_table_column(table, selected_at(columns, i))->key);
    g_string_append_c(out, '\n');
}

static void append_csv_row(GString *out, const ThaTable *table, guint row, const GArray *columns)
{
    guint count = selected_count(columns, tha_table_column_count(table));
    gsize start = out->len;

    for (guint i = 0; i < count; i++) {
        ThaUnit unit = tha_table_column(table, selected_at(columns, i))->unit;
        ThaValue value = tha_table_get(table, row, selected_at(columns, i));

        if (i > 0)
            g_string_append_c(out, ',');
        if (value.known && unit == THA_UNIT_TEXT)
            tha_text_append_csv(out, value.text);
        else
            tha_value_append_exact(out, value, unit);
    }
    g_string_append(out, out->len == start ? "\"\"\n" : "\n"); /* readers skip an empty line */
}

static void append_json_row(GString *out, const ThaTable *table, guint row, const GArray *columns)
{
    guint count = selected_count(columns, tha_table_column_count(table));

    g_string_append_c(out, '{');
    for (guint i = 0; i < count; i++) {
        const ThaColumn *column = tha_table_column(table, selected_at(columns, i));
        ThaValue value = tha_table_get(table, row, selected_at(columns, i));

        g_string_append(out, i ? ", \"" : "\"");
        g_string_append(out, column->key);
        g_string_append(out, "\": ");
        if (!value.known)
            g_string_append(out, "null");
        else if (column->unit == THA_UNIT_TEXT)
            tha_text_append_json(out, value.text);
        else
            tha_value_append_exact(out, value, column->unit);
    }
    g_string_append_c(out, '}');
}

gboolean tha_table_output_add(ThaTableOutput *output, const ThaTable *piece, const ThaSelection *selection,
                              GError **error)
{
    GString *out = output->writer->buffer;
    const GArray *rows = selection ? selection->rows : NULL;
    const GArray *columns = selection ? selection->columns : NULL;
    guint count = selected_count(rows, tha_table_row_count(piece));
    gboolean first = output->pieces++ == 0;

    if (output->format == THA_FORMAT_TEXT) {
        if (!first && count > 0)
            g_string_append_c(out, '\n');
        return (!first && count == 0) || tha_write_text_table(output->writer, piece, rows, columns, error);
    }
    if (first && output->format == THA_FORMAT_CSV)
        append_csv_header(out, piece, columns);
    else if (first)
        g_string_append(out, "{\"rows\": [");

    for (guint i = 0; i < count; i++, output->rows++) {
        if (output->format == THA_FORMAT_CSV) {
            append_csv_row(out, piece, selected_at(rows, i), columns);
        } else {
            g_string_append(out, output->rows ? ",\n  " : "\n  ");
            append_json_row(out, piece, selected_at(rows, i), columns);
        }
        if (!tha_writer_flush(output->writer, error))
            return FALSE;
    }
    return TRUE;
}

void tha_table_output_end(ThaTableOutput *output, const char *const *notes)
{
    GString *out = output->writer->buffer;

    if (output->format != THA_FORMAT_JSON)
        return;
    g_string_append(out, output->rows ? "\n], \"notes\": [" : "], \"notes\": [");
    for (guint i = 0; notes[i]; i++) {
        g_string_append(out, i ? ",\n  " : "\n  ");
        tha_text_append_json(out, notes[i]);
    }
    g_string_append(out, *notes ? "\n]}\n" : "]}\n");
}

gboolean tha_write_table(ThaWriter *writer, const ThaTable *table, const ThaSelection *selection, ThaFormat format,
                         GError **error)
{
    ThaTableOutput output = {.writer = writer, .format = format};

    if (!tha_table_output_add(&output, table, selection, error))
        return FALSE;
    tha_table_output_end(&output, (const char *const *)tha_table_notes(table)->pdata);
    return TRUE;
}
