/* A plot in block characters. Each metric has its own panel, so none hides another and no colour is needed. Panels
 * with the same unit share a scale. */
#include <math.h>

#include "report/profile/graph.h"
#include "report/table/text.h"

#define LABEL_WIDTH 10
#define AXIS_WIDTH 2
#define TICK_SPACING 12 /* the least between the labels of the time axis */

typedef struct {
    ThaWriter *writer;
    const ThaTable *table;
    guint count; /* of rows */
    guint width; /* of the plotted area */
    guint height;
} Plot;

typedef struct {
    double mean;
    double peak;
    gboolean known;
    gboolean estimate;
} Extent;

static ThaUnit unit_of(const Plot *plot, guint column)
{
    return tha_table_column(plot->table, column)->unit;
}

static Extent find_extent(const Plot *plot, guint column)
{
    Extent extent = {0};

    for (guint row = 0; row < plot->count; row++) {
        ThaValue value = tha_table_get(plot->table, row, column);
        extent.mean += value.real / plot->count;
        extent.peak = fmax(extent.peak, value.real);
        extent.known |= value.known;
        extent.estimate |= value.estimate;
    }
    return extent;
}

static double find_top(const Plot *plot, ThaUnit unit)
{
    double peak = 0;

    for (guint column = 1; column < tha_table_column_count(plot->table); column++)
        if (unit_of(plot, column) == unit)
            peak = fmax(peak, find_extent(plot, column).peak);
    peak *= 0.99; /* so that 100.1% does not double the scale */
    if (unit == THA_UNIT_PERCENT && peak > 100)
        return 100 * ceil(peak / 100);
    if (peak == 0)
        return unit == THA_UNIT_PERCENT ? 100 : 1;

    double scale = unit == THA_UNIT_BYTE_RATE ? pow(1024, fmax(0, floor(log2(peak) / 10))) : 1;
    return scale * tha_round_step(peak / scale);
}

/* The mean over the rows that a character's column covers. */
static double value_at(const Plot *plot, guint column, guint x)
{
    double from = (double)x * plot->count / plot->width;
    double to = (double)(x + 1) * plot->count / plot->width;
    double sum = 0;

    for (guint row = (guint)from; row < to && row < plot->count; row++)
        sum += tha_table_get(plot->table, row, column).real * (fmin(to, row + 1) - fmax(from, row));
    return sum / (to - from);
}

static void write_title(const Plot *plot, guint column, Extent extent)
{
    ThaUnit unit = unit_of(plot, column);
    g_autofree char *mean =
        tha_value_format(tha_value_estimated(tha_value_real(extent.mean), extent.estimate), unit);
    g_autofree char *peak =
        tha_value_format(tha_value_estimated(tha_value_real(extent.peak), extent.estimate), unit);
    const char *key = tha_table_column(plot->table, column)->key;

    plot->writer->wrote_estimate |= extent.estimate;
    if (!extent.known)
        tha_writer_paragraph(plot->writer, THA_STYLE_BOLD, "%s: not recorded", key);
    else if (extent.peak == 0)
        tha_writer_paragraph(plot->writer, THA_STYLE_BOLD, "%s: none", key);
    else
        tha_writer_paragraph(plot->writer, THA_STYLE_BOLD, "%s: mean %s, peak %s", key, mean, peak);
}

static void write_area(const Plot *plot, guint column)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    ThaWriter *writer = plot->writer;
    double top = find_top(plot, unit_of(plot, column));

    for (guint line = plot->height; line-- > 0;) {
        gboolean labelled = line + 1 == plot->height || line + 1 == plot->height / 2;
        ThaFormatted label = tha_format_tick(unit_of(plot, column), top * (line + 1) / plot->height);
        guint blanks = 0;

        tha_writer_printf(writer, THA_STYLE_DIM, "%*s %s", LABEL_WIDTH, labelled ? label.text : "",
                          labelled ? "┤" : "│");
        tha_writer_style(writer, THA_STYLE_SERIES + (column - 1) % THA_STYLE_SERIES_COUNT);
        for (guint x = 0; x < plot->width; x++) {
            long eighths = lround(8 * (value_at(plot, column, x) / top * plot->height - line));
            if (eighths <= 0) {
                blanks++;
                continue;
            }
            tha_text_append_spaces(writer->buffer, blanks);
            g_string_append(writer->buffer, blocks[MIN(eighths, 8)]);
            blanks = 0;
        }
        tha_writer_style(writer, THA_STYLE_PLAIN);
        g_string_append_c(writer->buffer, '\n');
    }
}

