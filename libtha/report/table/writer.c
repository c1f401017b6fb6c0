#include "report/table/writer.h"

#include <math.h>

#include "report/table/parts.h"
#include "report/table/text.h"

#define FLUSH_SIZE ((gsize)64 << 10)
#define PART_FLUSH_SIZE ((gsize)8 << 20) /* large, as a part that is written out has to wait for its turn */

ThaWriter *tha_writer_new(GOutputStream *stream)
{
    ThaWriter *writer = g_new0(ThaWriter, 1);

    writer->stream = g_object_ref(stream);
    writer->name = "the table";
    writer->buffer = g_string_new(NULL);
    writer->cell = g_string_new(NULL);
    writer->width = THA_WIDTH_UNLIMITED;
    return writer;
}

void tha_writer_free(ThaWriter *writer)
{
    g_object_unref(writer->stream);
    g_string_free(writer->buffer, TRUE);
    g_string_free(writer->cell, TRUE);
    g_free(writer);
}

gboolean tha_writer_drain(ThaWriter *writer, GError **error)
{
    if (writer->part && !tha_part_await_turn(writer->part))
        return FALSE;

    g_autoptr(GError) failure = NULL;
    g_output_stream_write_all(writer->stream, writer->buffer->str, writer->buffer->len, NULL, NULL, &failure);
    g_string_truncate(writer->buffer, 0);
    if (!failure)
        return TRUE;

    const char *cause = g_strrstr(failure->message, ": "); /* after "Error writing to file descriptor" */
    g_set_error(error, failure->domain, failure->code, "cannot write %s: %s", writer->name,
                cause ? cause + 2 : failure->message);
    return FALSE;
}

gboolean tha_writer_flush(ThaWriter *writer, GError **error)
{
    return writer->buffer->len < (writer->part ? PART_FLUSH_SIZE : FLUSH_SIZE) || tha_writer_drain(writer, error);
}

gboolean tha_writer_finish(ThaWriter *writer, GError **error)
{
    if (writer->wrote_estimate) {
        g_string_append_c(writer->buffer, '\n');
        tha_writer_paragraph(writer, THA_STYLE_DIM, "~ is an estimate, from ticks or samples rather than a clock.");
        writer->wrote_estimate = FALSE;
    }
    return tha_writer_drain(writer, error);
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
    GString *cell = writer->cell;

    tha_text_commit(cell, cell->str);
    tha_value_append(cell, value, unit);
    tha_text_append_spaces(writer->buffer, (gint64)width - tha_text_width(cell->str));
    tha_text_append_bytes(writer->buffer, cell->str, cell->len);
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
