#include "report/table/text-table.h"

#include <string.h>

#include "report/table/text.h"

#define GAP 2
#define BAR_WIDTH 10
#define NAME_WIDTH 30      /* columns are dropped rather than cut a name below this */
#define DEEP_NAME_WIDTH 20 /* indentation gives way rather than cut a name below this */
#define TEXT_WIDTH 14      /* or other text below this */
#define LEAST_WIDTH 6      /* text is never cut further */
#define PADDED_WIDTH 72    /* where there is no limit, a few longer names do not push all rows apart */
#define INDENT 3           /* of a level in a tree */
#define DEEPEST_INDENT 40  /* deeper rows show their depth as a number, so that text grows no faster than rows */

typedef struct {
    guint column;
    const ThaColumn *about;
    guint natural; /* the width that all of it takes */
    guint width;
    gboolean bar;
} Field;

typedef struct {
    ThaWriter *writer;
    const ThaTable *table;
    const GArray *rows; /* or NULL for all */
    guint n_rows;
    GArray *fields;   /* of Field */
    GArray *headings; /* of column numbers */
    GString *dropped; /* the keys of columns that had no room */
    GString *cell;
    guint8 *has_sibling;              /* in a tree, for each row written: a sibling follows */
    guint8 rails[DEEPEST_INDENT + 1]; /* the same for the current row's ancestors, by depth */
} Layout;

static void clear_layout(Layout *layout)
{
    g_array_unref(layout->fields);
    g_array_unref(layout->headings);
    g_string_free(layout->dropped, TRUE);
    g_string_free(layout->cell, TRUE);
    g_free(layout->has_sibling);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Layout, clear_layout)

static guint row_at(const Layout *layout, guint index)
{
    return layout->rows ? g_array_index(layout->rows, guint, index) : index;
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
    gboolean indented = field->about->flags & (layout->has_sibling ? THA_COLUMN_NAME : THA_COLUMN_INDENTED);

    return indented ? tha_table_row(layout->table, row).depth : 0;
}

/* Leaves the cell's text in layout->cell. */
static ThaValue format_cell(Layout *layout, guint row, guint column)
{
    ThaValue value = tha_table_get(layout->table, row, column);

    tha_value_append(g_string_truncate(layout->cell, 0), value, tha_table_column(layout->table, column)->unit);
    return value;
}

/* ---- Choosing columns ---- */

static void add_field(Layout *layout, guint column)
{
    Field field = {.column = column, .about = tha_table_column(layout->table, column)};
    guint widest = 0;

    for (guint i = 0; i < layout->n_rows; i++) {
        guint depth = depth_in(layout, &field, row_at(layout, i));
        format_cell(layout, row_at(layout, i), column);
        widest = MAX(widest, MIN(depth, DEEPEST_INDENT + 3) * INDENT + tha_text_width(layout->cell->str));
    }
    field.natural = MAX(widest, tha_text_width(field.about->title));
    g_array_append_val(layout->fields, field);
}

