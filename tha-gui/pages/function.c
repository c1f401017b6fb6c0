#include "report/profile/function.h"

#include "canvas/chart-pane.h"
#include "chart/histogram.h"
#include "pages/pages.h"
#include "pages/source.h"
#include "report/table/transpose.h"
#include "table/table-pane.h"

#define SLOWEST_CALLS 100

#define THA_TYPE_FUNCTION_PANE (tha_function_pane_get_type())
G_DECLARE_FINAL_TYPE(ThaFunctionPane, tha_function_pane, THA, FUNCTION_PANE, ThaPane)

struct _ThaFunctionPane {
    ThaPane parent;
    GtkWidget *figures;
    GtkWidget *tables[THA_PARTS]; /* NULL for the parts that are shown otherwise */
};

G_DEFINE_FINAL_TYPE(ThaFunctionPane, tha_function_pane, THA_TYPE_PANE)

static GPtrArray *find_details(const ThaWork *work, guint parts, GError **error)
{
    g_autoptr(GPtrArray) details = tha_function_details_new(work->trace, &work->request, parts, error);
    if (details && details->len == 0) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "%s did not run %s.", work->scope.function->name,
                    work->request.query->range.to ? "in the selected range" : "here");
        return NULL;
    }
    return g_steal_pointer(&details);
}

/* The parts from THA_PART_DURATIONS on read every event, so they wait until their tab is shown. */
static gpointer compute(const ThaWork *work, GError **error)
{
    return find_details(work, THA_PART_BIT(THA_PART_DURATIONS) - 1, error);
}

static gpointer compute_slowest(const ThaWork *work, GError **error)
{
    g_autoptr(GPtrArray) details = find_details(work, THA_PART_BIT(THA_PART_SLOWEST), error);
    return details ? tha_table_ref(((const ThaFunctionDetail *)details->pdata[0])->parts[THA_PART_SLOWEST]) : NULL;
}

static gpointer compute_histogram(const ThaWork *work, GError **error)
{
    return tha_histogram_new(work->trace, work->request.query, work->request.cancellable, error);
}

static void add_figures(GtkWidget *box, const ThaTable *table)
{
    static const char *const keys[] = {"calls", "cpu", "cpu_pct", "cpu_incl", "wall_incl", "sync_wait_incl"};
    for (guint i = 0; tha_table_row_count(table) > 0 && i < G_N_ELEMENTS(keys); i++) {
        int index = tha_table_find_column(table, keys[i], NULL);
        const ThaColumn *column = tha_table_column(table, index);
        ThaValue value = tha_table_get(table, 0, index);
        if (!value.known)
            continue;
        g_autofree char *text = tha_value_format(value, column->unit);
        GtkWidget *title = gtk_label_new(column->title), *number = gtk_label_new(text);
        gtk_widget_add_css_class(title, "dim-label");
        gtk_widget_add_css_class(number, "heading");
        GtkWidget *figure = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 5, NULL, title, number, NULL);
        gtk_widget_set_tooltip_text(figure, column->help);
        gtk_box_append(GTK_BOX(box), figure);
    }
}

static ThaTable *as_list(ThaTable *table)
{
    g_autoptr(GArray) rows = tha_view_rows(table, &(ThaViewSpec){.sort_column = THA_VIEW_UNSORTED});
    return tha_table_transpose(table, rows);
}

static void show(ThaPane *pane, const ThaWork *work, gpointer result)
{
    ThaFunctionPane *self = THA_FUNCTION_PANE(pane);
    g_autoptr(GPtrArray) details = result;
    const ThaFunctionDetail *detail = details->pdata[0];
    tha_box_clear(self->figures);
    add_figures(self->figures, detail->parts[THA_PART_OVERVIEW]);
    for (ThaFunctionPart part = 0; part < THA_PARTS; part++)
        if (self->tables[part])
            tha_pane_feed(self->tables[part], work,
                          part == THA_PART_OVERVIEW ? as_list(detail->parts[part])
                                                    : tha_table_ref(detail->parts[part]));
}

static void tha_function_pane_class_init(ThaFunctionPaneClass *class)
{
    THA_PANE_CLASS(class)->show = show;
    THA_PANE_CLASS(class)->free_result = (GDestroyNotify)g_ptr_array_unref;
}

