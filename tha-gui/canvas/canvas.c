#include "canvas/canvas.h"

#include "canvas/spots.h"
#include "core/widgets.h"

struct _ThaCanvas {
    ThaScrollable parent;
    ThaChart *chart;
    const ThaTrace *trace; /* kept alive by the chart */
    ThaSpots *spots;
    int width, height; /* that the chart knows */
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE(ThaCanvas, tha_canvas, THA_TYPE_SCROLLABLE)

ThaTheme tha_current_theme(void)
{
    return adw_style_manager_get_dark(adw_style_manager_get_default()) ? THA_THEME_DARK : THA_THEME_LIGHT;
}

static ThaAxis axis_of(GtkOrientation orientation)
{
    return orientation == GTK_ORIENTATION_HORIZONTAL ? THA_AXIS_X : THA_AXIS_Y;
}

static void redraw(gpointer data)
{
    ThaCanvas *self = data;
    gtk_widget_queue_draw(GTK_WIDGET(self));
    tha_spots_invalidate(self->spots);
}

static void follow_view(ThaCanvas *self)
{
    for (GtkOrientation way = GTK_ORIENTATION_HORIZONTAL; way <= GTK_ORIENTATION_VERTICAL; way++) {
        ThaScroll scroll = tha_chart_scroll(self->chart, axis_of(way));
        tha_scrollable_configure(self, way, scroll.offset, scroll.page, scroll.total);
    }
    redraw(self);
}

void tha_canvas_update(ThaCanvas *self)
{
    if (!self->chart)
        return;
    follow_view(self);
    tha_scrollable_relayout(self);
}

void tha_canvas_changed(ThaCanvas *self)
{
    tha_canvas_update(self);
    g_signal_emit(self, changed_signal, 0);
}

static void detail_arrived(gpointer self)
{
    tha_canvas_update(self);
}

void tha_canvas_set_chart(ThaCanvas *self, ThaChart *chart, const ThaTrace *trace)
{
    g_autoptr(ThaChart) old = self->chart;
    self->trace = trace;
    self->chart = chart;
    tha_chart_set_repaint_func(chart, detail_arrived, self);
    if (self->width > 0)
        tha_chart_resize(chart, self->width, self->height);
    if (old)
        tha_chart_inherit(chart, old);
    tha_canvas_update(self);
}

ThaChart *tha_canvas_chart(ThaCanvas *self)
{
    return self->chart;
}

ThaScope tha_canvas_scope_of(ThaCanvas *self, const ThaItem *item)
{
    return (ThaScope){self->trace, item->thread ? NULL : item->process, item->thread, item->function};
}

void tha_canvas_zoom(ThaCanvas *self, double factor)
{
    if (!self->chart)
        return;
    cairo_rectangle_t centre = {0, 0, self->width, self->height};
    const ThaItem *selected = tha_chart_selected(self->chart);
    cairo_rectangle_t box;
    if (selected->kind != THA_ITEM_NONE && tha_chart_item_box(self->chart, selected, &box))
        centre = box;
    if (factor == 0)
        tha_chart_zoom_reset(self->chart);
    else
        tha_chart_zoom(self->chart, factor, CLAMP(centre.x + centre.width / 2, 0, self->width),
                       CLAMP(centre.y + centre.height / 2, 0, self->height));
    tha_canvas_update(self);
}

static void scrolled(ThaScrollable *scrollable, GtkOrientation orientation, double offset)
{
    ThaCanvas *self = THA_CANVAS(scrollable);
    if (self->chart)
        tha_chart_scroll_to(self->chart, axis_of(orientation), offset);
    redraw(self);
    tha_scrollable_relayout(self);
}

static void allocate(GtkWidget *widget, int width, int height, G_GNUC_UNUSED int baseline)
{
    ThaCanvas *self = THA_CANVAS(widget);
    gboolean resized = width != self->width || height != self->height;
    self->width = width;
    self->height = height;
    if (resized && self->chart) {
        tha_chart_resize(self->chart, width, height);
        follow_view(self);
    }
    tha_spots_allocate(self->spots);
}

static void draw(GtkWidget *widget, GtkSnapshot *snapshot)
{
    ThaCanvas *self = THA_CANVAS(widget);
    if (!self->chart)
        return;
    cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &GRAPHENE_RECT_INIT(0, 0, self->width, self->height));
    tha_chart_paint(self->chart, cr, tha_current_theme());
    cairo_destroy(cr);
}

static gboolean query_tooltip(GtkWidget *widget, int x, int y, G_GNUC_UNUSED gboolean keyboard, GtkTooltip *tooltip)
{
    ThaCanvas *self = THA_CANVAS(widget);
    ThaItem item;
    if (!self->chart || !tha_chart_item_at(self->chart, x, y, &item))
        return FALSE;
    g_autofree char *text = tha_chart_tooltip(self->chart, &item);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void dispose(GObject *object)
{
    ThaCanvas *self = THA_CANVAS(object);
    g_clear_pointer(&self->spots, tha_spots_free);
    g_clear_pointer(&self->chart, tha_chart_free);
    G_OBJECT_CLASS(tha_canvas_parent_class)->dispose(object);
}

static void tha_canvas_class_init(ThaCanvasClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    THA_SCROLLABLE_CLASS(class)->scrolled = scrolled;
    widget_class->size_allocate = allocate;
    widget_class->snapshot = draw;
    widget_class->query_tooltip = query_tooltip;
    gtk_widget_class_set_css_name(widget_class, "canvas");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_TREE);
    changed_signal =
        g_signal_new("changed", THA_TYPE_CANVAS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void tha_canvas_init(ThaCanvas *self)
{
    self->spots = tha_spots_new(GTK_WIDGET(self), &self->chart);
    gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
    tha_connect(adw_style_manager_get_default(), "notify::dark", gtk_widget_queue_draw, self);
}

ThaCanvas *tha_canvas_new(void)
{
    return g_object_new(THA_TYPE_CANVAS, NULL);
}
