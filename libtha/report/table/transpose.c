#include "report/table/transpose.h"

static gboolean identifies(const ThaColumn *column)
{
    return column->unit == THA_UNIT_TEXT || column->unit == THA_UNIT_ID;
}

/* "parse, thread 2": the row's name, then whatever else tells it apart. */
static const char *title_for(ThaTable *transposed, const ThaTable *table, guint row)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) rest = g_string_new(NULL);

    for (guint i = 0; i < tha_table_column_count(table); i++) {
        const ThaColumn *column = tha_table_column(table, i);
        ThaValue value = tha_table_get(table, row, i);

        if (!identifies(column) || !value.known || (column->flags & (THA_COLUMN_HIDDEN | THA_COLUMN_MINOR)))
            continue;

        GString *out = column->flags & THA_COLUMN_NAME ? name : rest;
        if (out == rest || g_str_equal(column->key, "thread"))
            g_string_append_printf(out, "%s%s ", out == rest ? ", " : "", column->key);
        tha_value_append(out, value, column->unit);
    }
    return tha_table_printf(transposed, "%s%s", name->str, rest->str);
}

static void add_row(ThaTable *transposed, const ThaTable *table, const GArray *rows, guint column)
{
    const ThaColumn *about = tha_table_column(table, column);
    guint row = tha_table_add_row(transposed, THA_ROW(.depth = 0));

    tha_table_set(transposed, row, 0, tha_value_text(tha_table_intern(transposed, about->key)));
    for (guint i = 0; i < rows->len; i++)
        tha_table_set_formatted(transposed, row, 1 + i, tha_table_get(table, g_array_index(rows, guint, i), column),
                                about->unit);
}

ThaTable *tha_table_transpose(const ThaTable *table, const GArray *rows)
{
    static const ThaColumn metric = {.key = "metric", .title = "Metric", .flags = THA_COLUMN_NAME};
    ThaTable *transposed = tha_table_new(tha_table_title(table));

    tha_table_add_columns(transposed, &metric, 1);
    for (guint i = 0; i < rows->len; i++) {
        ThaColumn values = {.key = tha_table_printf(transposed, "value_%u", i + 1),
                            .title = title_for(transposed, table, g_array_index(rows, guint, i)),
                            .flags = THA_COLUMN_RIGHT};
        tha_table_add_columns(transposed, &values, 1);
    }

    for (guint column = 0; column < tha_table_column_count(table); column++)
        if (!identifies(tha_table_column(table, column)) && tha_table_column_is_shown(table, column))
            add_row(transposed, table, rows, column);
    return transposed;
}
