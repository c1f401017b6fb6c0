#include "report/metric.h"
#include "window/sheet.h"

typedef enum {
    GROUP_TIME,
    GROUP_OTHER_WAITS,
    GROUP_SYNC_WAITS,
    GROUP_COUNTS,
    GROUPS,
} Group;

static const char *const group_titles[] = {"Time", "Other waits", "Synchronisation waits", "Counts and I/O"};

typedef struct {
    gpointer parent;
    ThaPick pick;
    ThaLevel level;
    ThaMetricsFunc picked;
    GtkWidget *sheet;
    GtkWidget *grids[GROUPS];
    int rows[GROUPS];
    GPtrArray *checks;
} Picker;

static void picker_free(gpointer data)
{
    Picker *self = data;
    g_ptr_array_unref(self->checks);
    g_free(self);
}

static Group group_of(const ThaMetric *metric)
{
    ThaCost first = g_bit_nth_lsf(metric->costs, -1);
    ThaCost last = g_bit_nth_msf(metric->costs, -1);
    if (metric->base->unit != THA_UNIT_TIME)
        return GROUP_COUNTS;
    if (first < THA_COST_FIRST_SYNC)
        return GROUP_TIME;
    return last <= THA_COST_LAST_SYNC ? GROUP_SYNC_WAITS : GROUP_OTHER_WAITS;
}

static const ThaMetric *metric_of(gpointer check)
{
    return g_object_get_data(check, "metric");
}

static GPtrArray *picked_keys(const Picker *self)
{
    GPtrArray *keys = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (guint i = 0; i < self->checks->len; i++)
        if (gtk_check_button_get_active(self->checks->pdata[i]))
            g_ptr_array_add(keys, (gpointer)metric_of(self->checks->pdata[i])->key);
    return keys;
}

static gboolean apply(GtkWidget *sheet)
{
    const Picker *self = g_object_get_data(G_OBJECT(sheet), "picker");
    g_autoptr(GPtrArray) keys = picked_keys(self);
    self->picked(self->parent, (const char *const *)keys->pdata);
    return TRUE;
}

static void check_toggled(const Picker *self)
{
    g_autoptr(GPtrArray) keys = picked_keys(self);
    tha_sheet_set_ready(self->sheet, keys->len > 0);
}

/* A sum, such as sync_wait, would only repeat its parts. */
static gboolean belongs_to_all(const ThaMetric *metric, Group group)
{
    return group_of(metric) == group && metric == metric->base && !(metric->costs & (metric->costs - 1));
}

static void all_clicked(const Picker *self, GObject *button)
{
    Group group = GPOINTER_TO_INT(g_object_get_data(button, "group"));
    gboolean all = TRUE;
    for (guint i = 0; i < self->checks->len; i++)
        if (belongs_to_all(metric_of(self->checks->pdata[i]), group))
            all = all && gtk_check_button_get_active(self->checks->pdata[i]);
    for (guint i = 0; i < self->checks->len; i++)
        if (belongs_to_all(metric_of(self->checks->pdata[i]), group))
            gtk_check_button_set_active(self->checks->pdata[i], !all);
}

static GtkWidget *group_new(Picker *self, Group group)
{
    GtkWidget *heading = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 6, "group-heading",
                                     tha_label_new(group_titles[group], "heading"), NULL);
    if (self->pick != THA_PICK_ONE) {
        GtkWidget *all = g_object_new(GTK_TYPE_BUTTON, "label", "All", "has-frame", FALSE, NULL);
        g_autofree char *name = g_strconcat("All of: ", group_titles[group], NULL);
        tha_widget_set_name(all, name);
        g_object_set_data(G_OBJECT(all), "group", GINT_TO_POINTER(group));
        g_signal_connect_swapped(all, "clicked", G_CALLBACK(all_clicked), self);
        gtk_box_append(GTK_BOX(heading), all);
    }
    self->grids[group] = g_object_new(GTK_TYPE_GRID, "column-spacing", 6, NULL);
    return tha_box_new(GTK_ORIENTATION_VERTICAL, 2, NULL, heading, self->grids[group], NULL);
}

/* Each plain metric starts a row; its other forms follow, named by what they add. */
static void add_checks(Picker *self)
{
    int column = 0;
    for (guint i = 0; i < tha_metric_count(); i++) {
        const ThaMetric *metric = tha_metric_at(i);
        if (self->pick == THA_PICK_FOR_GRAPH && metric->flags & (THA_METRIC_RATE | THA_METRIC_SHARE))
            continue;
        Group group = group_of(metric);
        gboolean plain = metric == metric->base;
        column = plain ? 0 : column + 1;
        self->rows[group] += plain;
        GtkWidget *check = g_object_new(
            GTK_TYPE_CHECK_BUTTON, "label", metric->title + (plain ? 0 : strlen(metric->base->title) + 1),
            "tooltip-text", metric->help, "sensitive", tha_metric_applies(metric, self->level), NULL);
        if (self->pick == THA_PICK_ONE && self->checks->len > 0)
            gtk_check_button_set_group(GTK_CHECK_BUTTON(check), self->checks->pdata[0]);
        tha_widget_set_name(check, metric->title);
        g_object_set_data(G_OBJECT(check), "metric", (gpointer)metric);
        g_signal_connect_swapped(check, "toggled", G_CALLBACK(check_toggled), self);
        gtk_grid_attach(GTK_GRID(self->grids[group]), check, column, self->rows[group], 1, 1);
        g_ptr_array_add(self->checks, check);
    }
}

/* A check box would take Enter for itself. */
static void apply_on_enter(GtkWidget *content)
{
    GtkEventController *keys = tha_widget_add_controller(content, gtk_shortcut_controller_new());
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Return, 0), gtk_named_action_new("default.activate")));
}

void tha_ask_metrics(gpointer parent, const char *title, const char *subtitle, ThaPick pick, ThaLevel level,
                     ThaMetricsFunc picked)
{
    Picker *self = g_new(Picker, 1);
    *self = (Picker){.parent = parent, .pick = pick, .level = level, .picked = picked, .checks = g_ptr_array_new()};
    GtkWidget *times = tha_box_new(GTK_ORIENTATION_VERTICAL, 16, NULL, group_new(self, GROUP_TIME),
                                   group_new(self, GROUP_OTHER_WAITS), NULL);
    GtkWidget *columns = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 28, NULL, times, group_new(self, GROUP_SYNC_WAITS),
                                     group_new(self, GROUP_COUNTS), NULL);
    add_checks(self);
    GtkWidget *content =
        tha_box_new(GTK_ORIENTATION_VERTICAL, 12, NULL, columns,
                    tha_label_new("“incl” adds a function's callees to its own share.", "dim-label"), NULL);
    apply_on_enter(content);
    self->sheet = tha_sheet_new(parent, title, subtitle, content, apply);
    g_object_set_data_full(G_OBJECT(self->sheet), "picker", self, picker_free);
    tha_sheet_set_ready(self->sheet, FALSE);
    gtk_widget_grab_focus(gtk_widget_get_first_child(self->grids[GROUP_TIME]));
    gtk_window_present(GTK_WINDOW(self->sheet));
}
