/* What several kinds of chart draw or say: headings, legends, axes, and the words for states and threads. */
#pragma once

#include "chart/kind.h"
#include "report/metric.h"

#define THA_MARGIN 12
#define THA_HEADING_HEIGHT 32
#define THA_AXIS_HEIGHT 24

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

typedef enum {
    THA_KEY_SWATCH,
    THA_KEY_HATCH,
    THA_KEY_LINE,
} ThaKeyStyle;

typedef struct {
    const char *text;
    ThaColor color;
    ThaKeyStyle style;
    guint dash;
} ThaKey;

/* A legend is a GArray of ThaKey. It lies along the bottom, in as many rows as it needs. */
GArray *tha_legend_new(void);
/* `states` has a bit for each ThaCost to explain. */
void tha_legend_add_states(GArray *legend, const ThaPalette *palette, guint32 states);
double tha_legend_height(ThaChart *chart, const GArray *legend);
void tha_legend_draw(ThaChart *chart, const GArray *legend);

/* An upright axis from 0 to a round number. */
typedef struct {
    ThaBox box;
    ThaUnit unit;
    double step;
    double top;
} ThaScale;

ThaScale tha_scale_new(ThaBox box, ThaUnit unit, double highest);
double tha_scale_y(const ThaScale *scale, double value);
/* Grid lines across its box, and labels to the left. */
void tha_draw_scale(ThaChart *chart, const ThaScale *scale);
/* Grid lines down the plot at round times, with their labels in the axis's height from `label_y`. */
void tha_draw_time_axis(ThaChart *chart, double label_y);

const char *tha_state_title(ThaCost state);
/* A bit for each state that takes at least a thousandth of all. */
guint32 tha_states_present(const ThaCosts *costs);
/* A line for each state that shows, the longest first. `times` is indexed by ThaCost; `estimated` has a bit for
 * each. */
void tha_explain_states(GString *out, const guint64 *times, guint32 estimated);
/* "1.2345 s to 1.2350 s", with the digits that tell the two apart. */
void tha_explain_range(GString *out, ThaRange range);
void tha_explain_function(GString *out, const ThaChart *chart, const ThaFunction *function);
void tha_explain_thread(GString *out, const ThaThread *thread);
/* "2 worker", or for the first thread the program's name. Raw text. */
char *tha_thread_caption(const ThaThread *thread);
/* What a query measures, for a heading. Raw text. */
char *tha_subject_caption(const ThaTrace *trace, const ThaQuery *query);
