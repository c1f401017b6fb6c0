#include "table/grid.h"

#include "core/widgets.h"
#include "table/line.h"

#define LINE_PADDING 7
#define EDGE_REACH 5
#define NARROWEST_COLUMN 32
#define NO_POSITION G_MAXUINT

typedef struct {
    GtkWidget *widget;
    guint position; /* that it shows, or NO_POSITION */
} Line;

struct _ThaGrid {
    ThaScrollable parent;
    ThaListing listing;
    GtkWidget *header;
    GArray *lines; /* Line; position p is in line p % len, so scrolling refills only those that come into sight */
    guint cursor;  /* a position, or NO_POSITION */
    gboolean reveal_cursor;
    int line_height;
    int fitted_for; /* the width that the columns were sized for, or 0 */
    int total_width;
    const char *dragged_key;
    int dragged_from;
};

enum {
    ACTIVATE,
    TOGGLE,
    MENU,
    SIGNALS
};
static guint signals[SIGNALS];

G_DEFINE_FINAL_TYPE(ThaGrid, tha_grid, THA_TYPE_SCROLLABLE)

static void forget_lines(ThaGrid *self)
{
    for (guint i = 0; i < self->lines->len; i++)
        g_array_index(self->lines, Line, i).position = NO_POSITION;
}

static void place_line(ThaGrid *self, guint position, double x, double y, int width)
{
    Line *line = &g_array_index(self->lines, Line, position % self->lines->len);
    gboolean exists = position < tha_listing_row_count(&self->listing);
    gtk_widget_set_child_visible(line->widget, exists);
    gtk_accessible_update_state(GTK_ACCESSIBLE(line->widget), GTK_ACCESSIBLE_STATE_HIDDEN, !exists,
                                GTK_ACCESSIBLE_STATE_SELECTED, position == self->cursor, -1);
    if (!exists)
        return;
    if (line->position != position)
        tha_table_line_show(line->widget, position);
    line->position = position;
    if (position == self->cursor)
        gtk_widget_set_state_flags(line->widget, GTK_STATE_FLAG_SELECTED, FALSE);
    else
        gtk_widget_unset_state_flags(line->widget, GTK_STATE_FLAG_SELECTED);
    tha_widget_place(line->widget, x, y, width, self->line_height);
}

static void provide_lines(ThaGrid *self, guint count)
{
    if (self->lines->len < count)
        forget_lines(self);
    while (self->lines->len < count) {
        Line line = {tha_table_line_new(&self->listing), NO_POSITION};
        gtk_widget_insert_before(line.widget, GTK_WIDGET(self), self->header);
        g_array_append_val(self->lines, line);
    }
}

static void fit_columns(ThaGrid *self, int width)
{
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(GTK_WIDGET(self), "0");
    pango_layout_get_pixel_size(layout, NULL, &self->line_height);
    self->line_height += LINE_PADDING;
    self->total_width = tha_listing_fit(&self->listing, GTK_WIDGET(self), width);
    self->fitted_for = width;
    gtk_widget_queue_allocate(self->header);
    forget_lines(self);
}

static void allocate(GtkWidget *widget, int width, int height, G_GNUC_UNUSED int baseline)
{
    ThaGrid *self = THA_GRID(widget);
    if (self->fitted_for != width)
        fit_columns(self, width);
    guint count = tha_listing_row_count(&self->listing);
    double step = self->line_height;
    double page = MAX(height - step, 0);
    double top = tha_scrollable_offset(self, GTK_ORIENTATION_VERTICAL);
    if (self->reveal_cursor && self->cursor != NO_POSITION)
        top = MIN(MAX(top, (self->cursor + 1) * step - page), self->cursor * step);
    self->reveal_cursor = FALSE;
    tha_scrollable_configure(self, GTK_ORIENTATION_VERTICAL, top, page, count * step);
    tha_scrollable_configure(self, GTK_ORIENTATION_HORIZONTAL,
                             tha_scrollable_offset(self, GTK_ORIENTATION_HORIZONTAL), width, self->total_width);

    top = tha_scrollable_offset(self, GTK_ORIENTATION_VERTICAL);
    double left = -tha_scrollable_offset(self, GTK_ORIENTATION_HORIZONTAL);
    int line_width = MAX(width, self->total_width);
    guint first = (guint)(top / step);
    provide_lines(self, MIN((guint)(page / step) + 2, count));
    if (tha_listing_fit_depths(&self->listing, first, self->lines->len))
        forget_lines(self);
    for (guint position = first; position < first + self->lines->len; position++)
        place_line(self, position, left, (position + 1) * step - top, line_width);
    tha_widget_place(self->header, left, 0, line_width, self->line_height);

    for (GtkWidget *child = gtk_widget_get_first_child(widget); child; child = gtk_widget_get_next_sibling(child))
        if (GTK_IS_POPOVER(child))
            gtk_popover_present(GTK_POPOVER(child));
}

static void scrolled(ThaScrollable *self, G_GNUC_UNUSED GtkOrientation orientation, G_GNUC_UNUSED double offset)
{
    tha_scrollable_relayout(self);
}

