#include "window/view-menu.h"

#include "window/hierarchy.h"
#include "window/links.h"
#include "window/sheet.h"

static ThaScope selection_of(ThaWorkspace *workspace)
{
    return tha_session_selection(tha_workspace_session(workspace));
}

static void follow(ThaWorkspace *workspace, ThaLinkKind kind)
{
    tha_session_follow_link(tha_workspace_session(workspace),
                            &(ThaLink){.kind = kind, .scope = selection_of(workspace)});
}

static void open_for(ThaWorkspace *workspace, ThaScope scope, const char *title, const char *icon, ThaPageFunc make)
{
    tha_open_page(tha_workspace_navigator(workspace), tha_workspace_session(workspace), scope, title, icon, make);
}

static void open_table(ThaWorkspace *workspace, const char *subtitle, GtkWidget *page)
{
    ThaPageLabel label = {.icon = "tha-table-symbolic", .title = tha_pane_title(page), .subtitle = subtitle};
    tha_navigator_open(tha_workspace_navigator(workspace), &label, page);
}

static const char *describe_level(ThaScope glyph)
{
    static const char *const levels[] = {[THA_LEVEL_FUNCTION] = "all functions",
                                         [THA_LEVEL_THREAD] = "all threads",
                                         [THA_LEVEL_PROCESS] = "all processes",
                                         [THA_LEVEL_PROGRAM] = "the program"};
    return levels[tha_scope_level(glyph)];
}

/* ---- After a sheet ---- */

static void add_graph(gpointer workspace, const char *const *metrics)
{
    ThaNavigator *navigator = tha_workspace_navigator(workspace);
    ThaPageLabel label = {.key = "graph", .icon = "tha-graph-symbolic", .title = "Graphs"};
    if (!tha_navigator_show(navigator, label.key))
        tha_navigator_open(navigator, &label, tha_graphs_page_new());
    tha_graphs_page_add(tha_navigator_current(navigator), tha_workspace_session(workspace), selection_of(workspace),
                        metrics);
}

static void open_sorted(gpointer workspace, const char *const *metric)
{
    open_table(workspace, NULL,
               tha_sorted_page_new(tha_workspace_session(workspace), selection_of(workspace), metric));
}

static void open_metrics(gpointer workspace, const char *const *metrics)
{
    g_autofree char *about = tha_scope_describe(selection_of(workspace));
    open_table(workspace, about,
               tha_metrics_page_new(tha_workspace_session(workspace), selection_of(workspace), metrics));
}

static void set_filter(gpointer workspace, ThaLevel level, double percent)
{
    gtk_widget_set_visible(tha_workspace_hierarchy(workspace), TRUE);
    tha_hierarchy_set_filter(tha_workspace_hierarchy(workspace), level, percent);
}

/* ---- Actions ---- */

static void ask_for_glyph(ThaWorkspace *workspace, const char *title, ThaPick pick, ThaMetricsFunc picked)
{
    ThaScope glyph = selection_of(workspace);
    g_autofree char *about = pick == THA_PICK_ONE ? g_strdup(describe_level(glyph)) : tha_scope_describe(glyph);
    tha_ask_metrics(workspace, title, about, pick, tha_scope_level(glyph), picked);
}

static void graph(ThaWorkspace *workspace)
{
    ask_for_glyph(workspace, "Graph", THA_PICK_FOR_GRAPH, add_graph);
}

static void sorted(ThaWorkspace *workspace)
{
    ask_for_glyph(workspace, "Sorted Metric Profile Table", THA_PICK_ONE, open_sorted);
}

static void metrics(ThaWorkspace *workspace)
{
    ask_for_glyph(workspace, "Metric Table", THA_PICK_SEVERAL, open_metrics);
}

static void gprof(ThaWorkspace *workspace)
{
    open_for(workspace, selection_of(workspace), "Gprof Table", "tha-table-symbolic", tha_gprof_page_new);
}

static void prof(ThaWorkspace *workspace)
{
    open_table(workspace, NULL, tha_prof_page_new(tha_workspace_session(workspace), selection_of(workspace)));
}

static void tree(ThaWorkspace *workspace)
{
    open_for(workspace, selection_of(workspace), "Call Tree", "tha-tree-symbolic", tha_tree_page_new);
}

static void flame(ThaWorkspace *workspace)
{
    ThaScope glyph = selection_of(workspace);
    glyph.function = NULL;
    open_for(workspace, glyph, "Flame Graph", "tha-flame-symbolic", tha_flame_page_new);
}

static void detail(ThaWorkspace *workspace)
{
    if (selection_of(workspace).function)
        follow(workspace, THA_LINK_FUNCTION);
    else
        tha_session_say(tha_workspace_session(workspace), THA_MESSAGE_NEWS,
                        "Select a function first: right click a thread's glyph to see its functions.");
}

static void timeline(ThaWorkspace *workspace)
{
    follow(workspace, THA_LINK_TIMELINE);
}

static void trace_path(ThaWorkspace *workspace)
{
    tha_timeline_page_show_path(tha_navigator_show(tha_workspace_navigator(workspace), "timeline"));
}

static void ask_filter(ThaWorkspace *workspace, ThaLevel level)
{
    tha_ask_filter(workspace, level, tha_hierarchy_filter(tha_workspace_hierarchy(workspace), level), set_filter);
}

static void filter_threads(ThaWorkspace *workspace)
{
    ask_filter(workspace, THA_LEVEL_THREAD);
}

static void filter_functions(ThaWorkspace *workspace)
{
    ask_filter(workspace, THA_LEVEL_FUNCTION);
}

static void next_page(ThaWorkspace *workspace)
{
    tha_navigator_step(tha_workspace_navigator(workspace), 1);
}

static void previous_page(ThaWorkspace *workspace)
{
    tha_navigator_step(tha_workspace_navigator(workspace), -1);
}

static void go_back(ThaWorkspace *workspace)
{
    tha_navigator_go_back(tha_workspace_navigator(workspace));
}

static void close_page(ThaWorkspace *workspace)
{
    tha_navigator_close_current(tha_workspace_navigator(workspace));
}

static void show_page(ThaWorkspace *workspace, GVariant *key)
{
    tha_navigator_show(tha_workspace_navigator(workspace), g_variant_get_string(key, NULL));
}

void tha_view_actions_install(GActionMap *window, ThaWorkspace *workspace)
{
    static const struct {
        const char *name;
        void (*activate)(ThaWorkspace *workspace);
    } actions[] = {
        {"graph", graph},
        {"gprof", gprof},
        {"prof", prof},
        {"sorted", sorted},
        {"metrics", metrics},
        {"filter-threads", filter_threads},
        {"filter-functions", filter_functions},
        {"detail", detail},
        {"tree", tree},
        {"flame", flame},
        {"timeline", timeline},
        {"trace-path", trace_path},
        {"next-page", next_page},
        {"previous-page", previous_page},
        {"back", go_back},
        {"close-page", close_page},
        {"search", tha_workspace_search},
        {"switch-focus", tha_workspace_switch_focus},
    };
    for (guint i = 0; i < G_N_ELEMENTS(actions); i++)
        tha_add_action(window, actions[i].name, NULL, G_CALLBACK(actions[i].activate), workspace);
    tha_add_action(window, "page", G_VARIANT_TYPE_STRING, G_CALLBACK(show_page), workspace);

    g_autoptr(GPropertyAction) hierarchy =
        g_property_action_new("hierarchy", tha_workspace_hierarchy(workspace), "visible");
    g_action_map_add_action(window, G_ACTION(hierarchy));
}
