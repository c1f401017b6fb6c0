#include "report/table/stencil.h"

#include "report/table/text.h"

/* A row alternates between common text, which may be empty, and a hole for one cell. It ends with common text. */
struct ThaStencil {
    const ThaLikeness *likeness; /* or NULL: then a row is just its holes */
    ThaCellFunc func;
    gconstpointer data;
    guint *holes; /* their places */
    guint n_holes;
    char *texts;
    gsize *starts; /* in `texts`: n_holes + 1 for each set of rows, and then the end */
};

static void format_common(ThaStencil *self, ThaWriter *writer, guint n_places)
{
    const GArray *rows = self->likeness->first_rows;
    GString *out = writer->buffer;
    gsize base = out->len, *start = self->starts = g_new(gsize, (gsize)rows->len * (self->n_holes + 1) + 1);

    for (guint i = 0; i < rows->len; i++) {
        *start++ = out->len - base;
        for (guint place = 0, hole = 0; place < n_places; place++) {
            if (hole < self->n_holes && self->holes[hole] == place) {
                *start++ = out->len - base;
                hole++;
            } else {
                self->func(writer, g_array_index(rows, guint, i), place, self->data);
            }
        }
    }
    *start = out->len - base;
    self->texts = g_strndup(out->str + base, *start);
    g_string_truncate(out, base);
}

ThaStencil *tha_stencil_new(ThaWriter *writer, const ThaTable *table, const GArray *columns, ThaCellFunc func,
                            gconstpointer data)
{
    guint n_places = tha_selected_count(columns, tha_table_column_count(table));
    ThaStencil *self = g_new(ThaStencil, 1);

    *self = (ThaStencil){tha_table_get_likeness(table), func, data, .holes = g_new(guint, n_places)};
    for (guint place = 0; place < n_places; place++)
        if (!tha_table_get_distinct_rows(table, tha_selected_at(columns, place)))
            self->holes[self->n_holes++] = place;
    if (self->likeness)
        format_common(self, writer, n_places);
    return self;
}

void tha_stencil_free(ThaStencil *stencil)
{
    g_free(stencil->holes);
    g_free(stencil->texts);
    g_free(stencil->starts);
    g_free(stencil);
}

void tha_stencil_write(const ThaStencil *stencil, ThaWriter *writer, guint row)
{
    const gsize *starts = stencil->likeness
                              ? stencil->starts + (gsize)stencil->likeness->set_of_row[row] * (stencil->n_holes + 1)
                              : NULL;

    for (guint i = 0; i <= stencil->n_holes; i++) {
        if (starts && starts[i + 1] > starts[i])
            tha_text_append_bytes(writer->buffer, stencil->texts + starts[i], starts[i + 1] - starts[i]);
        if (i < stencil->n_holes)
            stencil->func(writer, row, stencil->holes[i], stencil->data);
    }
}
