/* Tables as text, CSV and JSON. */
#pragma once

#include <gio/gio.h>

#include "report/table/table.h"

typedef enum {
    THA_FORMAT_TEXT,
    THA_FORMAT_CSV,
    THA_FORMAT_JSON,
} ThaFormat;

typedef enum {
    THA_STYLE_PLAIN,
    THA_STYLE_BOLD,
    THA_STYLE_DIM,
    THA_STYLE_WARNING,
    THA_STYLE_SERIES, /* the first of THA_STYLE_SERIES_COUNT colours */
} ThaStyle;

#define THA_STYLE_SERIES_COUNT 6

/* Where output goes. Append to `buffer` and call tha_writer_flush now and then; whoever made the writer calls
 * tha_writer_finish. */
typedef struct {
    GOutputStream *stream;
    const char *name; /* of the destination, for errors */
    GString *buffer;
    GString *cell;        /* for text that is measured before it is appended */
    struct ThaPart *part; /* if it writes one: see report/table/parts.h */
    guint width;          /* of the terminal, or THA_WIDTH_UNLIMITED */
    gboolean colour;
    gboolean wrote_estimate; /* a `~` is in the text, so tha_writer_finish explains it */
} ThaWriter;

#define THA_WIDTH_UNLIMITED 1000000U

ThaWriter *tha_writer_new(GOutputStream *stream); /* unlimited and without colour */
void tha_writer_free(ThaWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaWriter, tha_writer_free)

/* Writes the buffer out if it has grown large. */
gboolean tha_writer_flush(ThaWriter *writer, GError **error);

/* Writes it out now. */
gboolean tha_writer_drain(ThaWriter *writer, GError **error);

/* Writes out the rest. Does not close the stream. */
gboolean tha_writer_finish(ThaWriter *writer, GError **error);

/* Styles what is appended from here on. */
void tha_writer_style(ThaWriter *writer, ThaStyle style);

/* Appends formatted text, made safe, in one style. Newlines belong outside: g_string_append_c(writer->buffer...).
 */
void tha_writer_printf(ThaWriter *writer, ThaStyle style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same as whole lines, broken at spaces to fit. */
void tha_writer_indented(ThaWriter *writer, ThaStyle style, guint indent, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
#define tha_writer_paragraph(writer, style, ...) tha_writer_indented(writer, style, 0, __VA_ARGS__)

/* Appends a value for people, right-aligned in `width` columns. */
void tha_writer_value(ThaWriter *writer, ThaValue value, ThaUnit unit, guint width);

/* Appends a bar that fills `share`, from 0 to 1, of `width` columns. */
void tha_writer_bar(ThaWriter *writer, double share, guint width);

/* A part of a table. Both are arrays of guint. NULL rows are all rows; NULL columns are all for CSV and JSON, and
 * for text the shown ones that fit. */
typedef struct {
    const GArray *rows;
    const GArray *columns;
} ThaSelection;

/* `selection` may be NULL. The rows of a feed all follow the selected ones. Only JSON includes the notes. */
gboolean tha_write_table(ThaWriter *writer, const ThaTable *table, const ThaSelection *selection, ThaFormat format,
                         GError **error);
