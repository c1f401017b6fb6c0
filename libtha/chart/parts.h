/* What several kinds of chart draw: headings, messages, expanders, and frames with their names. */
#pragma once

#include "chart/kind.h"

#define THA_MARGIN 12
#define THA_HEADING_HEIGHT 32

/* A title and a dimmer remark across the top. */
void tha_draw_heading(ThaChart *chart, const char *title, const char *remark);
/* In the middle of the plot, for a chart with nothing to show. */
void tha_draw_message(ThaChart *chart, const char *text);
/* A triangle that points right, or down if open. */
void tha_draw_expander(ThaChart *chart, ThaPoint middle, double size, gboolean open);
/* As tha_draw_text, but a qualified name loses its outer scopes before it is cut. */
void tha_draw_name(ThaChart *chart, ThaBox box, const char *name, ThaTextStyle style);
/* The colour and the name of a function's frame. `text` may be NULL. */
void tha_draw_frame(ThaChart *chart, ThaBox box, ThaColor color, const char *text);
