#include "window/window.h"

#include "core/file-chooser.h"
#include "report/table/text.h"
#include "window/footer.h"
#include "window/sheet.h"
#include "window/shortcuts.h"
#include "window/view-menu.h"

#define APPLICATION_NAME "Thread Analyzer"

struct _ThaWindow {
    AdwApplicationWindow parent;
    ThaSession *session;
    GtkWidget *range_chip;

    /* From window.ui. */
    AdwHeaderBar *header;
    AdwWindowTitle *title;
    AdwToastOverlay *toasts;
    GtkBox *layout;
    GtkWidget *welcome, *follow_button, *trace_tools, *hierarchy_button, *view_button, *menu_button;
};

G_DEFINE_FINAL_TYPE(ThaWindow, tha_window, ADW_TYPE_APPLICATION_WINDOW)

static GSimpleAction *action_named(ThaWindow *self, const char *name)
{
    return G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(self), name));
}

/* ---- Following the session ---- */

static void show_status(ThaWindow *self)
{
    const ThaTrace *trace = tha_session_trace(self->session);
    gtk_widget_set_visible(self->trace_tools, trace != NULL);
    gtk_widget_set_visible(self->hierarchy_button, trace != NULL);
    gtk_widget_set_visible(self->follow_button, trace && trace->running);
    g_simple_action_set_enabled(action_named(self, "reload"), trace != NULL);
    g_simple_action_set_enabled(action_named(self, "compare"), trace != NULL);
    g_simple_action_set_enabled(action_named(self, "follow"), trace && trace->running);
    g_simple_action_set_state(action_named(self, "follow"),
                              g_variant_new_boolean(tha_session_is_following(self->session)));
    if (!trace)
        gtk_widget_set_visible(self->welcome, tha_session_progress(self->session) < 0);
}

static void show_range(ThaWindow *self)
{
    ThaRange range = tha_session_range(self->session);
    g_autofree char *text = range.to ? tha_range_describe(range) : NULL;
    tha_chip_set_text(self->range_chip, text);
}

static void show_trace(ThaWindow *self)
{
    const ThaTrace *trace = tha_session_trace(self->session);
    g_autofree char *name = tha_text_safe(trace->name);
    g_autofree char *origin = tha_session_describe_origin(self->session, trace);
    g_autofree char *title = g_strconcat(name, " – " APPLICATION_NAME, NULL);
    gtk_window_set_title(GTK_WINDOW(self), title);
    g_object_set(self->title, "title", name, "subtitle", origin, NULL);
    show_range(self);

    ThaWorkspace *workspace = tha_workspace_new(self->session);
    tha_view_actions_install(G_ACTION_MAP(self), workspace);
    tha_sheets_close(GTK_WINDOW(self));
    gtk_window_set_focus(GTK_WINDOW(self), NULL);
    adw_toast_overlay_set_child(self->toasts, GTK_WIDGET(workspace));
    self->welcome = NULL;
    tha_widget_focus_content(tha_workspace_hierarchy(workspace));
}

static void show_error(ThaWindow *self, ThaMessageKind kind, const char *text)
{
    if (kind != THA_MESSAGE_ERROR)
        return;
    GtkWidget *label = tha_paragraph_new(text, NULL);
    adw_toast_overlay_add_toast(self->toasts, g_object_new(ADW_TYPE_TOAST, "custom-title", label, NULL));
}

/* ---- Actions ---- */

static void load_path(gpointer window, const char *path)
{
    tha_session_load(THA_WINDOW(window)->session, (const char *[]){path, NULL}, NULL);
}

static void load_other(gpointer window, const char *path)
{
    tha_session_load_other(THA_WINDOW(window)->session, path);
}

static void load(ThaWindow *self)
{
    tha_choose_directory(self, "Load a Trace", load_path);
}

static void compare(ThaWindow *self)
{
    tha_choose_directory(self, "Compare with a Newer Run", load_other);
}

static void clear_range(ThaWindow *self)
{
    tha_session_set_range(self->session, (ThaRange){0});
}

static gboolean key_pressed(ThaWindow *self, guint key)
{
    if (key != GDK_KEY_Escape)
        return FALSE;
    if (tha_session_progress(self->session) >= 0)
        tha_session_cancel_load(self->session);
    else
        clear_range(self);
    return TRUE;
}

static gboolean dropped(ThaWindow *self, const GValue *value)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (const GSList *files = g_value_get_boxed(value); files; files = files->next)
        if (g_file_peek_path(files->data))
            g_ptr_array_add(paths, (gpointer)g_file_peek_path(files->data));
    if (paths->len)
        tha_session_load(self->session, (const char *const *)paths->pdata, NULL);
    return paths->len > 0;
}

