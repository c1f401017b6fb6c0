#include "core/pane.h"

#include "core/job.h"
#include "report/table/text.h"

/* Work that is done sooner shows no spinner. */
#define SPINNER_DELAY_MS 200

typedef struct {
    ThaSession *session;
    ThaScope scope;
    ThaQuery query;
    GHashTable *options; /* never changed, as workers share it */
    ThaComputeFunc compute;
    gconstpointer recipe;
    gboolean on_other_run;
    gboolean ignores_range;
    gboolean stale;
    gboolean preparing;
    ThaJob job;
    guint spinner_timer;

    GtkWidget *bar, *title, *subtitle, *controls, *spinner, *tools, *search, *stack, *problem;
} ThaPanePrivate;

typedef struct {
    ThaWork work;
    ThaComputeFunc compute;
} Order;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE(ThaPane, tha_pane, GTK_TYPE_BOX)

static ThaPanePrivate *private_of(gpointer self)
{
    return tha_pane_get_instance_private(self);
}

static void order_free(gpointer data)
{
    Order *order = data;
    tha_scope_clear(&order->work.scope);
    g_clear_pointer(&order->work.other, tha_trace_unref);
    tha_query_free((ThaQuery *)order->work.request.query);
    g_hash_table_unref(order->work.request.options);
    g_free(order);
}

static Order *order_new(const ThaPanePrivate *private)
{
    ThaQuery *query = tha_query_copy(&private->query);
    tha_scope_restrict(private->scope, query);
    query->names = tha_session_names(private->session);
    if (!private->on_other_run && !private->ignores_range)
        query->range = tha_session_range(private->session);

    const ThaTrace *other = tha_session_other(private->session);
    Order *order = g_new0(Order, 1);
    order->compute = private->compute;
    order->work = (ThaWork){
        .trace = (ThaTrace *)private->scope.trace,
        .other = other ? tha_trace_ref(other) : NULL,
        .request = {.query = query, .options = g_hash_table_ref(private->options)},
        .recipe = private->recipe,
    };
    tha_scope_set(&order->work.scope, private->scope);
    return order;
}

static gpointer run_order(gpointer data, GCancellable *cancellable, GError **error)
{
    Order *order = data;
    order->work.request.cancellable = cancellable;
    return order->compute(&order->work, error);
}

/* What is on screen meanwhile is out of date, so it fades. */
static void show_spinner(ThaPanePrivate *private, gboolean spinning)
{
    g_clear_handle_id(&private->spinner_timer, g_source_remove);
    gtk_spinner_set_spinning(GTK_SPINNER(private->spinner), spinning);
    gtk_widget_set_opacity(private->stack, spinning ? 0.5 : 1);
}

static gboolean start_spinner(gpointer self)
{
    show_spinner(private_of(self), TRUE);
    return G_SOURCE_REMOVE;
}

static void update_busy(gpointer self)
{
    ThaPanePrivate *private = private_of(self);
    gboolean busy = tha_job_is_running(&private->job) || private->preparing;
    gtk_accessible_update_state(self, GTK_ACCESSIBLE_STATE_BUSY, busy, -1);
    if (!busy || !gtk_widget_get_mapped(self))
        show_spinner(private, FALSE);
    else if (!private->spinner_timer)
    private->spinner_timer = g_timeout_add(SPINNER_DELAY_MS, start_spinner, self);
}

void tha_pane_set_preparing(gpointer self, gboolean preparing)
{
    private_of(self)->preparing = preparing;
    update_busy(self);
}

static void show_problem(ThaPanePrivate *private, const char *message)
{
    g_autofree char *text = tha_text_safe(message);
    gtk_label_set_text(GTK_LABEL(adw_bin_get_child(ADW_BIN(private->problem))), text);
    /* Keys reach nothing while the focus is on a widget that is not shown. */
    gboolean had_focus = gtk_widget_get_focus_child(private->stack) != NULL;
    gtk_stack_set_visible_child(GTK_STACK(private->stack), private->problem);
    if (had_focus)
        gtk_widget_grab_focus(private->problem);
}

