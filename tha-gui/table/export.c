#include "table/export.h"

typedef struct {
    ThaTable *table;
    GArray *rows;
    GArray *columns; /* or NULL */
    ThaFormat format;
    char *path; /* NULL for the clipboard */
} Export;

static void export_free(gpointer data)
{
    Export *export = data;
    tha_table_unref(export->table);
    g_array_unref(export->rows);
    g_clear_pointer(&export->columns, g_array_unref);
    g_free(export->path);
    g_free(export);
}

/* Never cancelled: that would drop the file when the user goes on to copy, or closes the page. */
static gpointer write_out(gpointer data, G_GNUC_UNUSED GCancellable *cancellable, GError **error)
{
    const Export *export = data;
    g_autoptr(GFile) file = export->path ? g_file_new_for_path(export->path) : NULL;
    g_autoptr(GOutputStream) stream =
        file ? (GOutputStream *)g_file_replace(file, NULL, FALSE, G_FILE_CREATE_NONE, NULL, error)
             : g_memory_output_stream_new_resizable();
    if (!stream)
        return NULL;
    g_autoptr(ThaWriter) writer = tha_writer_new(stream);
    ThaSelection selection = {export->rows, export->columns};
    if (!tha_write_table(writer, export->table, &selection, export->format, error) ||
        !tha_writer_finish(writer, error) || !g_output_stream_close(stream, NULL, error))
        return NULL;
    return g_steal_pointer(&stream);
}

static void written(gpointer session, gpointer input, gpointer result, const GError *error)
{
    const Export *export = input;
    g_autoptr(GOutputStream) stream = result;
    ThaFormatted count = tha_format(THA_UNIT_COUNT, export->rows->len);
    const char *rows = export->rows->len == 1 ? "row" : "rows";
    if (!stream) {
        tha_session_say(session, THA_MESSAGE_ERROR, "%s", error->message);
    } else if (export->path) {
        tha_session_say(session, THA_MESSAGE_NEWS, "Saved %s %s as %s.", count.text, rows, export->path);
    } else {
        GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM(stream);
        g_autofree char *text =
            g_strndup(g_memory_output_stream_get_data(memory), g_memory_output_stream_get_data_size(memory));
        gdk_clipboard_set_text(gdk_display_get_clipboard(gdk_display_get_default()), text ? text : "");
        tha_session_say(session, THA_MESSAGE_NEWS, "Copied %s %s.", count.text, rows);
    }
}

static const ThaJobKind export_kind = {write_out, written, export_free, g_object_unref};

void tha_export_copy(ThaJob *job, ThaSession *session, const ThaListing *listing, GArray *rows, ThaFormat format)
{
    Export *export = g_new(Export, 1);
    *export = (Export){tha_table_ref(listing->table), g_array_ref(rows), g_array_new(FALSE, FALSE, sizeof(guint)),
                       format, NULL};
    for (guint i = 0; i < listing->columns->len; i++)
        g_array_append_val(export->columns, tha_listing_column(listing, i)->index);
    tha_job_start(job, &export_kind, export, session);
}

void tha_export_save(ThaJob *job, ThaSession *session, const ThaListing *listing, const char *path)
{
    Export *export = g_new(Export, 1);
    *export =
        (Export){tha_table_ref(listing->table), g_array_ref(listing->rows), NULL, THA_FORMAT_CSV, g_strdup(path)};
    tha_job_start(job, &export_kind, export, session);
}