static void change_following(G_GNUC_UNUSED GSimpleAction *action, GVariant *state, gpointer window)
{
    tha_session_set_following(THA_WINDOW(window)->session, g_variant_get_boolean(state));
}

static void change_names(GSimpleAction *action, GVariant *state, gpointer window)
{
    static const char *const styles[] = {
        [THA_NAME_SHORT] = "short", [THA_NAME_FULL] = "templates", [THA_NAME_SIGNATURE] = "signatures", NULL};
    g_simple_action_set_state(action, state);
    tha_session_set_names(THA_WINDOW(window)->session,
                          tha_parse_choice(g_variant_get_string(state, NULL), "style", styles, NULL));
}

static void add_actions(ThaWindow *self)
{
    static const GActionEntry stateful[] = {
        {.name = "follow", .state = "false", .change_state = change_following},
        {.name = "names", .parameter_type = "s", .state = "'short'", .change_state = change_names},
    };
    GActionMap *map = G_ACTION_MAP(self);
    g_action_map_add_action_entries(map, stateful, G_N_ELEMENTS(stateful), self);
    tha_add_action(map, "load", NULL, G_CALLBACK(load), self);
    tha_add_action(map, "compare", NULL, G_CALLBACK(compare), self);
    tha_add_action(map, "shortcuts", NULL, G_CALLBACK(tha_shortcuts_show), self);
    tha_add_action(map, "reload", NULL, G_CALLBACK(tha_session_reload), self->session);
    tha_add_action(map, "cancel", NULL, G_CALLBACK(tha_session_cancel_load), self->session);
    tha_add_action(map, "swap", NULL, G_CALLBACK(tha_session_swap_runs), self->session);
    g_autoptr(GPropertyAction) theme =
        g_property_action_new("theme", adw_style_manager_get_default(), "color-scheme");
    g_action_map_add_action(map, G_ACTION(theme));
}

/* ---- The type ---- */

static void dispose(GObject *object)
{
    G_OBJECT_CLASS(tha_window_parent_class)->dispose(object);
    g_clear_object(&THA_WINDOW(object)->session);
}

static void tha_window_class_init(ThaWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    gtk_widget_class_set_template_from_resource(widget_class, "/org/tha/Viewer/window.ui");
    gtk_widget_class_bind_template_child(widget_class, ThaWindow, header);
    gtk_widget_class_bind_template_child(widget_class, ThaWindow, title);
    gtk_widget_class_bind_template_child(widget_class, ThaWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, ThaWindow, layout);
    gtk_widget_class_bind_template_child(widget_class, ThaWindow, follow_button);
    gtk_widget_class_bind_template_child(widget_class, ThaWindow, trace_tools);
    gtk_widget_class_bind_template_child(widget_class, ThaWindow, hierarchy_button);
    gtk_widget_class_bind_template_child(widget_class, ThaWindow, view_button);
    gtk_widget_class_bind_template_child(widget_class, ThaWindow, menu_button);
}

static void tha_window_init(ThaWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    tha_menu_button_finish(self->view_button, "Graphs, tables and filters for the selected glyph");
    tha_menu_button_finish(self->menu_button, "Function names, theme and shortcuts");
    self->welcome = adw_toast_overlay_get_child(self->toasts);
    self->range_chip = tha_chip_new("Every view describes this range of time. Click to see the whole run again.");
    adw_header_bar_pack_end(self->header, self->range_chip);
    tha_connect(self->range_chip, "clicked", clear_range, self);
    tha_connect(tha_widget_add_controller(self, gtk_drop_target_new(GDK_TYPE_FILE_LIST, GDK_ACTION_COPY)), "drop",
                dropped, self);
    tha_connect(tha_widget_add_controller(self, gtk_event_controller_key_new()), "key-pressed", key_pressed, self);
}

GtkWidget *tha_window_new(GtkApplication *application, ThaSession *session)
{
    ThaWindow *self = g_object_new(THA_TYPE_WINDOW, "application", application, "title", APPLICATION_NAME, NULL);
    self->session = g_object_ref(session);
    adw_window_title_set_title(self->title, APPLICATION_NAME);
    gtk_box_append(self->layout, tha_footer_new(session, GTK_WIDGET(self)));
    add_actions(self);
    tha_connect(session, "status", show_status, self);
    tha_connect(session, "loaded", show_trace, self);
    tha_connect(session, "changed", show_range, self);
    tha_connect(session, "message", show_error, self);
    show_status(self);
    return GTK_WIDGET(self);
}