static void finish_order(gpointer self, gpointer input, gpointer result, const GError *error)
{
    ThaPanePrivate *private = private_of(self);
    const Order *order = input;
    if (result) {
        gtk_stack_set_visible_child_name(GTK_STACK(private->stack), "content");
        THA_PANE_GET_CLASS(self)->show(self, &order->work, result);
    } else {
        show_problem(private, error->message);
    }
    update_busy(self);
}

void tha_pane_refresh(gpointer self)
{
    ThaPanePrivate *private = private_of(self);
    tha_job_cancel(&private->job);
    private->stale = !gtk_widget_get_mapped(self);
    if (private->stale || !private->compute)
        return;
    ThaJobKind kind = {run_order, finish_order, order_free, THA_PANE_GET_CLASS(self)->free_result};
    if (private->on_other_run || tha_scope_move(&private->scope, tha_session_trace(private->session)))
        tha_job_start(&private->job, &kind, order_new(private), self);
    else
        show_problem(private, "This is no longer in the trace.");
    update_busy(self);
}

void tha_pane_feed(gpointer self, const ThaWork *work, gpointer result)
{
    tha_scope_set(&private_of(self)->scope, work->scope);
    THA_PANE_GET_CLASS(self)->show(self, work, result);
}

static void session_changed(ThaPane *self)
{
    ThaPanePrivate *private = private_of(self);
    gboolean same_names = private->query.names == tha_session_names(private->session);
    gboolean same_trace = private->scope.trace == tha_session_trace(private->session);
    private->query.names = tha_session_names(private->session);
    if (!same_names || !(private->on_other_run || (private->ignores_range && same_trace)))
        tha_pane_refresh(self);
}

void tha_pane_setup(gpointer self, ThaSession *session, ThaScope scope, const char *title, ThaComputeFunc compute,
                    gconstpointer recipe)
{
    ThaPanePrivate *private = private_of(self);
    private->session = g_object_ref(session);
    private->on_other_run = scope.trace == tha_session_other(session);
    private->query.names = tha_session_names(session);
    private->compute = compute;
    private->recipe = recipe;
    tha_scope_set(&private->scope, scope);
    tha_connect(session, "changed", session_changed, self);

    gtk_label_set_text(GTK_LABEL(private->title), title);
    tha_widget_set_name(self, title);
    g_autofree char *subtitle = tha_scope_describe(scope);
    gtk_label_set_text(GTK_LABEL(private->subtitle), subtitle);
    gtk_widget_set_visible(private->subtitle, tha_scope_level(scope) != THA_LEVEL_PROGRAM);
}

void tha_pane_set_content(gpointer self, GtkWidget *content)
{
    GtkStack *stack = GTK_STACK(private_of(self)->stack);
    gtk_stack_add_named(stack, content, "content");
    gtk_stack_set_visible_child(stack, content);
}

void tha_pane_add_control(gpointer self, GtkWidget *control)
{
    gtk_box_append(GTK_BOX(private_of(self)->controls), control);
}

void tha_pane_add_tool(gpointer self, GtkWidget *tool)
{
    gtk_box_append(GTK_BOX(private_of(self)->tools), tool);
}

void tha_pane_search(gpointer self, const char *text)
{
    g_autofree char *safe = tha_text_safe(text ? text : "");
    gtk_editable_set_text(GTK_EDITABLE(private_of(self)->search), safe);
}

static void stop_search(ThaPane *self)
{
    tha_pane_search(self, NULL);
    tha_widget_focus_content(GTK_WIDGET(self));
}

GtkWidget *tha_pane_add_search(gpointer self, const char *name)
{
    ThaPanePrivate *private = private_of(self);
    private->search = tha_search_entry_new(name);
    tha_connect(private->search, "stop-search", stop_search, self);
    tha_pane_add_tool(self, private->search);
    return private->search;
}

GtkWidget *tha_pane_search_entry(gpointer self)
{
    return private_of(self)->search;
}

