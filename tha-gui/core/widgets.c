#include "core/widgets.h"

#include "core/scrollable.h"

void tha_add_action(GActionMap *map, const char *name, const GVariantType *parameter, GCallback activate,
                    gpointer owner)
{
    g_autoptr(GSimpleAction) action = g_simple_action_new(name, parameter);
    tha_connect(action, "activate", activate, owner);
    g_action_map_add_action(map, G_ACTION(action));
}

GtkWidget *tha_widget_find(GtkWidget *root, gboolean (*test)(GtkWidget *widget))
{
    g_auto(GQueue) pending = G_QUEUE_INIT;
    for (GtkWidget *widget = root; widget; widget = g_queue_pop_head(&pending)) {
        if (test(widget))
            return widget;
        for (GtkWidget *child = gtk_widget_get_last_child(widget); child;
             child = gtk_widget_get_prev_sibling(child))
            if (gtk_widget_get_visible(child) && gtk_widget_get_child_visible(child))
                g_queue_push_head(&pending, child);
    }
    return NULL;
}

static gboolean is_content(GtkWidget *widget)
{
    return THA_IS_SCROLLABLE(widget);
}

void tha_widget_focus_content(GtkWidget *widget)
{
    GtkWidget *content = tha_widget_find(widget, is_content);
    if (content)
        gtk_widget_grab_focus(content);
    else
        gtk_widget_child_focus(widget, GTK_DIR_TAB_FORWARD);
}

void tha_widget_set_name(gpointer widget, const char *name)
{
    gtk_accessible_reset_relation(widget, GTK_ACCESSIBLE_RELATION_LABELLED_BY);
    gtk_accessible_update_property(widget, GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
}

void tha_widget_set_help(gpointer widget, const char *help)
{
    gtk_widget_set_tooltip_text(widget, help);
    gtk_widget_set_has_tooltip(widget, FALSE);
}

void tha_widget_set_style(GtkWidget *widget, const char *style, gboolean on)
{
    if (on)
        gtk_widget_add_css_class(widget, style);
    else
        gtk_widget_remove_css_class(widget, style);
}

gpointer tha_widget_add_controller(gpointer widget, gpointer controller)
{
    gtk_widget_add_controller(widget, controller);
    return controller;
}

typedef struct {
    guint32 time;
    guint button;
    double x, y;
} Click;

gboolean tha_is_double_click(GtkGestureSingle *gesture, double x, double y)
{
    int interval, distance;
    g_object_get(gtk_settings_get_default(), "gtk-double-click-time", &interval, "gtk-double-click-distance",
                 &distance, NULL);
    Click click = {gtk_event_controller_get_current_event_time(GTK_EVENT_CONTROLLER(gesture)),
                   gtk_gesture_single_get_current_button(gesture), x, y};
    const Click *last = g_object_get_data(G_OBJECT(gesture), "last-click");
    gboolean twice = last && last->button == click.button && click.time - last->time <= (guint32)interval &&
                     fabs(x - last->x) <= distance && fabs(y - last->y) <= distance;
    g_object_set_data_full(G_OBJECT(gesture), "last-click", twice ? NULL : g_memdup2(&click, sizeof click), g_free);
    return twice;
}

void tha_widget_unparent_children(GtkWidget *widget)
{
    for (GtkWidget *child; (child = gtk_widget_get_first_child(widget));)
        gtk_widget_unparent(child);
}

void tha_widget_place(GtkWidget *child, double x, double y, int width, int height)
{
    GtkRequisition least;
    gtk_widget_get_preferred_size(child, &least, NULL);
    gtk_widget_allocate(child, MAX(width, least.width), MAX(height, least.height), -1,
                        gsk_transform_translate(NULL, &GRAPHENE_POINT_INIT(round(x), round(y))));
}

static GtkWidget *styled(GtkWidget *widget, const char *style)
{
    if (style)
        gtk_widget_add_css_class(widget, style);
    return widget;
}

GtkWidget *tha_box_new(GtkOrientation orientation, int spacing, const char *style, ...)
{
    GtkWidget *box = gtk_box_new(orientation, spacing);
    va_list children;
    va_start(children, style);
    for (GtkWidget *child; (child = va_arg(children, GtkWidget *));)
        gtk_box_append(GTK_BOX(box), child);
    va_end(children);
    return styled(box, style);
}

void tha_box_clear(GtkWidget *box)
{
    for (GtkWidget *child; (child = gtk_widget_get_first_child(box));)
        gtk_box_remove(GTK_BOX(box), child);
}

GtkWidget *tha_label_new(const char *text, const char *style)
{
    return styled(
        g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_END, NULL), style);
}

PangoEllipsizeMode tha_name_ellipsis(ThaNameStyle names)
{
    return names == THA_NAME_SHORT ? PANGO_ELLIPSIZE_START : PANGO_ELLIPSIZE_MIDDLE;
}

GtkWidget *tha_paragraph_new(const char *text, const char *style)
{
    return styled(g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                               PANGO_WRAP_WORD_CHAR, NULL),
                  style);
}

