/* The one chart view: paints any ThaChart and scrolls it.
 *
 * Signal: `changed`, after the user selected, expanded or hid something. */
#pragma once

#include "chart/chart.h"
#include "core/scope.h"
#include "core/scrollable.h"

#define THA_TYPE_CANVAS (tha_canvas_get_type())
G_DECLARE_FINAL_TYPE(ThaCanvas, tha_canvas, THA, CANVAS, ThaScrollable)

ThaCanvas *tha_canvas_new(void);

/* Takes the chart, which inherits the view of the one before. Its items belong to `trace`. */
void tha_canvas_set_chart(ThaCanvas *canvas, ThaChart *chart, const ThaTrace *trace);
ThaScope tha_canvas_scope_of(ThaCanvas *canvas, const ThaItem *item);
/* NULL until one is set. */
ThaChart *tha_canvas_chart(ThaCanvas *canvas);

/* Call after changing the chart's view. */
void tha_canvas_update(ThaCanvas *canvas);
/* Likewise, and emits `changed`. */
void tha_canvas_changed(ThaCanvas *canvas);
/* About the middle; a factor of 0 resets the zoom. */
void tha_canvas_zoom(ThaCanvas *canvas, double factor);

ThaTheme tha_current_theme(void);
