#include "core/scrollable.h"

#include "core/widgets.h"

#define STEP 30

typedef struct {
    GtkAdjustment *adjustments[2]; /* by GtkOrientation */
    gboolean configuring;
} ThaScrollablePrivate;

enum {
    PROP_HADJUSTMENT = 1,
    PROP_VADJUSTMENT,
    PROP_HSCROLL_POLICY,
    PROP_VSCROLL_POLICY
};

G_DEFINE_ABSTRACT_TYPE_WITH_CODE(ThaScrollable, tha_scrollable, GTK_TYPE_WIDGET,
                                 G_ADD_PRIVATE(ThaScrollable) G_IMPLEMENT_INTERFACE(GTK_TYPE_SCROLLABLE, NULL))

double tha_scrollable_offset(gpointer self, GtkOrientation orientation)
{
    ThaScrollablePrivate *private = tha_scrollable_get_instance_private(self);
    return gtk_adjustment_get_value(private->adjustments[orientation]);
}

void tha_scrollable_configure(gpointer self, GtkOrientation orientation, double offset, double page, double total)
{
    ThaScrollablePrivate *private = tha_scrollable_get_instance_private(self);
    private->configuring = TRUE;
    gtk_adjustment_configure(private->adjustments[orientation], offset, 0, MAX(total, page), STEP, page * 0.9,
                             page);
    private->configuring = FALSE;
}

/* Allocating may change rows or scroll bars, which asks the ancestors for a new size. Unless they are being
 * allocated too, that request is left open and they are not drawn. */
void tha_scrollable_relayout(gpointer self)
{
    gtk_widget_queue_resize(self);
}

static void value_changed(ThaScrollable *self, GtkAdjustment *adjustment)
{
    ThaScrollablePrivate *private = tha_scrollable_get_instance_private(self);
    GtkOrientation orientation = adjustment == private->adjustments[GTK_ORIENTATION_VERTICAL];
    if (!private->configuring)
        THA_SCROLLABLE_GET_CLASS(self)->scrolled(self, orientation, gtk_adjustment_get_value(adjustment));
}

static void set_property(GObject *object, guint id, const GValue *value, G_GNUC_UNUSED GParamSpec *spec)
{
    ThaScrollablePrivate *private = tha_scrollable_get_instance_private(THA_SCROLLABLE(object));
    if (id > PROP_VADJUSTMENT)
        return;
    GtkAdjustment **slot = &private->adjustments[id - PROP_HADJUSTMENT];
    GtkAdjustment *given = g_value_get_object(value);
    if (*slot)
        g_signal_handlers_disconnect_by_data(*slot, object);
    g_clear_object(slot);
    *slot = g_object_ref_sink(given ? given : gtk_adjustment_new(0, 0, 0, 0, 0, 0));
    tha_connect(*slot, "value-changed", value_changed, object);
}

static void get_property(GObject *object, guint id, GValue *value, G_GNUC_UNUSED GParamSpec *spec)
{
    ThaScrollablePrivate *private = tha_scrollable_get_instance_private(THA_SCROLLABLE(object));
    if (id > PROP_VADJUSTMENT)
        g_value_set_enum(value, GTK_SCROLL_MINIMUM);
    else
        g_value_set_object(value, private->adjustments[id - PROP_HADJUSTMENT]);
}

static void tha_scrollable_dispose(GObject *object)
{
    tha_widget_unparent_children(GTK_WIDGET(object));
    G_OBJECT_CLASS(tha_scrollable_parent_class)->dispose(object);
}

static void tha_scrollable_finalize(GObject *object)
{
    ThaScrollablePrivate *private = tha_scrollable_get_instance_private(THA_SCROLLABLE(object));
    g_clear_object(&private->adjustments[GTK_ORIENTATION_HORIZONTAL]);
    g_clear_object(&private->adjustments[GTK_ORIENTATION_VERTICAL]);
    G_OBJECT_CLASS(tha_scrollable_parent_class)->finalize(object);
}

static void tha_scrollable_class_init(ThaScrollableClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->dispose = tha_scrollable_dispose;
    object_class->finalize = tha_scrollable_finalize;
    g_object_class_override_property(object_class, PROP_HADJUSTMENT, "hadjustment");
    g_object_class_override_property(object_class, PROP_VADJUSTMENT, "vadjustment");
    g_object_class_override_property(object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
    g_object_class_override_property(object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
}

static void tha_scrollable_init(ThaScrollable *self)
{
    g_object_set(self, "overflow", GTK_OVERFLOW_HIDDEN, "focusable", TRUE, "hexpand", TRUE, "vexpand", TRUE, NULL);
}
