#include "window/workspace.h"

#include "canvas/chart-pane.h"
#include "window/hierarchy.h"
#include "window/links.h"

#define FIRST_HIERARCHY_HEIGHT 212
#define LOWEST_PAGE 120
/* Of the workspace's height: as far as the hierarchy grows by itself. */
#define LARGEST_HIERARCHY 0.56

struct _ThaWorkspace {
    GtkBox parent;
    ThaSession *session;
    ThaNavigator *navigator;
    GtkWidget *hierarchy, *split;
    int own_position; /* of the divider, unless the user has moved it */
};

G_DEFINE_FINAL_TYPE(ThaWorkspace, tha_workspace, GTK_TYPE_BOX)

/* Makes room for the glyphs as they expand, and gives it back. */
static void fit_hierarchy(ThaWorkspace *self)
{
    GtkPaned *split = GTK_PANED(self->split);
    int most = (int)(LARGEST_HIERARCHY * gtk_widget_get_height(self->split));
    if (gtk_paned_get_position(split) != self->own_position || !gtk_widget_get_mapped(self->hierarchy) ||
        most < FIRST_HIERARCHY_HEIGHT)
        return;
    self->own_position = CLAMP(tha_hierarchy_content_height(self->hierarchy), FIRST_HIERARCHY_HEIGHT, most);
    gtk_paned_set_position(split, self->own_position);
}

static gboolean fit_on_tick(GtkWidget *self, G_GNUC_UNUSED GdkFrameClock *clock, G_GNUC_UNUSED gpointer data)
{
    fit_hierarchy(THA_WORKSPACE(self));
    return G_SOURCE_REMOVE;
}

/* Comes in the middle of an allocation, when the divider cannot be moved. */
static void resized(GtkWidget *self)
{
    gtk_widget_add_tick_callback(self, fit_on_tick, NULL, NULL);
}

/* The divider may have been dragged all the way down. */
static void uncover_page(ThaWorkspace *self)
{
    int height = gtk_widget_get_height(self->split);
    if (height > 0 && height - gtk_paned_get_position(GTK_PANED(self->split)) < LOWEST_PAGE)
        gtk_paned_set_position(GTK_PANED(self->split), self->own_position);
}

static gboolean has_focus_within(GtkWidget *widget)
{
    GtkWidget *focus = gtk_root_get_focus(gtk_widget_get_root(widget));
    return focus && gtk_widget_is_ancestor(focus, widget);
}

void tha_workspace_switch_focus(ThaWorkspace *self)
{
    gboolean to_page = has_focus_within(self->hierarchy) || !gtk_widget_get_visible(self->hierarchy);
    tha_widget_focus_content(to_page ? tha_navigator_current(self->navigator) : self->hierarchy);
}

static gboolean is_searchable(GtkWidget *widget)
{
    return THA_IS_PANE(widget) && tha_pane_search_entry(widget);
}

void tha_workspace_search(ThaWorkspace *self)
{
    GtkWidget *pane = gtk_root_get_focus(gtk_widget_get_root(GTK_WIDGET(self)));
    while (pane && !is_searchable(pane))
        pane = gtk_widget_get_parent(pane);
    if (!pane)
        pane = tha_widget_find(tha_navigator_current(self->navigator), is_searchable);
    gtk_widget_grab_focus(tha_pane_search_entry(pane ? pane : self->hierarchy));
}

static void follow_link(ThaWorkspace *self, const ThaLink *link)
{
    tha_follow_link(self->navigator, self->session, link);
}

static void show_comparison(ThaWorkspace *self)
{
    ThaScope program = {.trace = tha_session_trace(self->session)};
    ThaPageLabel label = {.key = "diff", .icon = "tha-compare-symbolic", .title = "Compare", .on_other_run = TRUE};
    tha_navigator_close_other_run(self->navigator);
    tha_navigator_open(self->navigator, &label, tha_compare_page_new(self->session, program));
}

ThaSession *tha_workspace_session(ThaWorkspace *self)
{
    return self->session;
}

ThaNavigator *tha_workspace_navigator(ThaWorkspace *self)
{
    return self->navigator;
}

GtkWidget *tha_workspace_hierarchy(ThaWorkspace *self)
{
    return self->hierarchy;
}

static void dispose(GObject *object)
{
    g_clear_object(&THA_WORKSPACE(object)->navigator);
    G_OBJECT_CLASS(tha_workspace_parent_class)->dispose(object);
}

static void tha_workspace_class_init(ThaWorkspaceClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
}

static void tha_workspace_init(ThaWorkspace *self)
{
    self->own_position = FIRST_HIERARCHY_HEIGHT;
}

ThaWorkspace *tha_workspace_new(ThaSession *session)
{
    ThaWorkspace *self = g_object_new(THA_TYPE_WORKSPACE, NULL);
    self->session = session;
    self->navigator = tha_navigator_new(session);
    self->hierarchy = tha_hierarchy_new(session);
    self->split = tha_paned_new(GTK_ORIENTATION_VERTICAL, self->hierarchy, tha_navigator_stack(self->navigator));
    g_object_set(self->split, "position", self->own_position, "resize-start-child", FALSE, "shrink-start-child",
                 FALSE, NULL);
    gtk_box_append(GTK_BOX(self), tha_navigator_sidebar(self->navigator));
    gtk_box_append(GTK_BOX(self), gtk_separator_new(GTK_ORIENTATION_VERTICAL));
    gtk_box_append(GTK_BOX(self), self->split);
    tha_connect(tha_chart_pane_canvas(self->hierarchy), "changed", fit_hierarchy, self);
    tha_connect(tha_navigator_stack(self->navigator), "notify::visible-child", uncover_page, self);
    tha_connect(self->split, "notify::max-position", resized, self);
    tha_connect(session, "link", follow_link, self);
    tha_connect(session, "compared", show_comparison, self);
    return self;
}
