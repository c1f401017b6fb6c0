#include "pages/controls.h"

static void level_toggled(GtkWidget *pane, GtkToggleButton *toggle)
{
    if (!gtk_toggle_button_get_active(toggle))
        return;
    tha_pane_query(pane)->level = GPOINTER_TO_INT(g_object_get_data(G_OBJECT(toggle), "level"));
    tha_pane_refresh(pane);
}

void tha_add_level_control(GtkWidget *pane)
{
    static const struct {
        ThaLevel level;
        const char *label, *help;
    } levels[] = {
        {THA_LEVEL_PROGRAM, "Program", "One row for the whole program"},
        {THA_LEVEL_PROCESS, "Processes", "A row for each process"},
        {THA_LEVEL_THREAD, "Threads", "A row for each thread"},
        {THA_LEVEL_FUNCTION, "Functions", "A row for each function"},
    };
    GtkWidget *box = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 2, NULL, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(levels); i++) {
        if (levels[i].level == THA_LEVEL_PROCESS && tha_pane_scope(pane).trace->n_processes == 1)
            continue;
        GtkWidget *toggle = tha_toggle_new(levels[i].label, levels[i].help);
        g_object_set(toggle, "group", gtk_widget_get_first_child(box), "active",
                     levels[i].level == tha_pane_query(pane)->level, NULL);
        g_object_set_data(G_OBJECT(toggle), "level", GINT_TO_POINTER(levels[i].level));
        tha_connect(toggle, "toggled", level_toggled, pane);
        gtk_box_append(GTK_BOX(box), toggle);
    }
    tha_pane_add_control(pane, box);
}

static void merge_toggled(GtkWidget *pane, GtkCheckButton *check)
{
    tha_pane_query(pane)->merge_threads = gtk_check_button_get_active(check);
    tha_pane_refresh(pane);
}

void tha_add_merge_control(GtkWidget *pane)
{
    GtkWidget *check =
        g_object_new(GTK_TYPE_CHECK_BUTTON, "label", "Merge threads", "tooltip-text",
                     "Sum each function over all threads", "active", tha_pane_query(pane)->merge_threads, NULL);
    tha_connect(check, "toggled", merge_toggled, pane);
    tha_pane_add_control(pane, check);
}

static void option_chosen(GtkWidget *pane, G_GNUC_UNUSED GParamSpec *spec, GObject *drop_down)
{
    char **values = g_object_get_data(drop_down, "values");
    guint chosen = gtk_drop_down_get_selected(GTK_DROP_DOWN(drop_down));
    tha_pane_set_option(pane, g_object_get_data(drop_down, "option"), chosen > 0 ? values[chosen - 1] : NULL);
    tha_pane_refresh(pane);
}

void tha_add_option_control(GtkWidget *pane, const char *name, const char *option, const char *const *labels,
                            const char *const *values)
{
    GtkWidget *drop_down = tha_drop_down_new(name, labels);
    g_object_set_data_full(G_OBJECT(drop_down), "option", g_strdup(option), g_free);
    g_object_set_data_full(G_OBJECT(drop_down), "values", g_strdupv((GStrv)values), (GDestroyNotify)g_strfreev);
    tha_connect(drop_down, "notify::selected", option_chosen, pane);
    tha_pane_add_control(pane, drop_down);
}

static void metric_chosen(GtkWidget *pane, G_GNUC_UNUSED GParamSpec *spec, GtkWidget *drop_down)
{
    tha_query_set_metrics(tha_pane_query(pane), (const char *[]){tha_metric_drop_down_get(drop_down)->key, NULL});
    tha_pane_refresh(pane);
}

void tha_add_metric_control(GtkWidget *pane, const char *key)
{
    GtkWidget *drop_down = tha_metric_drop_down_new(key);
    tha_connect(drop_down, "notify::selected", metric_chosen, pane);
    tha_pane_add_control(pane, drop_down);
    metric_chosen(pane, NULL, drop_down);
}

GtkWidget *tha_metric_drop_down_new(const char *key)
{
    GPtrArray *metrics = g_ptr_array_new();
    g_autoptr(GPtrArray) titles = g_ptr_array_new_null_terminated(0, NULL, TRUE);
    for (guint i = 0; i < tha_metric_count(); i++) {
        const ThaMetric *metric = tha_metric_at(i);
        if (metric == metric->base) {
            g_ptr_array_add(metrics, (gpointer)metric);
            g_ptr_array_add(titles, (gpointer)metric->title);
        }
    }
    GtkWidget *drop_down = tha_drop_down_new("Metric", (const char *const *)titles->pdata);
    g_object_set_data_full(G_OBJECT(drop_down), "metrics", metrics, (GDestroyNotify)g_ptr_array_unref);
    guint first = 0;
    g_ptr_array_find(metrics, tha_metric_find(key, NULL), &first);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(drop_down), first);
    return drop_down;
}

const ThaMetric *tha_metric_drop_down_get(gpointer drop_down)
{
    const GPtrArray *metrics = g_object_get_data(drop_down, "metrics");
    return metrics->pdata[gtk_drop_down_get_selected(drop_down)];
}

void tha_query_set_metrics(ThaQuery *query, const char *const *keys)
{
    g_strfreev(query->metrics);
    query->metrics = g_strdupv((GStrv)keys);
}
