#include "chart/flame.h"

#include "canvas/chart-pane.h"
#include "pages/controls.h"
#include "pages/pages.h"

static gpointer compute(const ThaWork *work, GError **error)
{
    const ThaQuery *query = work->request.query;
    g_autoptr(GPtrArray) metrics = tha_metric_select(query, "cpu", error);
    g_autoptr(ThaProfile) profile =
        metrics ? tha_profile_new(work->trace, query, work->request.cancellable, error) : NULL;
    return profile ? tha_flame_new(profile, metrics->pdata[0], !query->merge_threads, query->names) : NULL;
}

GtkWidget *tha_flame_page_new(ThaSession *session, ThaScope scope)
{
    static const ThaChartStyle style = {
        .title = "Flame Graph",
        .help = "Click a frame to zoom into it. Double click opens its function.",
        .compute = compute,
        .searches = TRUE,
    };
    scope.function = NULL;
    GtkWidget *page = tha_chart_pane_new(session, scope, &style);
    tha_add_metric_control(page, "cpu");
    tha_pane_query(page)->merge_threads = TRUE;
    if (!scope.thread)
        tha_add_merge_control(page);
    return page;
}
