#include "pages/pages.h"
#include "table/table-pane.h"

static GtkWidget *detail_new(ThaSession *session, const ThaLink *link, ThaScope scope)
{
    if (!scope.trace) {
        GtkWidget *absent = tha_placeholder_new();
        gtk_label_set_text(GTK_LABEL(absent), "It is not in this run.");
        return absent;
    }
    if (scope.function)
        return tha_narrow_function_page_new(session, scope);
    GtkWidget *page = link->report ? tha_blame_page_new(session, scope) : tha_functions_page_new(session, scope);
    tha_pane_set_compact(page);
    if (link->report)
        tha_blame_page_show_lock(page, link->name);
    else if (!scope.thread)
        tha_pane_search(page, link->name);
    return page;
}

static GtkWidget *side_new(ThaSession *session, const ThaLink *link, ThaScope scope, const char *role,
                           const ThaTrace *run)
{
    g_autofree char *origin = tha_session_describe_origin(session, run);
    g_autofree char *title = g_strconcat(role, ": ", origin, NULL);
    GtkWidget *label = tha_label_new(title, "run-title");
    gtk_label_set_ellipsize(GTK_LABEL(label), PANGO_ELLIPSIZE_MIDDLE);
    GtkWidget *detail = detail_new(session, link, scope);
    gtk_widget_set_vexpand(detail, TRUE);
    return tha_box_new(GTK_ORIENTATION_VERTICAL, 0, "view", label, detail, NULL);
}

GtkWidget *tha_both_runs_page_new(ThaSession *session, const ThaLink *link)
{
    return tha_split_new(GTK_ORIENTATION_HORIZONTAL,
                         side_new(session, link, link->scope, "Base", tha_session_trace(session)),
                         side_new(session, link, link->other, "New", tha_session_other(session)), 0.5);
}