void tha_label_set_selectable(GtkWidget *label)
{
    g_object_set(label, "selectable", TRUE, "can-focus", FALSE, NULL);
}

GtkWidget *tha_placeholder_new(void)
{
    GtkWidget *label = tha_paragraph_new(NULL, "placeholder");
    g_object_set(label, "xalign", 0.5, "justify", GTK_JUSTIFY_CENTER, "can-target", FALSE, NULL);
    return label;
}

GtkWidget *tha_scrolled_new(GtkWidget *child, GtkPolicyType horizontal)
{
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", child, "hscrollbar-policy", horizontal, "vexpand", TRUE,
                        NULL);
}

GtkWidget *tha_paned_new(GtkOrientation orientation, GtkWidget *first, GtkWidget *second)
{
    GtkWidget *paned = g_object_new(GTK_TYPE_PANED, "orientation", orientation, "start-child", first, "end-child",
                                    second, "hexpand", TRUE, "vexpand", TRUE, NULL);
    /* By itself it would allocate only its children: see tha_scrollable_relayout. */
    tha_connect(paned, "notify::position", gtk_widget_queue_resize, paned);
    return paned;
}

/* Waits for the first allocation, which gives the size. */
static gboolean place_divider(GtkWidget *paned, G_GNUC_UNUSED GdkFrameClock *clock, gpointer share)
{
    int size = gtk_widget_get_size(paned, gtk_orientable_get_orientation(GTK_ORIENTABLE(paned)));
    if (size > 0)
        gtk_paned_set_position(GTK_PANED(paned), (int)(size * *(const double *)share));
    return size == 0;
}

static void split_mapped(GtkWidget *paned, gpointer share)
{
    g_signal_handlers_disconnect_by_func(paned, split_mapped, share);
    gtk_widget_add_tick_callback(paned, place_divider, share, NULL);
}

GtkWidget *tha_split_new(GtkOrientation orientation, GtkWidget *first, GtkWidget *second, double share)
{
    GtkWidget *paned = tha_paned_new(orientation, first, second);
    double *kept = g_memdup2(&share, sizeof share);
    g_object_set_data_full(G_OBJECT(paned), "share", kept, g_free);
    g_signal_connect(paned, "map", G_CALLBACK(split_mapped), kept);
    return paned;
}

GtkWidget *tha_icon_button_new(const char *icon, const char *name, const char *action)
{
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", name, "action-name",
                                     action, "valign", GTK_ALIGN_CENTER, "focus-on-click", FALSE, NULL);
    tha_widget_set_name(button, name);
    return styled(button, "flat");
}

static void remove_arrow(GtkMenuButton *button)
{
    if (gtk_menu_button_get_popover(button))
        gtk_popover_set_has_arrow(gtk_menu_button_get_popover(button), FALSE);
}

/* The tooltip goes on the inner button: from the outer one it would also show over the menu. */
void tha_menu_button_finish(GtkWidget *button, const char *help)
{
    gtk_widget_set_tooltip_text(gtk_widget_get_first_child(button), help);
    tha_connect(button, "notify::popover", remove_arrow, button);
    remove_arrow(GTK_MENU_BUTTON(button));
}

GtkWidget *tha_menu_button_new(const char *icon, const char *name)
{
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", icon, "valign", GTK_ALIGN_CENTER, NULL);
    tha_menu_button_finish(button, name);
    tha_widget_set_name(button, name);
    return styled(button, "flat");
}

GtkWidget *tha_toggle_new(const char *label, const char *help)
{
    return styled(g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", label, "tooltip-text", help, "valign",
                               GTK_ALIGN_CENTER, "focus-on-click", FALSE, NULL),
                  "flat");
}

GtkWidget *tha_search_entry_new(const char *name)
{
    GtkWidget *entry = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", "Search", "width-chars", 1,
                                    "max-width-chars", 14, "valign", GTK_ALIGN_CENTER, NULL);
    tha_widget_set_name(entry, name);
    return entry;
}

GtkWidget *tha_drop_down_new(const char *name, const char *const *choices)
{
    GtkWidget *drop_down = gtk_drop_down_new_from_strings(choices);
    gtk_widget_set_valign(drop_down, GTK_ALIGN_CENTER);
    tha_widget_set_help(drop_down, name);
    tha_widget_set_name(drop_down, name);
    return drop_down;
}

GtkWidget *tha_chip_new(const char *help)
{
    GtkWidget *content = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 4, NULL, tha_label_new(NULL, NULL),
                                     gtk_image_new_from_icon_name("window-close-symbolic"), NULL);
    return styled(g_object_new(GTK_TYPE_BUTTON, "child", content, "tooltip-text", help, "visible", FALSE, "valign",
                               GTK_ALIGN_CENTER, "focus-on-click", FALSE, NULL),
                  "chip");
}

void tha_chip_set_text(GtkWidget *chip, const char *text)
{
    gtk_widget_set_visible(chip, text != NULL);
    if (!text)
        return;
    gtk_label_set_text(GTK_LABEL(gtk_widget_get_first_child(gtk_button_get_child(GTK_BUTTON(chip)))), text);
    tha_widget_set_name(chip, text);
}
