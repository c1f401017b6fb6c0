/* A pane around a canvas, with buttons to zoom and to save a picture. Its ThaComputeFunc gives a ThaChart.
 *
 * Signal: `shown`, when a new chart is on the canvas. */
#pragma once

#include "canvas/canvas.h"
#include "core/pane.h"

#define THA_TYPE_CHART_PANE (tha_chart_pane_get_type())
G_DECLARE_FINAL_TYPE(ThaChartPane, tha_chart_pane, THA, CHART_PANE, ThaPane)

typedef struct {
    const char *title;
    const char *help; /* for the footer */
    ThaComputeFunc compute;
    gboolean searches;
    gboolean never_zooms;
    gboolean of_other_run; /* its items belong to the session's second run */
} ThaChartStyle;

/* `style` is static. */
GtkWidget *tha_chart_pane_new(ThaSession *session, ThaScope scope, const ThaChartStyle *style);
ThaCanvas *tha_chart_pane_canvas(gpointer pane);
/* NULL until the first is shown. */
ThaChart *tha_chart_pane_chart(gpointer pane);
