#include "pages/controls.h"
#include "pages/pages.h"
#include "table/table-pane.h"

static ThaScope without_function(ThaScope scope)
{
    scope.function = NULL;
    return scope;
}

GtkWidget *tha_functions_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = tha_report_pane_new(session, scope, "Functions", "prof");
    if (!scope.thread) {
        tha_pane_query(page)->merge_threads = TRUE;
        tha_add_merge_control(page);
    }
    return page;
}

GtkWidget *tha_threads_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = tha_report_pane_new(session, scope, "Threads", "prof");
    tha_pane_query(page)->level = THA_LEVEL_THREAD;
    return page;
}

GtkWidget *tha_tree_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = tha_report_pane_new(session, without_function(scope), "Call Tree", "tree");
    if (!scope.thread)
        tha_add_merge_control(page);
    if (scope.function)
        tha_table_pane_point_at(page, scope);
    return page;
}

static void link_to_blame(const ThaTable *table, guint row, ThaLink *link)
{
    link->kind = THA_LINK_REPORT;
    link->report = "blame";
    link->search = tha_table_get(table, row, tha_table_find_column(table, "lock", NULL)).text;
}

GtkWidget *tha_locks_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = tha_report_pane_new(session, scope, "Locks", "locks");
    static const ThaTableStyle style = {.link = link_to_blame};
    tha_table_pane_set_style(page, &style);
    return page;
}

GtkWidget *tha_blame_page_new(ThaSession *session, ThaScope scope)
{
    return tha_report_pane_new(session, scope, "Blame", "blame");
}

GtkWidget *tha_path_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = tha_report_pane_new(session, scope, "Critical Path", "path");
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", "Show on Timeline", "action-name", "win.trace-path",
                                     "tooltip-text", "Draw the path and its hand-overs on the timeline", NULL);
    tha_pane_add_control(page, button);
    return page;
}

GtkWidget *tha_stacks_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = tha_report_pane_new(session, scope, "Stacks", "stacks");
    tha_pane_ignore_range(page);
    return page;
}

GtkWidget *tha_io_page_new(ThaSession *session, ThaScope scope)
{
    return tha_report_pane_new(session, scope, "I/O", "io");
}

GtkWidget *tha_tprof_page_new(ThaSession *session, ThaScope scope)
{
    return tha_report_pane_new(session, scope, "Tprof", "tprof");
}

GtkWidget *tha_advice_page_new(ThaSession *session, ThaScope scope)
{
    return tha_report_pane_new(session, scope, "Tracing Overhead", "advise");
}

/* A table of every node of the glyph's level, with the cursor on the glyph's own row. */
static GtkWidget *level_page_new(ThaSession *session, ThaScope glyph, const char *title, const char *report)
{
    GtkWidget *page = tha_report_pane_new(session, (ThaScope){.trace = glyph.trace}, title, report);
    tha_pane_query(page)->level = tha_scope_level(glyph);
    tha_add_level_control(page);
    if (tha_scope_level(glyph) != THA_LEVEL_PROGRAM)
        tha_table_pane_point_at(page, glyph);
    return page;
}

GtkWidget *tha_prof_page_new(ThaSession *session, ThaScope glyph)
{
    return level_page_new(session, glyph, "Prof Table", "prof");
}

GtkWidget *tha_sorted_page_new(ThaSession *session, ThaScope glyph, const char *const *metric)
{
    g_autofree char *title = g_strconcat("Sorted by ", tha_metric_find(*metric, NULL)->title, NULL);
    GtkWidget *page = level_page_new(session, glyph, title, "sorted");
    tha_query_set_metrics(tha_pane_query(page), metric);
    return page;
}

GtkWidget *tha_metrics_page_new(ThaSession *session, ThaScope glyph, const char *const *metrics)
{
    GtkWidget *page = tha_report_pane_new(session, glyph, "Metric Table", "metrics");
    tha_pane_query(page)->level = tha_scope_level(glyph);
    tha_query_set_metrics(tha_pane_query(page), metrics);
    return page;
}
