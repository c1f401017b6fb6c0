#include "canvas/chart-pane.h"
#include "chart/graph.h"
#include "pages/controls.h"
#include "pages/pages.h"

#define LOWEST_GRAPH 215

static gpointer compute(const ThaWork *work, GError **error)
{
    const ThaQuery *query = work->request.query;
    g_autoptr(GPtrArray) metrics = tha_metric_select(query, "cpu", error);
    return metrics ? tha_graph_new(work->trace, query, metrics, work->request.cancellable, error) : NULL;
}

static GtkWidget *graphs_of(GtkWidget *page)
{
    return g_object_get_data(G_OBJECT(page), "graphs");
}

/* The first child is the invitation, which shows while it is alone. */
static void show_invitation(GtkWidget *graphs)
{
    GtkWidget *invitation = gtk_widget_get_first_child(graphs);
    gtk_widget_set_visible(invitation, !gtk_widget_get_next_sibling(invitation));
}

static void close_graph(GtkWidget *graph)
{
    GtkWidget *graphs = gtk_widget_get_parent(graph);
    gtk_box_remove(GTK_BOX(graphs), graph);
    show_invitation(graphs);
}

GtkWidget *tha_graphs_page_new(void)
{
    GtkWidget *invitation = tha_placeholder_new();
    gtk_label_set_text(GTK_LABEL(invitation), "Select a glyph and choose View ▸ Graph to plot its metrics.");
    gtk_widget_set_vexpand(invitation, TRUE);
    GtkWidget *graphs = tha_box_new(GTK_ORIENTATION_VERTICAL, 0, "graphs", invitation, NULL);
    GtkWidget *page = tha_scrolled_new(graphs, GTK_POLICY_NEVER);
    gtk_widget_add_css_class(page, "view");
    g_object_set_data(G_OBJECT(page), "graphs", graphs);
    return page;
}

void tha_graphs_page_add(GtkWidget *page, ThaSession *session, ThaScope scope, const char *const *metrics)
{
    static const ThaChartStyle style = {
        .title = "Graph",
        .help = "Drag to select a range for every view. Ctrl+scroll zooms.",
        .compute = compute,
    };
    GtkWidget *graph = tha_chart_pane_new(session, scope, &style);
    tha_query_set_metrics(tha_pane_query(graph), metrics);
    tha_pane_set_compact(graph);
    gtk_widget_set_size_request(graph, -1, LOWEST_GRAPH);
    GtkWidget *close = tha_icon_button_new("window-close-symbolic", "Close the graph", NULL);
    tha_connect(close, "clicked", close_graph, graph);
    tha_pane_add_tool(graph, close);

    GtkWidget *graphs = graphs_of(page);
    gtk_box_insert_child_after(GTK_BOX(graphs), graph, gtk_widget_get_first_child(graphs));
    show_invitation(graphs);
    gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(page)), 0);
}
