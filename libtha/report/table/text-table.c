#include "report/table/text-table.h"

#include "report/table/parts.h"
#include "report/table/stencil.h"
#include "report/table/text.h"
#include "trace/parallel.h"

#define GAP 2
#define BAR_WIDTH 10
#define NAME_WIDTH 30      /* columns are dropped rather than cut a name below this */
#define DEEP_NAME_WIDTH 20 /* indentation gives way rather than cut a name below this */
#define TEXT_WIDTH 14      /* or other text below this */
#define LEAST_WIDTH 6      /* text is never cut further */
#define PADDED_WIDTH 72    /* where there is no limit, a few longer names do not push all rows apart */
#define INDENT 3           /* of a level in a tree */
#define DEEPEST_INDENT 40  /* deeper rows show their depth as a number, so that text grows no faster than rows */
#define MANY_ROWS 4096     /* are worth measuring on all cores */

typedef struct {
    guint column;
    const ThaColumn *about;
    guint natural; /* the width that all of it takes */
    guint width;
    gboolean bar;
    gboolean shown;
} Field;

typedef struct {
    const ThaTable *table;
    const GArray *rows; /* or NULL for all */
    guint n_rows;
    gboolean chosen;  /* the columns were asked for, so all are shown */
    GArray *fields;   /* of Field */
    GArray *headings; /* of column numbers */
    GString *dropped; /* the keys of columns that had no room */
    guint64
        *rails; /* in a tree, for each row: a bit for each depth at which it or its ancestor has a later sibling */
    ThaStencil *stencil;
} Layout;