static void tha_function_pane_init(ThaFunctionPane *self)
{
    self->figures = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 20, "figures", NULL);
}

static GtkWidget *compact(GtkWidget *pane)
{
    tha_pane_set_compact(pane);
    return pane;
}

static GtkWidget *table_new(ThaFunctionPane *self, ThaFunctionPart part, const char *title)
{
    self->tables[part] = tha_table_pane_new(tha_pane_session(self), tha_pane_scope(self), title, NULL, NULL);
    return compact(self->tables[part]);
}

static void link_to_timeline(G_GNUC_UNUSED const ThaTable *table, G_GNUC_UNUSED guint row, ThaLink *link)
{
    link->kind = THA_LINK_TIMELINE;
}

static GtkStack *sections_new(ThaFunctionPane *self, GtkOrientation orientation)
{
    static const ThaChartStyle histogram_style = {
        .title = "Spread of Durations",
        .help = "How many calls took how long.",
        .compute = compute_histogram,
        .never_zooms = TRUE,
    };
    ThaSession *session = tha_pane_session(self);
    ThaScope scope = tha_pane_scope(self);
    GtkWidget *histogram = compact(tha_chart_pane_new(session, scope, &histogram_style));
    GtkWidget *slowest = compact(tha_table_pane_new(session, scope, "Slowest Calls", compute_slowest, NULL));
    tha_pane_query(slowest)->limit = SLOWEST_CALLS;
    static const ThaTableStyle slowest_style = {.link = link_to_timeline,
                                                .help = "Double click a call to see it on the timeline."};
    tha_table_pane_set_style(slowest, &slowest_style);
    GtkWidget *calls = tha_split_new(orientation, table_new(self, THA_PART_CALLERS, "Callers"),
                                     table_new(self, THA_PART_CALLEES, "Callees"), 0.5);

    GtkStack *stack =
        g_object_new(GTK_TYPE_STACK, "vexpand", TRUE, "vhomogeneous", FALSE, "hhomogeneous", FALSE, NULL);
    gtk_stack_add_titled(stack, calls, NULL, "Calls");
    gtk_stack_add_titled(stack, table_new(self, THA_PART_STACKS, "Stacks That Reach It"), NULL, "Stacks");
    if (!scope.thread)
        gtk_stack_add_titled(stack, table_new(self, THA_PART_THREADS, "Threads That Run It"), NULL, "Threads");
    gtk_stack_add_titled(stack, tha_split_new(orientation, histogram, slowest, 0.5), NULL, "Durations");
    gtk_stack_add_titled(stack, table_new(self, THA_PART_OVERVIEW, "Every Metric"), NULL, "Metrics");
    gtk_stack_add_titled(stack, compact(tha_source_pane_new(session, scope)), NULL, "Source");
    return stack;
}

static GtkWidget *page_new(ThaSession *session, ThaScope scope, GtkOrientation orientation)
{
    ThaFunctionPane *self = g_object_new(THA_TYPE_FUNCTION_PANE, NULL);
    g_autofree char *title = tha_scope_describe(scope);
    tha_pane_setup(self, session, scope, title, compute, NULL);
    tha_pane_set_compact(self);

    GtkStack *sections = sections_new(self, orientation);
    tha_pane_add_tool(self, g_object_new(GTK_TYPE_STACK_SWITCHER, "stack", sections, NULL));
    GtkWidget *figures = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->figures, "vscrollbar-policy",
                                      GTK_POLICY_NEVER, "hscrollbar-policy", GTK_POLICY_EXTERNAL, NULL);
    tha_pane_set_content(self, tha_box_new(GTK_ORIENTATION_VERTICAL, 0, NULL, figures, sections, NULL));
    return GTK_WIDGET(self);
}

GtkWidget *tha_function_page_new(ThaSession *session, ThaScope scope)
{
    return page_new(session, scope, GTK_ORIENTATION_HORIZONTAL);
}

GtkWidget *tha_narrow_function_page_new(ThaSession *session, ThaScope scope)
{
    return page_new(session, scope, GTK_ORIENTATION_VERTICAL);
}
