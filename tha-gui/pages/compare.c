#include "canvas/chart-pane.h"
#include "chart/flame.h"
#include "pages/controls.h"
#include "pages/pages.h"
#include "report/profile/diff.h"
#include "table/table-pane.h"

enum {
    SCALE_NONE,
    SCALE_TIME,
    SCALE_TOTAL,
    SCALE_THROUGHPUT
};

typedef struct {
    GtkWidget *table, *flame, *by, *metric, *lock_metric, *scale, *work;
} Compare;

static gpointer compute_table(const ThaWork *work, GError **error)
{
    g_autoptr(ThaDiff) diff = tha_diff_new(work->trace, work->other, &work->request, error);
    if (!diff)
        return NULL;
    tha_table_add_note(diff->table, "%s", diff->headline);
    return tha_table_ref(diff->table);
}

static gpointer compute_flame(const ThaWork *work, GError **error)
{
    g_autoptr(ThaDiff) diff = tha_diff_new(work->trace, work->other, &work->request, error);
    if (!diff)
        return NULL;
    return tha_flame_new_differential(diff->profiles[THA_RUN_BASE], diff->profiles[THA_RUN_NEW], diff->metric,
                                      diff->scale, work->request.query->names);
}

static ThaScope scope_of_part(const ThaComparedPart *part, const ThaTrace *trace)
{
    return part->name ? (ThaScope){.trace = trace, .thread = part->thread, .function = part->function}
                      : (ThaScope){0};
}

static void link_to_both(const ThaTable *table, guint row, ThaLink *link)
{
    const ThaComparedPart *parts = tha_diff_get_pair(table, row)->parts;
    const ThaComparedPart *either = &parts[parts[THA_RUN_BASE].name ? THA_RUN_BASE : THA_RUN_NEW];
    link->kind = THA_LINK_BOTH_RUNS;
    link->name = either->name;
    link->report = tha_table_find_column(table, "lock", NULL) >= 0 ? "blame" : NULL;
    link->scope = scope_of_part(&parts[THA_RUN_BASE], link->scope.trace);
    link->other = scope_of_part(&parts[THA_RUN_NEW], link->other.trace);
}

static char *chosen_scale(const Compare *self)
{
    switch (gtk_drop_down_get_selected(GTK_DROP_DOWN(self->scale))) {
    case SCALE_TIME:
        return g_strdup("time");
    case SCALE_TOTAL:
        return g_strdup("total");
    case SCALE_THROUGHPUT:
        return g_strconcat("throughput=", gtk_editable_get_text(GTK_EDITABLE(self->work)), NULL);
    default:
        return NULL;
    }
}

static void configure(GtkWidget *pane, const char *by, const char *metric, const char *scale)
{
    tha_pane_set_option(pane, "by", by);
    tha_pane_set_option(pane, "normalize", scale);
    tha_query_set_metrics(tha_pane_query(pane), (const char *[]){metric, NULL});
    tha_pane_refresh(pane);
}

static const char *const lock_metrics[] = {"wait", "hold", "acquisitions", "contended", NULL};

static void choice_changed(GtkWidget *page)
{
    const Compare *self = g_object_get_data(G_OBJECT(page), "compare");
    ThaCompareBy by = gtk_drop_down_get_selected(GTK_DROP_DOWN(self->by));
    gboolean locks = by == THA_COMPARE_LOCKS;
    const char *metric = locks ? lock_metrics[gtk_drop_down_get_selected(GTK_DROP_DOWN(self->lock_metric))]
                               : tha_metric_drop_down_get(self->metric)->key;
    g_autofree char *scale = chosen_scale(self);
    gtk_widget_set_visible(self->metric, !locks);
    gtk_widget_set_visible(self->lock_metric, locks);
    gtk_widget_set_visible(self->flame, !locks);
    gtk_widget_set_visible(self->work, gtk_drop_down_get_selected(GTK_DROP_DOWN(self->scale)) == SCALE_THROUGHPUT);
    configure(self->table, tha_diff_by_names[by], metric, scale);
    configure(self->flame, tha_diff_by_names[THA_COMPARE_FUNCTIONS], metric, scale);
}