static void clear_layout(Layout *layout)
{
    g_array_unref(layout->fields);
    g_array_unref(layout->headings);
    g_string_free(layout->dropped, TRUE);
    g_free(layout->rails);
    g_clear_pointer(&layout->stencil, tha_stencil_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, clear_layout)

static guint row_at(const Layout *layout, guint index)
{
    return tha_selected_at(layout->rows, index);
}

static Field *field_at(const Layout *layout, guint index)
{
    return &g_array_index(layout->fields, Field, index);
}

static gboolean is_text(const Field *field)
{
    return field->about->unit == THA_UNIT_TEXT && !(field->about->flags & THA_COLUMN_RIGHT);
}

static guint depth_in(const Layout *layout, const Field *field, guint row)
{
    gboolean indented = field->about->flags & (layout->rails ? THA_COLUMN_NAME : THA_COLUMN_INDENTED);

    return indented ? tha_table_row(layout->table, row).depth : 0;
}

static void format_cell(GString *cell, ThaValue value, const Field *field)
{
    tha_text_commit(cell, cell->str);
    tha_value_append(cell, value, field->about->unit);
}

/* ---- Choosing columns ---- */

static void add_field(Layout *layout, guint column)
{
    Field field = {.column = column, .about = tha_table_column(layout->table, column)};

    g_array_append_val(layout->fields, field);
}

static void add_usual_fields(Layout *layout, ThaColumnFlags last)
{
    for (guint column = 0; column < tha_table_column_count(layout->table); column++) {
        ThaColumnFlags flags = tha_table_column(layout->table, column)->flags;

        if ((flags & THA_COLUMN_LAST) != last)
            continue;
        if (!(flags & THA_COLUMN_HEADING))
            add_field(layout, column);
        else if (tha_table_column_is_shown(layout->table, column))
            g_array_append_val(layout->headings, column);
    }
}

/* From one power of two to the next, the width of a whole number changes at most once, in any unit. So one between
 * two that were measured there needs no formatting. */
typedef struct {
    gint64 least;
    gint64 most;
} Octave;

static gboolean needs_measuring(Octave *octaves, ThaValue value, ThaUnit unit)
{
    if (!value.known || unit == THA_UNIT_TEXT || tha_unit_is_real(unit) || value.integer <= 0)
        return TRUE;

    Octave *octave = &octaves[2 * g_bit_storage(value.integer) + value.estimate];
    if (value.integer >= octave->least && value.integer <= octave->most)
        return FALSE;
    *octave = (Octave){octave->most ? MIN(octave->least, value.integer) : value.integer,
                       MAX(octave->most, value.integer)};
    return TRUE;
}

static void measure_field(guint index, gpointer data)
{
    const Layout *layout = data;
    Field *field = field_at(layout, index);
    const GArray *rows = layout->n_rows < tha_table_row_count(layout->table)
                             ? layout->rows
                             : tha_table_get_distinct_rows(layout->table, field->column);
    g_autoptr(GString) cell = g_string_new(NULL);
    guint widest = tha_text_width(field->about->title);
    Octave octaves[2 * 64] = {0};

    field->shown = layout->chosen || tha_table_column_is_shown(layout->table, field->column);
    for (guint i = 0, count = field->shown ? tha_selected_count(rows, layout->n_rows) : 0; i < count; i++) {
        guint row = tha_selected_at(rows, i);
        ThaValue value = tha_table_get(layout->table, row, field->column);

        if (needs_measuring(octaves, value, field->about->unit)) {
            format_cell(cell, value, field);
            widest = MAX(widest, MIN(depth_in(layout, field, row), DEEPEST_INDENT + 3) * INDENT +
                                     tha_text_width(cell->str));
        }
    }
    field->natural = widest;
}

static void measure_fields(Layout *layout)
{
    if (layout->n_rows >= MANY_ROWS)
        tha_parallel_for(layout->fields->len, measure_field, layout, NULL, NULL);
    for (guint i = layout->fields->len; i-- > 0;) {
        if (layout->n_rows < MANY_ROWS)
            measure_field(i, layout);
        if (!field_at(layout, i)->shown)
            g_array_remove_index(layout->fields, i);
    }
}

/* Gives each field its natural width, or for text at most these. Returns the line's width. */
static guint cap_text(Layout *layout, guint name_width, guint text_width)
{
    guint total = 0;

    for (guint i = 0; i < layout->fields->len; i++) {
        Field *field = field_at(layout, i);
        guint cap = field->about->flags & THA_COLUMN_NAME ? name_width : text_width;

        field->width = is_text(field) ? MIN(field->natural, cap) : field->natural;
        total += field->width + (i > 0 ? GAP : 0);
    }
    return total;
}

static gboolean is_aside(const Field *field)
{
    return is_text(field) && (field->about->flags & THA_COLUMN_MINOR) && (field->about->flags & THA_COLUMN_LAST);
}

static gboolean is_minor(const Field *field)
{
    return (field->about->flags & THA_COLUMN_MINOR) != 0;
}

static gboolean is_number(const Field *field)
{
    return !is_text(field);
}

/* Drops the first or the last of the droppable ones. */
static gboolean drop_field(Layout *layout, gboolean (*droppable)(const Field *field), gboolean first)
{
    const Field *chosen = NULL;

    for (guint i = 0; i < layout->fields->len && !(first && chosen); i++)
        chosen = droppable(field_at(layout, i)) ? field_at(layout, i) : chosen;
    if (!chosen || layout->fields->len <= 2)
        return FALSE;
    if (!is_text(chosen)) { /* text only says more about a row that is still there */
        g_string_prepend(layout->dropped, layout->dropped->len ? ", " : "");
        g_string_prepend(layout->dropped, chosen->about->key);
    }
    g_array_remove_index(layout->fields, chosen - field_at(layout, 0));
    return TRUE;
}

static void fit(Layout *layout, guint room)
{
    gboolean may_drop = !layout->chosen;
    guint name_width = layout->rails ? NAME_WIDTH + 10 : NAME_WIDTH;

    while (may_drop && cap_text(layout, 2 * name_width, TEXT_WIDTH) > room && drop_field(layout, is_aside, TRUE))
        continue;
    while (may_drop && cap_text(layout, name_width, TEXT_WIDTH) > room && drop_field(layout, is_minor, FALSE))
        continue;
    while (may_drop && cap_text(layout, 2 * LEAST_WIDTH, LEAST_WIDTH) > room &&
           drop_field(layout, is_number, FALSE))
        continue;

    /* Names get twice the room of other text. */
    guint cap = 2 * LEAST_WIDTH;
    if (cap_text(layout, cap, cap / 2) > room)
        cap = PADDED_WIDTH; /* the line wraps anyway */
    guint most = room == THA_WIDTH_UNLIMITED ? PADDED_WIDTH : 2 * room;
    while (cap < most && cap_text(layout, cap + 1, (cap + 1) / 2) <= room)
        cap++;
    guint used = cap_text(layout, cap, cap / 2);

    for (guint i = 0; i < layout->fields->len; i++) {
        Field *field = field_at(layout, i);
        field->bar = (field->about->flags & THA_COLUMN_BAR) && used + 1 + BAR_WIDTH <= room;
        used += field->bar ? 1 + BAR_WIDTH : 0;
    }
}

/* ---- Trees ---- */

static guint capped_depth(const Layout *layout, guint row)
{
    return MIN(tha_table_row(layout->table, row).depth, DEEPEST_INDENT);
}

/* Going backwards, a depth's bit is set from a row at that depth until one above it. */
static guint64 *find_rails(const Layout *layout)
{
    guint64 *rails = g_new0(guint64, tha_table_row_count(layout->table));
    guint64 later = 0;

    for (guint i = layout->n_rows; i-- > 0;) {
        guint64 own = G_GUINT64_CONSTANT(1) << capped_depth(layout, row_at(layout, i));

        later &= 2 * own - 1;
        rails[row_at(layout, i)] = later;
        later |= own;
    }
    return rails;
}

/* Draws the lines that lead to a row, in at most `room` columns. Returns their width. */
static guint write_branch(ThaWriter *writer, const guint64 *rails, guint depth, guint room, gboolean narrow)
{
    static const char *const pieces[2][4] = {{"   ", "│  ", "└─ ", "├─ "}, {"  ", "│ ", "└ ", "├ "}};
    guint indent = narrow ? INDENT - 1 : INDENT;
    guint levels = MIN(room / indent, DEEPEST_INDENT);
    char label[16] = "";

    if (depth > levels) {
        guint width = g_snprintf(label, sizeof label, "[%u] ", depth);
        levels -= MIN(levels, (width + indent - 1) / indent);
    }
    levels = MIN(levels, depth);

    tha_writer_style(writer, THA_STYLE_DIM);
    for (guint level = 1; level <= levels; level++) {
        const char *piece = pieces[narrow][rails ? 2 * (level == depth) + (*rails >> level & 1) : 0];
        tha_text_append_bytes(writer->buffer, piece, strlen(piece));
    }
    tha_text_append_bytes(writer->buffer, label, strlen(label));
    tha_writer_style(writer, THA_STYLE_PLAIN);
    return levels * indent + strlen(label);
}

/* ---- Writing ---- */

static void end_line(GString *out)
{
    char *end = out->str + out->len;

    while (end > out->str && end[-1] == ' ')
        end--;
    tha_text_commit(out, end);
    g_string_append_c(out, '\n');
}

static void write_titles(ThaWriter *writer, const Layout *layout)
{
    GString *out = writer->buffer;

    tha_writer_style(writer, THA_STYLE_BOLD);
    for (guint i = 0; i < layout->fields->len; i++) {
        const Field *field = field_at(layout, i);
        gint64 slack = (gint64)field->width - tha_text_width(field->about->title);

        tha_text_append_spaces(out, (i > 0 ? GAP : 0) + (is_text(field) ? 0 : slack));
        tha_text_append_fitted(out, field->about->title, field->width);
        if (i + 1 < layout->fields->len)
            tha_text_append_spaces(out, (is_text(field) ? MAX(slack, 0) : 0) + (field->bar ? 1 + BAR_WIDTH : 0));
    }
    tha_writer_style(writer, THA_STYLE_PLAIN);
    g_string_append_c(out, '\n');
}

/* Returns the width that it took. */
static guint write_text(ThaWriter *writer, const Layout *layout, const Field *field, guint row)
{
    const char *text = writer->cell->str;
    guint depth = depth_in(layout, field, row);
    guint room = writer->width == THA_WIDTH_UNLIMITED ? THA_WIDTH_UNLIMITED : field->width;
    guint used = 0;

    if (depth > 0) {
        gboolean narrow = field->width < field->natural || !layout->rails;
        guint kept = MIN(room, MIN(tha_text_width(text), narrow ? DEEP_NAME_WIDTH : room));
        used = write_branch(writer, layout->rails ? &layout->rails[row] : NULL, depth, room - kept, narrow);
    }
    return used + tha_text_append_fitted(writer->buffer, text, room - MIN(room, used));
}

static void write_number(ThaWriter *writer)
{
    const GString *cell = writer->cell;
    gboolean faint = writer->colour && (g_str_equal(cell->str, "0") || g_str_equal(cell->str, "~0"));

    if (faint)
        tha_writer_style(writer, THA_STYLE_DIM);
    tha_text_append_bytes(writer->buffer, cell->str, cell->len);
    if (faint)
        tha_writer_style(writer, THA_STYLE_PLAIN);
}

static void write_cell(ThaWriter *writer, guint row, guint place, gconstpointer data)
{
    const Layout *layout = data;
    const Field *field = field_at(layout, place);
    ThaValue value = tha_table_get(layout->table, row, field->column);
    gint64 gap = place > 0 ? GAP : 0;

    format_cell(writer->cell, value, field);
    writer->wrote_estimate |= value.known && value.estimate;
    if (is_text(field)) {
        tha_text_append_spaces(writer->buffer, gap);
        guint used = write_text(writer, layout, field, row);
        if (place + 1 < layout->fields->len)
            tha_text_append_spaces(writer->buffer, (gint64)field->width - used);
    } else {
        tha_text_append_spaces(writer->buffer, gap + field->width - tha_text_width(writer->cell->str));
        write_number(writer);
    }
    if (field->bar) {
        g_string_append_c(writer->buffer, ' ');
        tha_writer_bar(writer, tha_table_share(layout->table, row, field->column), BAR_WIDTH);
    }
}

/* "Process 812, Thread 2 (worker)". A minor column is an aside. */
static void write_heading(ThaWriter *writer, const Layout *layout, guint row)
{
    g_autoptr(GString) heading = g_string_new(NULL);

    for (guint i = 0; i < layout->headings->len; i++) {
        guint column = g_array_index(layout->headings, guint, i);
        const ThaColumn *about = tha_table_column(layout->table, column);
        ThaValue value = tha_table_get(layout->table, row, column);
        g_autofree char *text = tha_value_format(value, about->unit);

        if (value.known && !(about->flags & THA_COLUMN_MINOR))
            g_string_append_printf(heading, "%s%s %s", heading->len ? ", " : "", about->title, text);
        else if (value.known && !g_str_has_suffix(heading->str, text))
            g_string_append_printf(heading, " (%s)", text);
    }
    if (heading->len > 0)
        tha_writer_paragraph(writer, THA_STYLE_SERIES, "%s", heading->str);
}

static gboolean starts_block(const Layout *layout, guint index)
{
    if (index == 0 || layout->headings->len == 0)
        return index == 0;

    guint row = row_at(layout, index), before = row_at(layout, index - 1);
    /* A thread that execs keeps its PID and may keep its name, so the heading is not enough. */
    if (layout->rails)
        return tha_table_row(layout->table, row).thread != tha_table_row(layout->table, before).thread;
    for (guint i = 0; i < layout->headings->len; i++) {
        guint column = g_array_index(layout->headings, guint, i);
        if (tha_value_compare(tha_table_get(layout->table, row, column),
                              tha_table_get(layout->table, before, column),
                              tha_table_column(layout->table, column)->unit, FALSE) != 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean write_rows(ThaWriter *writer, guint from, guint to, gconstpointer data, GError **error)
{
    const Layout *layout = data;

    for (guint i = from; i < to; i++) {
        if (starts_block(layout, i)) {
            g_string_append(writer->buffer, i > 0 ? "\n" : "");
            write_heading(writer, layout, row_at(layout, i));
            write_titles(writer, layout);
        }
        tha_stencil_write(layout->stencil, writer, row_at(layout, i));
        end_line(writer->buffer);
        if (!tha_writer_flush(writer, error))
            return FALSE;
    }
    return TRUE;
}

static ThaStencil *make_stencil(ThaWriter *writer, const Layout *layout)
{
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(guint));

    for (guint i = 0; i < layout->fields->len; i++)
        g_array_append_val(columns, field_at(layout, i)->column);
    return tha_stencil_new(writer, layout->table, columns, write_cell, layout);
}

gboolean tha_write_text_table(ThaWriter *writer, const ThaTable *table, const GArray *rows, const GArray *columns,
                              GError **error)
{
    g_auto(Layout) layout = {
        .table = table,
        .rows = rows,
        .n_rows = tha_selected_count(rows, tha_table_row_count(table)),
        .chosen = columns != NULL,
        .fields = g_array_new(FALSE, FALSE, sizeof(Field)),
        .headings = g_array_new(FALSE, FALSE, sizeof(guint)),
        .dropped = g_string_new(NULL),
    };

    if (layout.n_rows == 0) {
        tha_writer_paragraph(writer, THA_STYLE_PLAIN, "%s", tha_table_placeholder(table));
        return TRUE;
    }
    if (tha_table_is_tree(table))
        layout.rails = find_rails(&layout);
    for (guint i = 0; columns && i < columns->len; i++)
        add_field(&layout, g_array_index(columns, guint, i));
    if (!columns) {
        add_usual_fields(&layout, 0);
        add_usual_fields(&layout, THA_COLUMN_LAST);
    }
    measure_fields(&layout);
    fit(&layout, writer->width);
    layout.stencil = make_stencil(writer, &layout);

    if (!tha_write_in_ranges(writer, layout.n_rows, write_rows, &layout, error))
        return FALSE;
    if (layout.dropped->len > 0)
        tha_writer_paragraph(writer, THA_STYLE_DIM, "Left out to fit: %s", layout.dropped->str);
    return TRUE;
}
