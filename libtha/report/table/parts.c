#include "report/table/parts.h"

#include "trace/parallel.h"

#define RANGE_SIZE 2048u

typedef struct {
    ThaWriter *writer;
    gconstpointer data;
    /* The parts are either ranges, */
    ThaRangeFunc write_range;
    guint count;
    /* or pieces. */
    ThaPieceFunc write_piece;
    const ThaTable *table;

    GMutex taking;
    guint64 taken;

    GMutex mutex; /* of the rest */
    GCond turned;
    guint64 written;
    GError *error;
} Output;

typedef struct ThaPart {
    Output *output;
    guint64 number;
    ThaTable *piece;
} Part;

static gboolean take_part(Output *output, Part *part)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&output->taking);

    part->number = output->taken++;
    if (output->write_range)
        return part->number * RANGE_SIZE < output->count;
    part->piece = tha_table_take_piece(output->table);
    return part->piece != NULL;
}

static gboolean write_part(const Output *output, const Part *part, ThaWriter *writer, GError **error)
{
    guint from = part->number * RANGE_SIZE;

    if (output->write_range)
        return output->write_range(writer, from, from + MIN(output->count - from, RANGE_SIZE), output->data, error);
    return output->write_piece(writer, part->piece, output->data, error);
}

gboolean tha_part_await_turn(Part *part)
{
    Output *output = part->output;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&output->mutex);

    while (output->written != part->number && !output->error)
        g_cond_wait(&output->turned, &output->mutex);
    return !output->error;
}

/* Only the part whose turn it is writes, so at most one has an error to give. */
static void end_turn(Output *output, const ThaWriter *writer, GError *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&output->mutex);

    output->writer->wrote_estimate |= writer->wrote_estimate;
    output->written++;
    if (error)
        output->error = error;
    g_cond_broadcast(&output->turned);
}

static void write_parts(G_GNUC_UNUSED guint core, gpointer data)
{
    Output *output = data;
    g_autoptr(ThaWriter) writer = tha_writer_new(output->writer->stream);
    Part part = {.output = output};

    writer->name = output->writer->name;
    writer->width = output->writer->width;
    writer->colour = output->writer->colour;
    writer->part = &part;
    for (gboolean written = TRUE; written && take_part(output, &part);) {
        GError *error = NULL;

        written = write_part(output, &part, writer, &error) && tha_writer_drain(writer, &error);
        end_turn(output, writer, error);
        g_clear_pointer(&part.piece, tha_table_unref);
    }
}

static gboolean write_output(Output *output, GError **error)
{
    if (!tha_writer_drain(output->writer, error))
        return FALSE;

    g_mutex_init(&output->taking);
    g_mutex_init(&output->mutex);
    g_cond_init(&output->turned);
    tha_parallel_for(g_get_num_processors(), write_parts, output, NULL, NULL);
    g_mutex_clear(&output->taking);
    g_mutex_clear(&output->mutex);
    g_cond_clear(&output->turned);
    if (output->error)
        g_propagate_error(error, output->error);
    return !output->error;
}

gboolean tha_write_in_ranges(ThaWriter *writer, guint count, ThaRangeFunc func, gconstpointer data, GError **error)
{
    if (count <= RANGE_SIZE || writer->part)
        return func(writer, 0, count, data, error);
    return write_output(&(Output){writer, data, .write_range = func, .count = count}, error);
}

gboolean tha_write_pieces(ThaWriter *writer, const ThaTable *table, ThaPieceFunc func, gconstpointer data,
                          GError **error)
{
    return !tha_table_has_feed(table) ||
           write_output(&(Output){writer, data, .write_piece = func, .table = table}, error);
}
