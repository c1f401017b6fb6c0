#include "table/line.h"

#include "core/widgets.h"

#define BAR_INSET 3

/* Translucent, to suit both themes. Blue and vermilion stay apart in every kind of colour blindness. */
static const GdkRGBA share_colour = {0.21F, 0.52F, 0.89F, 0.30F};
static const GdkRGBA track_colour = {0.5F, 0.5F, 0.5F, 0.07F};
static const GdkRGBA increase_colour = {0.90F, 0.38F, 0.10F, 0.40F};

struct _ThaTableLine {
    GtkWidget parent;
    const ThaListing *listing;
    GPtrArray *cells;    /* one for each listed column */
    GtkWidget *expander; /* NULL in the header */
    guint row;
};

G_DEFINE_FINAL_TYPE(ThaTableLine, tha_table_line, GTK_TYPE_WIDGET)

static void match_columns(ThaTableLine *self, GtkWidget *(*cell_new)(void))
{
    while (self->cells->len > self->listing->columns->len)
        gtk_widget_unparent(g_ptr_array_steal_index(self->cells, self->cells->len - 1));
    while (self->cells->len < self->listing->columns->len) {
        GtkWidget *cell = cell_new();
        gtk_widget_set_parent(cell, GTK_WIDGET(self));
        g_ptr_array_add(self->cells, cell);
    }
    gtk_widget_queue_allocate(GTK_WIDGET(self));
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static GtkWidget *title_new(void)
{
    return g_object_new(GTK_TYPE_BUTTON, "child", tha_label_new(NULL, NULL), "accessible-role",
                        GTK_ACCESSIBLE_ROLE_COLUMN_HEADER, "focus-on-click", FALSE, "has-frame", FALSE, NULL);
}

void tha_table_header_update(GtkWidget *header)
{
    ThaTableLine *self = THA_TABLE_LINE(header);
    const ThaListing *listing = self->listing;
    match_columns(self, title_new);
    for (guint i = 0; i < self->cells->len; i++) {
        GtkWidget *button = self->cells->pdata[i];
        guint index = tha_listing_column(listing, i)->index;
        const ThaColumn *column = tha_table_column(listing->table, index);
        const char *arrow = listing->descending ? " ▾" : " ▴";
        g_autofree char *title = g_strconcat(column->title, (int)index == listing->sort_column ? arrow : "", NULL);
        g_object_set(gtk_button_get_child(GTK_BUTTON(button)), "label", title, "xalign",
                     column->unit == THA_UNIT_TEXT ? 0.0 : 1.0, NULL);
        gtk_actionable_set_action_target(GTK_ACTIONABLE(button), "u", index);
        gtk_actionable_set_action_name(GTK_ACTIONABLE(button), "table.sort");
        gtk_widget_set_tooltip_text(button, column->help);
        tha_widget_set_name(button, column->title);
    }
}

static GtkWidget *cell_new(void)
{
    return g_object_new(GTK_TYPE_INSCRIPTION, "min-chars", 0, "wrap-mode", PANGO_WRAP_CHAR, "can-target", FALSE,
                        "accessible-role", GTK_ACCESSIBLE_ROLE_GRID_CELL, NULL);
}

static void show_cell(ThaTableLine *self, GtkWidget *cell, guint column)
{
    const ThaTable *table = self->listing->table;
    ThaUnit unit = tha_table_column(table, column)->unit;
    g_autofree char *text = tha_listing_text(self->listing, self->row, column);
    gtk_inscription_set_text(GTK_INSCRIPTION(cell), text);
    gtk_inscription_set_text_overflow(GTK_INSCRIPTION(cell),
                                      unit == THA_UNIT_TEXT &&
                                              tha_name_ellipsis(self->listing->names) == PANGO_ELLIPSIZE_START
                                          ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_START
                                          : GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_MIDDLE);
    gtk_inscription_set_xalign(GTK_INSCRIPTION(cell), unit == THA_UNIT_TEXT ? 0 : 1);
    tha_widget_set_name(cell, text);
    tha_widget_set_style(cell, "zero",
                         unit != THA_UNIT_TEXT &&
                             tha_value_number(tha_table_get(table, self->row, column), unit) == 0);
}

void tha_table_line_show(GtkWidget *line, guint position)
{
    ThaTableLine *self = THA_TABLE_LINE(line);
    const ThaListing *listing = self->listing;
    guint row = self->row = tha_listing_row(listing, position);
    if (listing->style->separates) {
        tha_widget_set_style(line, "entry",
                             tha_table_is_tree(listing->table) && tha_table_row(listing->table, row).depth == 0);
        tha_widget_set_style(
            line, "block-start",
            position > 0 && listing->style->separates(listing->table, tha_listing_row(listing, position - 1), row));
    }
    match_columns(self, cell_new);
    for (guint i = 0; i < self->cells->len; i++)
        show_cell(self, self->cells->pdata[i], tha_listing_column(listing, i)->index);

    gboolean expands = tha_table_is_tree(listing->table) && tha_view_row_has_children(listing->table, row);
    gtk_widget_set_child_visible(self->expander, expands);
    if (!expands) {
        gtk_accessible_reset_state(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_STATE_EXPANDED);
        return;
    }
    gboolean open = !listing->collapsed[row];
    gtk_image_set_from_icon_name(GTK_IMAGE(self->expander), open ? "pan-down-symbolic" : "pan-end-symbolic");
    gtk_accessible_update_state(GTK_ACCESSIBLE(self), GTK_ACCESSIBLE_STATE_EXPANDED, open, -1);
}

static void allocate(GtkWidget *widget, G_GNUC_UNUSED int width, int height, G_GNUC_UNUSED int baseline)
{
    ThaTableLine *self = THA_TABLE_LINE(widget);
    int expander_x = -THA_EXPANDER_WIDTH;
    for (guint i = 0; i < self->cells->len; i++) {
        const ThaListedColumn *column = tha_listing_column(self->listing, i);
        int padding = self->expander ? THA_CELL_PADDING : 0;
        int indent = self->expander ? tha_listing_indent(self->listing, self->row, column->index) : 0;
        int x = column->x + padding + indent;
        /* With room for more than one line, an inscription that is cut moves up. */
        int own_height = height;
        if (self->expander)
            gtk_widget_measure(self->cells->pdata[i], GTK_ORIENTATION_VERTICAL, -1, &own_height, NULL, NULL, NULL);
        tha_widget_place(self->cells->pdata[i], x, floor((height - own_height) / 2.0),
                         column->width - 2 * padding - indent, own_height);
        if (indent > 0)
            expander_x = x - THA_EXPANDER_WIDTH;
    }
    if (self->expander)
        tha_widget_place(self->expander, expander_x, 0, 0, height);
}

/* In a comparison, the delta and the shares that follow it. */
static gboolean is_increase(ThaTableLine *self, guint column)
{
    const ThaTable *table = self->listing->table;
    if (!self->listing->style->compares)
        return FALSE;
    guint delta = tha_table_find_column(table, "delta", NULL);
    return column >= delta && tha_table_share(table, self->row, delta) > 0;
}

static void draw_bar(ThaTableLine *self, GtkSnapshot *snapshot, const ThaListedColumn *column)
{
    double share = tha_table_share(self->listing->table, self->row, column->index);
    if (isnan(share) || share == 0)
        return;
    float room = column->width - 2 * BAR_INSET;
    float length = roundf(room * MIN(fabs(share), 1));
    float height = gtk_widget_get_height(GTK_WIDGET(self)) - 2 * BAR_INSET;
    graphene_rect_t bar = GRAPHENE_RECT_INIT(column->x + BAR_INSET, BAR_INSET, room, height);
    gtk_snapshot_append_color(snapshot, &track_colour, &bar);
    bar.size.width = length;
    if (length > 0)
        gtk_snapshot_append_color(snapshot, is_increase(self, column->index) ? &increase_colour : &share_colour,
                                  &bar);
}

static void draw(GtkWidget *widget, GtkSnapshot *snapshot)
{
    ThaTableLine *self = THA_TABLE_LINE(widget);
    if (self->expander && !self->listing->percentages)
        for (guint i = 0; i < self->cells->len; i++)
            draw_bar(self, snapshot, tha_listing_column(self->listing, i));
    GTK_WIDGET_CLASS(tha_table_line_parent_class)->snapshot(widget, snapshot);
}

static void dispose(GObject *object)
{
    tha_widget_unparent_children(GTK_WIDGET(object));
    g_clear_pointer(&THA_TABLE_LINE(object)->cells, g_ptr_array_unref);
    G_OBJECT_CLASS(tha_table_line_parent_class)->dispose(object);
}

static void tha_table_line_class_init(ThaTableLineClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    widget_class->size_allocate = allocate;
    widget_class->snapshot = draw;
    gtk_widget_class_set_css_name(widget_class, "line");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_ROW);
}

static void tha_table_line_init(ThaTableLine *self)
{
    self->cells = g_ptr_array_new();
}

GtkWidget *tha_table_header_new(const ThaListing *listing)
{
    ThaTableLine *self = g_object_new(THA_TYPE_TABLE_LINE, NULL);
    self->listing = listing;
    gtk_widget_add_css_class(GTK_WIDGET(self), "titles");
    return GTK_WIDGET(self);
}

GtkWidget *tha_table_line_new(const ThaListing *listing)
{
    ThaTableLine *self = g_object_new(THA_TYPE_TABLE_LINE, NULL);
    self->listing = listing;
    self->expander = g_object_new(GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
    gtk_widget_set_parent(self->expander, GTK_WIDGET(self));
    return GTK_WIDGET(self);
}
