#include "table/listing.h"

#include <math.h>

/* Widths come from the first rows and from as many spread over the rest, so they cost the same in any table. */
#define SAMPLE_ROWS 48
#define INDENT 14
#define WIDEST_INDENT (20 * INDENT)
#define SORT_ARROW_WIDTH 14
#define NARROWEST_BAR 76
#define WIDEST_TEXT 560
/* Text is cut down to the first so that every column is in sight, and to the second for those that matter. */
#define NARROW_TEXT 140
#define NARROWEST_TEXT 100
#define NARROWING_STEP 4
#define MOST_SPARE_PER_COLUMN 40
#define MOST_SPARE_FOR_NAME 170

void tha_listing_init(ThaListing *listing)
{
    static const ThaTableStyle plain = {0};
    *listing = (ThaListing){
        .style = &plain,
        .columns = g_array_new(FALSE, FALSE, sizeof(ThaListedColumn)),
        .sort_column = THA_VIEW_UNSORTED,
        .widths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void tha_listing_forget_table(ThaListing *listing)
{
    g_clear_pointer(&listing->table, tha_table_unref);
    g_clear_pointer(&listing->rows, g_array_unref);
    g_clear_pointer(&listing->columns, g_array_unref);
    g_clear_pointer(&listing->collapsed, g_free);
}

void tha_listing_clear(ThaListing *listing)
{
    tha_listing_forget_table(listing);
    g_clear_pointer(&listing->widths, g_hash_table_unref);
}

char *tha_listing_text(const ThaListing *listing, guint row, guint column)
{
    ThaUnit unit = tha_table_column(listing->table, column)->unit;
    GString *text = g_string_new(NULL);
    tha_value_append(text, tha_table_get(listing->table, row, column), unit);
    double share =
        listing->percentages && unit != THA_UNIT_PERCENT ? tha_table_share(listing->table, row, column) : NAN;
    if (!isnan(share) && share != 0)
        g_string_append_printf(text, " (%s)", tha_format(THA_UNIT_PERCENT, 100 * share).text);
    return g_string_free(text, FALSE);
}

static guint depth_at(const ThaListing *listing, guint position)
{
    return tha_table_row(listing->table, tha_listing_row(listing, position)).depth;
}

static int expander_width(const ThaListing *listing)
{
    return tha_table_is_tree(listing->table) ? THA_EXPANDER_WIDTH : 0;
}

static gboolean has_flag(const ThaListing *listing, guint column, ThaColumnFlags flag)
{
    return (tha_table_column(listing->table, column)->flags & flag) != 0;
}

int tha_listing_indent(const ThaListing *listing, guint row, guint column)
{
    if (!has_flag(listing, column, THA_COLUMN_NAME))
        return 0;
    gint64 levels = (gint64)tha_table_row(listing->table, row).depth - listing->first_depth;
    return (int)CLAMP(levels * listing->indent_step, 0, listing->indent_room) + expander_width(listing);
}

gboolean tha_listing_fit_depths(ThaListing *listing, guint first, guint count)
{
    guint least = G_MAXUINT, most = 0, fitting = listing->indent_room / INDENT;
    for (guint position = first; position < MIN(first + count, tha_listing_row_count(listing)); position++) {
        least = MIN(least, depth_at(listing, position));
        most = MAX(most, depth_at(listing, position));
    }
    guint first_depth = most > fitting ? MIN(least, most - fitting) : 0;
    int step = CLAMP(listing->indent_room / (int)MAX(most - first_depth, 1), 1, INDENT);
    gboolean changed = first_depth != listing->first_depth || step != listing->indent_step;
    listing->first_depth = first_depth;
    listing->indent_step = step;
    return changed;
}

const ThaListedColumn *tha_listing_column_at(const ThaListing *listing, double x)
{
    for (guint i = 0; i < listing->columns->len; i++) {
        const ThaListedColumn *column = tha_listing_column(listing, i);
        if (x >= column->x && x < column->x + column->width)
            return column;
    }
    return NULL;
}

static int text_width(PangoLayout *layout, const char *text)
{
    int width;
    pango_layout_set_text(layout, text, -1);
    pango_layout_get_pixel_size(layout, &width, NULL);
    return width;
}

static guint next_sample(const ThaListing *listing, guint position)
{
    return position + (position < SAMPLE_ROWS ? 1 : MAX(1, tha_listing_row_count(listing) / SAMPLE_ROWS));
}

static int widest_indent(const ThaListing *listing)
{
    guint depth = 0;
    for (guint position = 0; position < tha_listing_row_count(listing); position = next_sample(listing, position))
        depth = MAX(depth, depth_at(listing, position));
    return INDENT * (int)MIN(depth, WIDEST_INDENT / INDENT);
}

static int widest_cell(const ThaListing *listing, PangoLayout *layout, guint column)
{
    g_autofree char *longest = g_strdup("");
    for (guint position = 0; position < tha_listing_row_count(listing); position = next_sample(listing, position)) {
        g_autofree char *text = tha_listing_text(listing, tha_listing_row(listing, position), column);
        if (g_utf8_strlen(text, -1) > g_utf8_strlen(longest, -1)) {
            g_free(longest);
            longest = g_steal_pointer(&text);
        }
    }
    /* The text with the most characters need not be the widest. */
    int width = MIN(text_width(layout, longest) * 11 / 10 + text_width(layout, "0"), WIDEST_TEXT);
    return has_flag(listing, column, THA_COLUMN_NAME) ? width + widest_indent(listing) + expander_width(listing)
                                                      : width;
}

static int natural_width(const ThaListing *listing, PangoLayout *layout, guint index)
{
    const ThaColumn *column = tha_table_column(listing->table, index);
    int width = MAX(widest_cell(listing, layout, index), text_width(layout, column->title) + SORT_ARROW_WIDTH);
    width += 2 * THA_CELL_PADDING;
    return column->total != 0 || column->unit == THA_UNIT_PERCENT ? MAX(width, NARROWEST_BAR) : width;
}

static int dragged_width(const ThaListing *listing, const ThaListedColumn *column)
{
    return GPOINTER_TO_INT(
        g_hash_table_lookup(listing->widths, tha_table_column(listing->table, column->index)->key));
}

/* `limit` is for ordinary text. The row's name gets more, and text that only adds detail gets less. */
static int limit_width(const ThaListing *listing, const ThaListedColumn *column, int limit)
{
    if (tha_table_column(listing->table, column->index)->unit != THA_UNIT_TEXT)
        return column->width;
    if (has_flag(listing, column->index, THA_COLUMN_NAME))
        limit = tha_table_is_tree(listing->table) ? 3 * limit : 3 * limit / 2;
    else if (has_flag(listing, column->index, THA_COLUMN_MINOR))
        limit = MAX(2 * limit / 3, NARROWEST_TEXT);
    return MIN(column->width, limit);
}

/* Where the last column ends that has none of the flags. */
static int measure_columns(const ThaListing *listing, int limit, ThaColumnFlags unless)
{
    int x = 0, end = 0;
    for (guint i = 0; i < listing->columns->len; i++) {
        x += limit_width(listing, tha_listing_column(listing, i), limit);
        end = has_flag(listing, tha_listing_column(listing, i)->index, unless) ? end : x;
    }
    return end;
}

/* Long texts give way, the longest first, so that the numbers stay in sight. Returns the room that is left. */
static int narrow_texts(ThaListing *listing, int width)
{
    int limit = WIDEST_TEXT + WIDEST_INDENT;
    while (limit > NARROWEST_TEXT &&
           measure_columns(listing, limit, limit > NARROW_TEXT ? 0 : THA_COLUMN_MINOR) > width)
        limit -= NARROWING_STEP;
    for (guint i = 0; i < listing->columns->len; i++) {
        ThaListedColumn *column = tha_listing_column(listing, i);
        column->width = limit_width(listing, column, limit);
        width -= column->width;
    }
    return width;
}

static void share_spare_room(ThaListing *listing, int spare)
{
    int each = MIN(spare / (int)listing->columns->len, MOST_SPARE_PER_COLUMN);
    ThaListedColumn *name = NULL;
    for (guint i = 0; i < listing->columns->len; i++) {
        ThaListedColumn *column = tha_listing_column(listing, i);
        column->width += each;
        spare -= each;
        if (has_flag(listing, column->index, THA_COLUMN_NAME))
            name = column;
    }
    if (name)
        name->width += MIN(spare, MOST_SPARE_FOR_NAME);
}

int tha_listing_fit(ThaListing *listing, GtkWidget *widget, int width)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, NULL);
    for (guint i = 0; i < listing->columns->len; i++)
        tha_listing_column(listing, i)->width =
            natural_width(listing, layout, tha_listing_column(listing, i)->index);
    int spare = narrow_texts(listing, width);
    if (spare > 0 && listing->columns->len > 0)
        share_spare_room(listing, spare);

    int x = 0;
    for (guint i = 0; i < listing->columns->len; i++) {
        ThaListedColumn *column = tha_listing_column(listing, i);
        column->x = x;
        if (dragged_width(listing, column))
            column->width = dragged_width(listing, column);
        x += column->width;
        if (has_flag(listing, column->index, THA_COLUMN_NAME))
            listing->indent_room =
                MAX(2 * column->width / 5,
                    column->width - natural_width(listing, layout, column->index) + widest_indent(listing));
    }
    return x;
}