/* In one unit, with the decimals that the step needs. */
static char *label_time(guint64 time, guint64 step, guint64 end)
{
    static const char *const names[] = {"ns", "µs", "ms", "s"};
    guint unit = MIN((guint)log10((double)end) / 3, G_N_ELEMENTS(names) - 1);
    int decimals = MAX(0, 3 * (int)unit - (int)log10((double)step));
    char format[8];
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    g_snprintf(format, sizeof format, "%%.%df", decimals);
    g_ascii_formatd(number, sizeof number, format, (double)time / pow(1000, unit));
    return time ? g_strdup_printf("%s %s", number, names[unit]) : g_strdup("0");
}

static void write_time_axis(const Plot *plot)
{
    guint64 start = tha_table_row(plot->table, 0).start;
    guint64 end = tha_table_row(plot->table, plot->count - 1).end;
    double per_column = (double)(end - start) / plot->width;
    guint64 step = llround(tha_round_step(fmax(1, per_column * TICK_SPACING)));
    guint64 tick = (start + step - 1) / step * step;
    g_autoptr(GString) labels = g_string_new(NULL);
    GString *out = plot->writer->buffer;

    tha_writer_style(plot->writer, THA_STYLE_DIM);
    g_string_append_printf(out, "%*s └", LABEL_WIDTH, "0");
    for (guint x = 0; x < plot->width; x++) {
        gboolean ticked = tick < end && (double)(tick - start) < (x + 1) * per_column;
        g_autofree char *label = ticked ? label_time(tick, step, end) : NULL;
        gint64 gap = (gint64)LABEL_WIDTH + AXIS_WIDTH + x - tha_text_width(labels->str);

        g_string_append(out, ticked ? "┬" : "─");
        tick += ticked ? step : 0;
        if (ticked && gap > 0 && x + tha_text_width(label) <= plot->width) {
            tha_text_append_spaces(labels, gap);
            g_string_append(labels, label);
        }
    }
    g_string_append_printf(out, "\n%s", labels->str);
    tha_writer_style(plot->writer, THA_STYLE_PLAIN);
    g_string_append_c(out, '\n');
}

static gboolean is_whole_and_in_order(const ThaTable *table, const GArray *rows)
{
    for (guint i = 0; i < rows->len; i++)
        if (g_array_index(rows, guint, i) != i)
            return FALSE;
    return rows->len > 0 && rows->len == tha_table_row_count(table);
}

gboolean tha_plot_write(ThaWriter *writer, const ThaTable *table, const GArray *rows, GError **error)
{
    if (!is_whole_and_in_order(table, rows))
        return tha_write_table(writer, table, &(ThaSelection){.rows = rows}, THA_FORMAT_TEXT, error);

    guint n_metrics = tha_table_column_count(table) - 1;
    guint room = (writer->width == THA_WIDTH_UNLIMITED ? 80 : writer->width) - LABEL_WIDTH - AXIS_WIDTH;
    Plot plot = {.writer = writer,
                 .table = table,
                 .count = rows->len,
                 .width = rows->len > room ? room : room / rows->len * rows->len,
                 .height = n_metrics == 1 ? 10 : 4 + 2 * (n_metrics == 2)};

    for (guint column = 1; column <= n_metrics; column++) {
        Extent extent = find_extent(&plot, column);

        g_string_append(writer->buffer, column > 1 ? "\n" : "");
        write_title(&plot, column, extent);
        if (extent.peak > 0) {
            write_area(&plot, column);
            write_time_axis(&plot);
        }
    }
    return TRUE;
}
