#include "analysis/profile/ticks.h"
#include "pages/controls.h"
#include "pages/pages.h"
#include "report/table/text.h"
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
    static const ThaTableStyle style = {.weight_key = "total_pct"};
    tha_table_pane_set_style(page, &style);
    tha_table_pane_hide_column(page, "thread_name");
    tha_table_pane_hide_column(page, "module");
    /* Samples say where a thread ran, and not where it waited. */
    tha_add_metric_control(page, scope.trace->sampled && !scope.trace->instrumented ? "cpu" : "wall");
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
    link->name = tha_table_get(table, row, tha_table_find_column(table, "lock", NULL)).text;
}

GtkWidget *tha_locks_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = tha_report_pane_new(session, scope, "Locks", "locks");
    static const ThaTableStyle style = {
        .link = link_to_blame,
        .help = "Double click a lock to see who held it. Right click leads to its longest wait and its function."};
    tha_table_pane_set_style(page, &style);
    return page;
}

void tha_blame_page_show_lock(GtkWidget *page, const char *lock)
{
    g_autofree char *name = lock ? tha_text_safe(lock) : NULL;
    tha_chip_set_text(g_object_get_data(G_OBJECT(page), "lock-chip"), name);
    tha_pane_set_option(page, "lock", lock);
    tha_pane_refresh(page);
}

static void show_every_lock(GtkWidget *page)
{
    tha_blame_page_show_lock(page, NULL);
}

GtkWidget *tha_blame_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = tha_report_pane_new(session, scope, "Blame", "blame");
    tha_add_option_control(page, "Rows", "by",
                           (const char *[]){"By function", "By thread", "By what the holder ran", NULL},
                           (const char *[]){"thread", "running", NULL});
    GtkWidget *chip = tha_chip_new("Show every lock");
    g_object_set_data(G_OBJECT(page), "lock-chip", chip);
    tha_connect(chip, "clicked", show_every_lock, page);
    tha_pane_add_control(page, chip);
    return page;
}

GtkWidget *tha_path_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = tha_report_pane_new(session, scope, "Critical Path", "path");
    GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "label", "Show on Timeline", "action-name", "win.trace-path",
                                     "tooltip-text", "Draw the path and its hand-overs on the timeline", NULL);
    tha_pane_add_control(page, button);
    return page;
}

GtkWidget *tha_io_page_new(ThaSession *session, ThaScope scope)
{
    GtkWidget *page = tha_report_pane_new(session, scope, "I/O", "io");
    tha_add_option_control(page, "Rows", "by", (const char *[]){"By file", "By file and function", NULL},
                           (const char *[]){"function", NULL});
    return page;
}

GtkWidget *tha_tprof_page_new(ThaSession *session, ThaScope scope)
{
    const char *sections[THA_TICKS_SECTIONS + 2] = {"All sections"};
    for (ThaTickSection section = 0; section < THA_TICKS_SECTIONS; section++)
        sections[section + 1] = tha_tick_section_get_name(section);
    GtkWidget *page = tha_report_pane_new(session, scope, "Tprof", "tprof");
    tha_add_option_control(page, "Section", "section", sections, sections + 1);
    tha_table_pane_hide_column(page, "tid_hex");
    if (scope.trace->n_processes == 1) {
        tha_table_pane_hide_column(page, "process");
        tha_table_pane_hide_column(page, "program");
    }
    return page;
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
