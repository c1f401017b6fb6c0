#include "table/listing.h"

#include <math.h>

/* Widths come from the first rows and from as many spread over the rest, so they cost the same in any table. */
#define SAMPLE_ROWS 48
#define INDENT 14
#define DEEPEST_INDENT 48
#define SORT_ARROW_WIDTH 14
#define NARROWEST_BAR 76
#define NARROWEST_NAME 170
#define WIDEST_TEXT 560
#define MOST_SPARE_PER_COLUMN 40

void tha_listing_init(ThaListing *listing)
{
    static const ThaTableStyle plain = {0};
    *listing = (ThaListing){
        .style = &plain,
        .columns = g_array_new(FALSE, FALSE, sizeof(ThaListedColumn)),
        .collapsed = g_byte_array_new(),
        .sort_column = THA_VIEW_UNSORTED,
        .widths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
}

void tha_listing_forget_table(ThaListing *listing)
{
    g_clear_pointer(&listing->table, tha_table_unref);
    g_clear_pointer(&listing->rows, g_array_unref);
    g_clear_pointer(&listing->columns, g_array_unref);
    g_clear_pointer(&listing->collapsed, g_byte_array_unref);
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

int tha_listing_indent(const ThaListing *listing, guint row, guint column)
{
    if (!(tha_table_column(listing->table, column)->flags & THA_COLUMN_NAME))
        return 0;
    guint depth = tha_table_row(listing->table, row).depth;
    return INDENT * MIN(depth, DEEPEST_INDENT) + (tha_table_is_tree(listing->table) ? THA_EXPANDER_WIDTH : 0);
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

static int widest_cell(const ThaListing *listing, PangoLayout *layout, guint column)
{
    guint count = tha_listing_row_count(listing);
    guint stride = MAX(1, count / SAMPLE_ROWS);
    int character = text_width(layout, "0");
    g_autofree char *longest = NULL;
    glong longest_guess = -1;
    int longest_indent = 0;
    for (guint position = 0; position < count; position += position < SAMPLE_ROWS ? 1 : stride) {
        guint row = tha_listing_row(listing, position);
        g_autofree char *text = tha_listing_text(listing, row, column);
        int indent = tha_listing_indent(listing, row, column);
        glong guess = indent + character * g_utf8_strlen(text, -1);
        if (guess > longest_guess) {
            longest_guess = guess;
            longest_indent = indent;
            g_free(longest);
            longest = g_steal_pointer(&text);
        }
    }
    /* The text with the most characters need not be the widest. */
    return longest ? longest_indent + MIN(text_width(layout, longest) * 11 / 10 + character, WIDEST_TEXT) : 0;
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

/* Long names give way so that the numbers stay in sight. Returns the room that is left. */
static int narrow_texts(ThaListing *listing, int spare)
{
    int excess = 0;
    for (guint i = 0; i < listing->columns->len; i++)
        excess += MAX(0, tha_listing_column(listing, i)->width - NARROWEST_NAME);
    double cut = MIN(1, (double)-spare / MAX(excess, 1));
    for (guint i = 0; i < listing->columns->len; i++) {
        ThaListedColumn *column = tha_listing_column(listing, i);
        if (tha_table_column(listing->table, column->index)->unit != THA_UNIT_TEXT)
            continue;
        int less = (int)ceil(cut * MAX(0, column->width - NARROWEST_NAME));
        column->width -= less;
        spare += less;
    }
    return spare;
}

static void share_spare_room(ThaListing *listing, int spare)
{
    int each = MIN(spare / (int)listing->columns->len, MOST_SPARE_PER_COLUMN);
    ThaListedColumn *name = NULL;
    for (guint i = 0; i < listing->columns->len; i++) {
        ThaListedColumn *column = tha_listing_column(listing, i);
        column->width += each;
        spare -= each;
        if (tha_table_column(listing->table, column->index)->flags & THA_COLUMN_NAME)
            name = column;
    }
    if (name)
        name->width += MIN(spare, NARROWEST_NAME);
}

int tha_listing_fit(ThaListing *listing, GtkWidget *widget, int width)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, NULL);
    int spare = width;
    for (guint i = 0; i < listing->columns->len; i++) {
        ThaListedColumn *column = tha_listing_column(listing, i);
        column->width = natural_width(listing, layout, column->index);
        spare -= column->width;
    }
    if (spare < 0 && !(listing->table && tha_table_is_tree(listing->table)))
        spare = narrow_texts(listing, spare);
    if (spare > 0 && listing->columns->len > 0)
        share_spare_room(listing, spare);

    int x = 0;
    for (guint i = 0; i < listing->columns->len; i++) {
        ThaListedColumn *column = tha_listing_column(listing, i);
        column->x = x;
        if (dragged_width(listing, column))
            column->width = dragged_width(listing, column);
        x += column->width;
    }
    return x;
}