static GtkWidget *runs_label_new(ThaSession *session)
{
    g_autofree char *base = tha_session_describe_origin(session, tha_session_trace(session));
    g_autofree char *other = tha_session_describe_origin(session, tha_session_other(session));
    g_autofree char *base_name = g_path_get_basename(base);
    g_autofree char *other_name = g_path_get_basename(other);
    g_autofree char *text = g_strdup_printf("Base %s, new %s", base_name, other_name);
    g_autofree char *help = g_strdup_printf("Base: %s\nNew: %s", base, other);
    GtkWidget *label = tha_label_new(text, "dim-label");
    g_object_set(label, "tooltip-text", help, "hexpand", TRUE, "xalign", 1.0, NULL);
    return label;
}

static GtkWidget *controls_new(Compare *self, ThaSession *session, GtkWidget *page)
{
    self->by =
        tha_drop_down_new("Compare by", (const char *[]){"By function", "By thread", "By module", "By lock", NULL});
    self->metric = tha_metric_drop_down_new("cpu");
    self->lock_metric =
        tha_drop_down_new("Lock metric", (const char *[]){"Wait", "Hold", "Acquisitions", "Contended", NULL});
    self->scale =
        tha_drop_down_new("Scale the new run", (const char *[]){"Not scaled", "Scaled by elapsed time",
                                                                "Scaled by total", "Scaled by work done", NULL});
    self->work = g_object_new(GTK_TYPE_ENTRY, "text", "1:1", "max-width-chars", 12, "tooltip-text",
                              "The work that each run did, as BASE:NEW", NULL);
    tha_widget_set_name(self->work, "Work done");
    GtkWidget *drop_downs[] = {self->by, self->metric, self->lock_metric, self->scale};
    for (guint i = 0; i < G_N_ELEMENTS(drop_downs); i++)
        tha_connect(drop_downs[i], "notify::selected", choice_changed, page);
    tha_connect(self->work, "changed", choice_changed, page);
    return tha_box_new(GTK_ORIENTATION_HORIZONTAL, 8, "pane-bar", tha_label_new("Compare", "heading"), self->by,
                       self->metric, self->lock_metric, self->scale, self->work, runs_label_new(session),
                       tha_icon_button_new("object-flip-horizontal-symbolic", "Swap the runs", "win.swap"), NULL);
}

GtkWidget *tha_compare_page_new(ThaSession *session, ThaScope scope)
{
    static const ThaChartStyle flame_style = {
        .title = "Differential Flame Graph",
        .help = "Orange frames grew in the new run, and blue ones shrank. Click a frame to zoom into it.",
        .compute = compute_flame,
        .of_other_run = TRUE,
    };
    GtkWidget *page = tha_box_new(GTK_ORIENTATION_VERTICAL, 0, "view", NULL);
    Compare *self = g_new0(Compare, 1);
    g_object_set_data_full(G_OBJECT(page), "compare", self, g_free);
    self->table = tha_table_pane_new(session, scope, "Changes", compute_table, NULL);
    static const ThaTableStyle style = {.link = link_to_both,
                                        .help = "Double click a row to see its detail in both runs.",
                                        .compares = TRUE,
                                        .notes_first = TRUE};
    tha_table_pane_set_style(self->table, &style);
    self->flame = tha_chart_pane_new(session, scope, &flame_style);
    gtk_box_append(GTK_BOX(page), controls_new(self, session, page));
    gtk_box_append(GTK_BOX(page), tha_split_new(GTK_ORIENTATION_HORIZONTAL, self->table, self->flame, 0.58));
    choice_changed(page);
    return page;
}
