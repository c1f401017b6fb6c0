/* A table in each format. Text has a file of its own. */
#include "report/table/parts.h"
#include "report/table/stencil.h"
#include "report/table/text-table.h"
#include "report/table/text.h"

typedef struct {
    guint column;
    ThaUnit unit;
    GString *lead; /* in JSON, what comes before the value */
} Field;

/* The rows of a table, or of a later piece, in CSV or JSON. */
typedef struct {
    ThaFormat format;
    const GArray *columns;
    const Field *fields;
    const ThaTable *table;
    const GArray *rows;
    gboolean follows; /* other rows */
    const ThaStencil *stencil;
} Records;

static void write_csv_cell(ThaWriter *writer, guint row, guint place, gconstpointer data)
{
    const Records *records = data;
    const Field *field = &records->fields[place];
    ThaValue value = tha_table_get(records->table, row, field->column);

    if (place > 0)
        g_string_append_c(writer->buffer, ',');
    if (value.known && field->unit == THA_UNIT_TEXT)
        tha_text_append_csv(writer->buffer, value.text);
    else if (value.known)
        tha_value_append_exact(writer->buffer, value, field->unit);
}

static void write_json_cell(ThaWriter *writer, guint row, guint place, gconstpointer data)
{
    const Records *records = data;
    const Field *field = &records->fields[place];
    ThaValue value = tha_table_get(records->table, row, field->column);

    tha_text_append_bytes(writer->buffer, field->lead->str, field->lead->len);
    if (!value.known)
        tha_text_append_bytes(writer->buffer, "null", strlen("null"));
    else if (field->unit == THA_UNIT_TEXT)
        tha_text_append_json(writer->buffer, value.text);
    else
        tha_value_append_exact(writer->buffer, value, field->unit);
}

static gboolean write_range(ThaWriter *writer, guint from, guint to, gconstpointer data, GError **error)
{
    const Records *records = data;
    gboolean json = records->format == THA_FORMAT_JSON;
    GString *out = writer->buffer;

    for (guint i = from; i < to; i++) {
        gsize start = out->len;

        if (json && (i > 0 || records->follows))
            g_string_append_c(out, ',');
        tha_stencil_write(records->stencil, writer, tha_selected_at(records->rows, i));
        if (out->len == start)
            g_string_append(out, "\"\""); /* readers of CSV skip an empty line */
        g_string_append_c(out, json ? '}' : '\n');
        if (!tha_writer_flush(writer, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean write_records(ThaWriter *writer, Records records, GError **error)
{
    g_autoptr(ThaStencil) stencil =
        tha_stencil_new(writer, records.table, records.columns,
                        records.format == THA_FORMAT_JSON ? write_json_cell : write_csv_cell, &records);

    records.stencil = stencil;
    return tha_write_in_ranges(writer, tha_selected_count(records.rows, tha_table_row_count(records.table)),
                               write_range, &records, error);
}

static gboolean write_records_piece(ThaWriter *writer, const ThaTable *piece, gconstpointer data, GError **error)
{
    const Records *first = data;

    return write_records(writer, (Records){first->format, first->columns, first->fields, piece, .follows = TRUE},
                         error);
}

static void clear_field(gpointer field)
{
    g_string_free(((Field *)field)->lead, TRUE);
}

static gboolean write_all_records(ThaWriter *writer, const ThaTable *table, ThaSelection selection,
                                  ThaFormat format, GError **error)
{
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(Field));

    g_array_set_clear_func(fields, clear_field);
    for (guint i = 0; i < tha_selected_count(selection.columns, tha_table_column_count(table)); i++) {
        const ThaColumn *column = tha_table_column(table, tha_selected_at(selection.columns, i));
        Field field = {tha_selected_at(selection.columns, i), column->unit, g_string_new(NULL)};

        g_string_printf(field.lead, "%s\"%s\": ", i ? ", " : "\n  {", column->key);
        g_array_append_val(fields, field);
    }

    Records records = {format, selection.columns, (Field *)fields->data, table, .rows = selection.rows};
    return write_records(writer, records, error) &&
           tha_write_pieces(writer, table, write_records_piece, &records, error);
}

static gboolean write_csv(ThaWriter *writer, const ThaTable *table, ThaSelection selection, GError **error)
{
    for (guint i = 0; i < tha_selected_count(selection.columns, tha_table_column_count(table)); i++)
        g_string_append_printf(writer->buffer, "%s%s", i ? "," : "",
                               tha_table_column(table, tha_selected_at(selection.columns, i))->key);
    g_string_append_c(writer->buffer, '\n');
    return write_all_records(writer, table, selection, THA_FORMAT_CSV, error);
}

static gboolean write_json(ThaWriter *writer, const ThaTable *table, ThaSelection selection, GError **error)
{
    const GPtrArray *notes = tha_table_notes(table);
    GString *out = writer->buffer;

    g_string_append(out, "{\"rows\": [");
    if (!write_all_records(writer, table, selection, THA_FORMAT_JSON, error))
        return FALSE;
    g_string_append(out, tha_selected_count(selection.rows, tha_table_row_count(table)) ? "\n" : "");
    g_string_append(out, "], \"notes\": [");
    for (guint i = 0; i < notes->len; i++) {
        g_string_append(out, i ? ",\n  " : "\n  ");
        tha_text_append_json(out, notes->pdata[i]);
    }
    g_string_append(out, notes->len ? "\n]}\n" : "]}\n");
    return TRUE;
}

/* Each piece has its own titles, as it may need other columns and widths. */
static gboolean write_text_piece(ThaWriter *writer, const ThaTable *piece, gconstpointer columns, GError **error)
{
    g_string_append_c(writer->buffer, '\n');
    return tha_write_text_table(writer, piece, NULL, columns, error);
}

gboolean tha_write_table(ThaWriter *writer, const ThaTable *table, const ThaSelection *selection, ThaFormat format,
                         GError **error)
{
    ThaSelection selected = selection ? *selection : (ThaSelection){0};

    if (format == THA_FORMAT_CSV)
        return write_csv(writer, table, selected, error);
    if (format == THA_FORMAT_JSON)
        return write_json(writer, table, selected, error);
    return tha_write_text_table(writer, table, selected.rows, selected.columns, error) &&
           tha_write_pieces(writer, table, write_text_piece, selected.columns, error);
}