ThaListing *tha_grid_listing(ThaGrid *self)
{
    return &self->listing;
}

void tha_grid_update(ThaGrid *self)
{
    if (self->cursor >= tha_listing_row_count(&self->listing))
        self->cursor = NO_POSITION;
    self->fitted_for = 0;
    tha_table_header_update(self->header);
    tha_scrollable_relayout(self);
}

guint tha_grid_cursor_row(ThaGrid *self)
{
    return self->cursor == NO_POSITION ? THA_ROW_NONE : tha_listing_row(&self->listing, self->cursor);
}

void tha_grid_set_cursor_row(ThaGrid *self, guint row)
{
    self->cursor = NO_POSITION;
    guint count = row == THA_ROW_NONE ? 0 : tha_listing_row_count(&self->listing);
    for (guint position = 0; position < count && self->cursor == NO_POSITION; position++)
        if (tha_listing_row(&self->listing, position) == row)
            self->cursor = position;
    tha_scrollable_relayout(self);
}

void tha_grid_scroll_to_cursor(ThaGrid *self)
{
    self->reveal_cursor = TRUE;
    tha_scrollable_relayout(self);
}

void tha_grid_scroll_to_top(ThaGrid *self)
{
    gtk_adjustment_set_value(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self)), 0);
}

/* ---- Pointer ---- */

static guint position_at(ThaGrid *self, double y)
{
    if (y < self->line_height)
        return NO_POSITION;
    guint position = (guint)((y + tha_scrollable_offset(self, GTK_ORIENTATION_VERTICAL)) / self->line_height) - 1;
    return position < tha_listing_row_count(&self->listing) ? position : NO_POSITION;
}

static double content_x(ThaGrid *self, double x)
{
    return x + tha_scrollable_offset(self, GTK_ORIENTATION_HORIZONTAL);
}

static gboolean cursor_expands(ThaGrid *self)
{
    return self->cursor != NO_POSITION && tha_table_is_tree(self->listing.table) &&
           tha_view_row_has_children(self->listing.table, tha_grid_cursor_row(self));
}

static gboolean is_on_expander(ThaGrid *self, double x)
{
    const ThaListedColumn *column = tha_listing_column_at(&self->listing, x);
    if (!column || !cursor_expands(self))
        return FALSE;
    int indent = tha_listing_indent(&self->listing, tha_grid_cursor_row(self), column->index);
    return indent > 0 && x < column->x + THA_CELL_PADDING + indent;
}

static void pressed(ThaGrid *self, G_GNUC_UNUSED int presses, double x, double y, GtkGestureSingle *gesture)
{
    guint position = position_at(self, y);
    if (position == NO_POSITION)
        return;
    self->cursor = position;
    gtk_widget_grab_focus(GTK_WIDGET(self));
    tha_scrollable_relayout(self);
    if (gtk_gesture_single_get_current_button(gesture) == GDK_BUTTON_SECONDARY)
        g_signal_emit(self, signals[MENU], 0, x, y);
    else if (is_on_expander(self, content_x(self, x)))
        g_signal_emit(self, signals[TOGGLE], 0);
    else if (tha_is_double_click(gesture, x, y))
        g_signal_emit(self, signals[ACTIVATE], 0);
}

/* The column whose title ends at the point. */
static const ThaListedColumn *edge_at(ThaGrid *self, double x, double y)
{
    const ThaListedColumn *column = tha_listing_column_at(&self->listing, content_x(self, x) - EDGE_REACH);
    gboolean near = column && content_x(self, x) >= column->x + column->width - EDGE_REACH;
    return near && y < self->line_height ? column : NULL;
}

static void moved(ThaGrid *self, double x, double y)
{
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), edge_at(self, x, y) ? "col-resize" : NULL);
}

static void drag_began(ThaGrid *self, double x, double y, GtkGesture *gesture)
{
    const ThaListedColumn *column = edge_at(self, x, y);
    if (column) {
        self->dragged_key = g_intern_string(tha_table_column(self->listing.table, column->index)->key);
        self->dragged_from = column->width;
    }
    gtk_gesture_set_state(gesture, column ? GTK_EVENT_SEQUENCE_CLAIMED : GTK_EVENT_SEQUENCE_DENIED);
}

static void dragged(ThaGrid *self, double dx)
{
    g_hash_table_insert(self->listing.widths, g_strdup(self->dragged_key),
                        GINT_TO_POINTER(MAX(self->dragged_from + (int)dx, NARROWEST_COLUMN)));
    tha_grid_update(self);
}