void tha_pane_set_compact(gpointer self)
{
    ThaPanePrivate *private = private_of(self);
    gtk_widget_set_visible(private->subtitle, FALSE);
    gtk_widget_add_css_class(self, "compact");
}

void tha_pane_ignore_range(gpointer self)
{
    private_of(self)->ignores_range = TRUE;
}

ThaSession *tha_pane_session(gpointer self)
{
    return private_of(self)->session;
}

ThaScope tha_pane_scope(gpointer self)
{
    return private_of(self)->scope;
}

const char *tha_pane_title(gpointer self)
{
    return gtk_label_get_text(GTK_LABEL(private_of(self)->title));
}

gboolean tha_pane_is_on_other_run(gpointer self)
{
    return private_of(self)->on_other_run;
}

ThaQuery *tha_pane_query(gpointer self)
{
    return &private_of(self)->query;
}

static GHashTable *options_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void copy_option(gpointer name, gpointer value, gpointer options)
{
    g_hash_table_insert(options, g_strdup(name), g_strdup(value));
}

void tha_pane_set_option(gpointer self, const char *name, const char *value)
{
    ThaPanePrivate *private = private_of(self);
    g_autoptr(GHashTable) old = private->options;
    private->options = options_new();
    g_hash_table_foreach(old, copy_option, private->options);
    if (value)
        g_hash_table_insert(private->options, g_strdup(name), g_strdup(value));
    else
        g_hash_table_remove(private->options, name);
}

static void tha_pane_map(GtkWidget *widget)
{
    GTK_WIDGET_CLASS(tha_pane_parent_class)->map(widget);
    if (private_of(widget)->stale)
        tha_pane_refresh(widget);
}

static void tha_pane_unmap(GtkWidget *widget)
{
    ThaPanePrivate *private = private_of(widget);
    private->stale = tha_job_is_running(&private->job);
    tha_job_cancel(&private->job);
    GTK_WIDGET_CLASS(tha_pane_parent_class)->unmap(widget);
    update_busy(widget);
}

static void tha_pane_finalize(GObject *object)
{
    ThaPanePrivate *private = private_of(object);
    tha_scope_clear(&private->scope);
    tha_query_clear(&private->query);
    g_hash_table_unref(private->options);
    g_object_unref(private->session);
    G_OBJECT_CLASS(tha_pane_parent_class)->finalize(object);
}

static void tha_pane_class_init(ThaPaneClass *class)
{
    G_OBJECT_CLASS(class)->finalize = tha_pane_finalize;
    GTK_WIDGET_CLASS(class)->map = tha_pane_map;
    GTK_WIDGET_CLASS(class)->unmap = tha_pane_unmap;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_GROUP);
}

static void tha_pane_init(ThaPane *self)
{
    ThaPanePrivate *private = private_of(self);
    private->options = options_new();
    private->stale = TRUE;

    private->title = tha_label_new(NULL, "heading");
    private->subtitle = tha_label_new(NULL, "dim-label");
    private->controls = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 6, NULL, NULL);
    private->spinner = g_object_new(GTK_TYPE_SPINNER, "hexpand", TRUE, "halign", GTK_ALIGN_START, NULL);
    private->tools = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 2, NULL, NULL);
    private->bar = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 10, "pane-bar", private->title, private->subtitle,
                               private->controls, private->spinner, private->tools, NULL);
    private->problem = g_object_new(ADW_TYPE_BIN, "child", tha_placeholder_new(), "focusable", TRUE, NULL);
    private->stack = g_object_new(GTK_TYPE_STACK, "vexpand", TRUE, "vhomogeneous", FALSE, NULL);
    gtk_stack_add_child(GTK_STACK(private->stack), private->problem);

    gtk_orientable_set_orientation(GTK_ORIENTABLE(self), GTK_ORIENTATION_VERTICAL);
    gtk_widget_add_css_class(GTK_WIDGET(self), "view");
    gtk_box_append(GTK_BOX(self), private->bar);
    gtk_box_append(GTK_BOX(self), private->stack);
}