static void add_shown_fields(Layout *layout, ThaColumnFlags last)
{
    for (guint column = 0; column < tha_table_column_count(layout->table); column++) {
        ThaColumnFlags flags = tha_table_column(layout->table, column)->flags;

        if ((flags & THA_COLUMN_LAST) != last || !tha_table_column_is_shown(layout->table, column))
            continue;
        if (flags & THA_COLUMN_HEADING)
            g_array_append_val(layout->headings, column);
        else
            add_field(layout, column);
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

static void fit(Layout *layout, gboolean may_drop)
{
    guint room = layout->writer->width;
    guint name_width = layout->has_sibling ? NAME_WIDTH + 10 : NAME_WIDTH;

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

static guint8 *find_siblings(const Layout *layout)
{
    guint8 *has_sibling = g_new0(guint8, layout->n_rows);
    guint8 later[DEEPEST_INDENT + 1] = {0};

    for (guint i = layout->n_rows; i-- > 0;) {
        guint depth = MIN(tha_table_row(layout->table, row_at(layout, i)).depth, DEEPEST_INDENT);

        has_sibling[i] = later[depth];
        later[depth] = TRUE;
        memset(later + depth + 1, 0, DEEPEST_INDENT - depth);
    }
    return has_sibling;
}

/* Draws the lines that lead to a row, in at most `room` columns. Returns their width. */
static guint write_branch(Layout *layout, guint index, guint depth, guint room, gboolean narrow)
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
    layout->rails[MIN(depth, DEEPEST_INDENT)] = layout->has_sibling && layout->has_sibling[index];

    tha_writer_style(layout->writer, THA_STYLE_DIM);
    for (guint level = 1; level <= levels; level++) {
        gboolean joint = level == depth && layout->has_sibling;
        g_string_append(layout->writer->buffer, pieces[narrow][2 * joint + layout->rails[level]]);
    }
    g_string_append(layout->writer->buffer, label);
    tha_writer_style(layout->writer, THA_STYLE_PLAIN);
    return levels * indent + strlen(label);
}

/* ---- Writing ---- */

static void end_line(GString *out)
{
    gsize length = out->len;

    while (length > 0 && out->str[length - 1] == ' ')
        length--;
    g_string_truncate(out, length);
    g_string_append_c(out, '\n');
}

static void write_titles(Layout *layout)
{
    GString *out = layout->writer->buffer;

    tha_writer_style(layout->writer, THA_STYLE_BOLD);
    for (guint i = 0; i < layout->fields->len; i++) {
        const Field *field = field_at(layout, i);
        gint64 slack = (gint64)field->width - tha_text_width(field->about->title);

        tha_text_append_spaces(out, (i > 0 ? GAP : 0) + (is_text(field) ? 0 : slack));
        tha_text_append_fitted(out, field->about->title, field->width);
        if (i + 1 < layout->fields->len)
            tha_text_append_spaces(out, (is_text(field) ? MAX(slack, 0) : 0) + (field->bar ? 1 + BAR_WIDTH : 0));
    }
    tha_writer_style(layout->writer, THA_STYLE_PLAIN);
    g_string_append_c(out, '\n');
}

static void write_text_cell(Layout *layout, const Field *field, guint index)
{
    const char *text = layout->cell->str;
    guint depth = depth_in(layout, field, row_at(layout, index));
    guint room = layout->writer->width == THA_WIDTH_UNLIMITED ? THA_WIDTH_UNLIMITED : field->width;
    gboolean narrow = field->width < field->natural || !layout->has_sibling;
    guint kept = MIN(room, MIN(tha_text_width(text), narrow ? DEEP_NAME_WIDTH : room));
    guint used = depth > 0 ? write_branch(layout, index, depth, room - kept, narrow) : 0;

    used += tha_text_append_fitted(layout->writer->buffer, text, room - MIN(room, used));
    tha_text_append_spaces(layout->writer->buffer, (gint64)field->width - used);
}

static void write_number_cell(Layout *layout, const Field *field)
{
    GString *out = layout->writer->buffer;
    const char *text = layout->cell->str;
    gboolean faint = g_str_equal(text, "0") || g_str_equal(text, "~0");

    tha_text_append_spaces(out, (gint64)field->width - tha_text_width(text));
    if (faint)
        tha_writer_style(layout->writer, THA_STYLE_DIM);
    g_string_append(out, text);
    if (faint)
        tha_writer_style(layout->writer, THA_STYLE_PLAIN);
}

static void write_row(Layout *layout, guint index)
{
    guint row = row_at(layout, index);

    for (guint i = 0; i < layout->fields->len; i++) {
        const Field *field = field_at(layout, i);
        ThaValue value = format_cell(layout, row, field->column);

        layout->writer->wrote_estimate |= value.known && value.estimate;
        tha_text_append_spaces(layout->writer->buffer, i > 0 ? GAP : 0);
        if (is_text(field))
            write_text_cell(layout, field, index);
        else
            write_number_cell(layout, field);
        if (field->bar) {
            g_string_append_c(layout->writer->buffer, ' ');
            tha_writer_bar(layout->writer, tha_table_share(layout->table, row, field->column), BAR_WIDTH);
        }
    }
    end_line(layout->writer->buffer);
}

/* "Process 812, Thread 2 (worker)". A minor column is an aside. */
static void describe_block(Layout *layout, guint row, GString *heading)
{
    g_string_truncate(heading, 0);
    for (guint i = 0; i < layout->headings->len; i++) {
        guint column = g_array_index(layout->headings, guint, i);
        const ThaColumn *about = tha_table_column(layout->table, column);

        if (!format_cell(layout, row, column).known)
            continue;
        if (!(about->flags & THA_COLUMN_MINOR))
            g_string_append_printf(heading, "%s%s %s", heading->len ? ", " : "", about->title, layout->cell->str);
        else if (!g_str_has_suffix(heading->str, layout->cell->str))
            g_string_append_printf(heading, " (%s)", layout->cell->str);
    }
}

/* A thread that execs keeps its PID and may keep its name, so the heading's text is not enough. */
static gboolean starts_thread(const Layout *layout, guint index)
{
    ThaRow row = tha_table_row(layout->table, row_at(layout, index));

    return layout->has_sibling && layout->headings->len > 0 && row.depth == 0 &&
           row.thread != tha_table_row(layout->table, row_at(layout, index - 1)).thread;
}

static gboolean write_rows(Layout *layout, GError **error)
{
    g_autoptr(GString) heading = g_string_new(NULL);
    g_autoptr(GString) before = g_string_new(NULL);

    for (guint i = 0; i < layout->n_rows; i++) {
        describe_block(layout, row_at(layout, i), heading);
        if (i == 0 || !g_string_equal(heading, before) || starts_thread(layout, i)) {
            g_string_append(layout->writer->buffer, i > 0 ? "\n" : "");
            if (heading->len > 0)
                tha_writer_paragraph(layout->writer, THA_STYLE_SERIES, "%s", heading->str);
            write_titles(layout);
            g_string_assign(before, heading->str);
        }
        write_row(layout, i);
        if (!tha_writer_flush(layout->writer, error))
            return FALSE;
    }
    return TRUE;
}

gboolean tha_write_text_table(ThaWriter *writer, const ThaTable *table, const GArray *rows, const GArray *columns,
                              GError **error)
{
    g_auto(Layout) layout = {
        .writer = writer,
        .table = table,
        .rows = rows,
        .n_rows = rows ? rows->len : tha_table_row_count(table),
        .fields = g_array_new(FALSE, FALSE, sizeof(Field)),
        .headings = g_array_new(FALSE, FALSE, sizeof(guint)),
        .dropped = g_string_new(NULL),
        .cell = g_string_new(NULL),
    };

    if (layout.n_rows == 0) {
        tha_writer_paragraph(writer, THA_STYLE_PLAIN, "%s", tha_table_placeholder(table));
        return TRUE;
    }
    if (tha_table_is_tree(table))
        layout.has_sibling = find_siblings(&layout);
    for (guint i = 0; columns && i < columns->len; i++)
        add_field(&layout, g_array_index(columns, guint, i));
    if (!columns) {
        add_shown_fields(&layout, 0);
        add_shown_fields(&layout, THA_COLUMN_LAST);
    }
    fit(&layout, !columns);

    if (!write_rows(&layout, error))
        return FALSE;
    if (layout.dropped->len > 0)
        tha_writer_paragraph(writer, THA_STYLE_DIM, "Left out to fit: %s", layout.dropped->str);
    return TRUE;
}