/* Gives the whole of a name that may be cut. */
static gboolean query_tooltip(GtkWidget *widget, int x, int y, G_GNUC_UNUSED gboolean keyboard, GtkTooltip *tooltip)
{
    ThaGrid *self = THA_GRID(widget);
    guint position = position_at(self, y);
    const ThaListedColumn *column = tha_listing_column_at(&self->listing, content_x(self, x));
    if (position == NO_POSITION || !column)
        return FALSE;
    guint row = tha_listing_row(&self->listing, position);
    g_autofree char *text = tha_listing_text(&self->listing, row, column->index);
    g_autoptr(PangoLayout) layout = gtk_widget_create_pango_layout(widget, text);
    int width;
    pango_layout_get_pixel_size(layout, &width, NULL);
    gtk_tooltip_set_text(tooltip, text);
    return width + tha_listing_indent(&self->listing, row, column->index) > column->width - 2 * THA_CELL_PADDING;
}

/* ---- Keyboard ---- */

static gboolean move_cursor(ThaGrid *self, gint64 lines)
{
    gint64 count = tha_listing_row_count(&self->listing);
    gint64 from = self->cursor == NO_POSITION ? -1 : (gint64)self->cursor;
    if (count > 0)
        self->cursor = CLAMP(from + lines, 0, count - 1);
    tha_grid_scroll_to_cursor(self);
    return TRUE;
}

static gboolean move_sideways(ThaGrid *self, gboolean right)
{
    GtkAdjustment *across = gtk_scrollable_get_hadjustment(GTK_SCROLLABLE(self));
    if (cursor_expands(self) && self->listing.collapsed[tha_grid_cursor_row(self)] == right)
        g_signal_emit(self, signals[TOGGLE], 0);
    else
        gtk_adjustment_set_value(across, gtk_adjustment_get_value(across) + (right ? 3 : -3) * self->line_height);
    return TRUE;
}

static gboolean key_pressed(ThaGrid *self, guint key, G_GNUC_UNUSED guint code, GdkModifierType modifiers)
{
    if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK) || !gtk_widget_is_focus(GTK_WIDGET(self)))
        return FALSE;
    int page = gtk_widget_get_height(GTK_WIDGET(self)) / MAX(self->line_height, 1) - 2;
    switch (key) {
    case GDK_KEY_Up:
    case GDK_KEY_Down:
        return move_cursor(self, key == GDK_KEY_Up ? -1 : 1);
    case GDK_KEY_Page_Up:
    case GDK_KEY_Page_Down:
        return move_cursor(self, key == GDK_KEY_Page_Up ? -page : page);
    case GDK_KEY_Home:
    case GDK_KEY_End:
        return move_cursor(self, key == GDK_KEY_Home ? G_MININT : G_MAXINT);
    case GDK_KEY_Left:
    case GDK_KEY_Right:
        return move_sideways(self, key == GDK_KEY_Right);
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
        if (self->cursor != NO_POSITION)
            g_signal_emit(self, signals[ACTIVATE], 0);
        return TRUE;
    case GDK_KEY_Menu:
        if (self->cursor != NO_POSITION)
            g_signal_emit(self, signals[MENU], 0, (double)NARROWEST_COLUMN,
                          (self->cursor + 2.0) * self->line_height -
                              tha_scrollable_offset(self, GTK_ORIENTATION_VERTICAL));
        return TRUE;
    default:
        return FALSE;
    }
}

static void finalize(GObject *object)
{
    ThaGrid *self = THA_GRID(object);
    tha_listing_clear(&self->listing);
    g_array_unref(self->lines);
    G_OBJECT_CLASS(tha_grid_parent_class)->finalize(object);
}

static void tha_grid_class_init(ThaGridClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    THA_SCROLLABLE_CLASS(class)->scrolled = scrolled;
    widget_class->size_allocate = allocate;
    widget_class->query_tooltip = query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "datagrid");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GRID);

    GType type = THA_TYPE_GRID;
    signals[ACTIVATE] = g_signal_new("activate", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    signals[TOGGLE] = g_signal_new("toggle", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    signals[MENU] = g_signal_new("menu", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                                 G_TYPE_DOUBLE, G_TYPE_DOUBLE);
}

static void tha_grid_init(ThaGrid *self)
{
    tha_listing_init(&self->listing);
    self->cursor = NO_POSITION;
    self->lines = g_array_new(FALSE, FALSE, sizeof(Line));
    self->header = tha_table_header_new(&self->listing);
    gtk_widget_set_parent(self->header, GTK_WIDGET(self));
    gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);

    GtkGestureSingle *click = tha_widget_add_controller(self, gtk_gesture_click_new());
    gtk_gesture_single_set_button(click, 0);
    tha_connect(click, "pressed", pressed, self);
    GtkEventController *drag = tha_widget_add_controller(self, gtk_gesture_drag_new());
    gtk_event_controller_set_propagation_phase(drag, GTK_PHASE_CAPTURE);
    tha_connect(drag, "drag-begin", drag_began, self);
    tha_connect(drag, "drag-update", dragged, self);
    tha_connect(tha_widget_add_controller(self, gtk_event_controller_motion_new()), "motion", moved, self);
    tha_connect(tha_widget_add_controller(self, gtk_event_controller_key_new()), "key-pressed", key_pressed, self);
}

ThaGrid *tha_grid_new(void)
{
    return g_object_new(THA_TYPE_GRID, NULL);
}
