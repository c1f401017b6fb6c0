/* What every chart can do, so that one widget and one picture writer serve them all.
 *
 * Each kind has a constructor in its own header. Constructors do the slow work and may run on a worker. From then
 * on one thread uses the chart, and every call costs pixels, not events. A chart keeps its trace alive and holds
 * its own view: size, scroll, zoom, selection. Coordinates are logical pixels from the viewport's top left. */
#pragma once

#include <cairo.h>

#include "trace/query.h"

typedef struct ThaChart ThaChart;

typedef enum {
    THA_THEME_LIGHT,
    THA_THEME_DARK,
} ThaTheme;

typedef enum {
    THA_ITEM_NONE,
    THA_ITEM_PROGRAM,
    THA_ITEM_PROCESS,
    THA_ITEM_THREAD,   /* a thread's glyph, or the name of its lane */
    THA_ITEM_FUNCTION, /* a function's glyph, or a frame of a flame graph */
    THA_ITEM_CALL,     /* on the timeline: a call, or a block of short ones */
    THA_ITEM_STATE,    /* on the timeline: a stretch of running or waiting */
    THA_ITEM_MARK,
    THA_ITEM_INTERVAL, /* of a graph or a histogram */
} ThaItemKind;

/* Something that a chart shows. A plain value, meaningful to the chart that gave it. */
typedef struct {
    ThaItemKind kind;
    const ThaProcess *process; /* these three may be NULL */
    const ThaThread *thread;
    const ThaFunction *function;
    ThaRange range; /* all zero if the item has no place in time */
    guint64 id;     /* the chart's own */
} ThaItem;

typedef enum {
    THA_AXIS_X,
    THA_AXIS_Y,
} ThaAxis;

/* For a scroll bar, in pixels: 0 <= offset <= total - page. */
typedef struct {
    double offset;
    double page;
    double total;
} ThaScroll;

typedef enum {
    THA_MOVE_LEFT,
    THA_MOVE_RIGHT,
    THA_MOVE_UP,
    THA_MOVE_DOWN,
} ThaMove;

typedef enum {
    THA_ACTION_TOGGLE, /* expand or collapse a glyph or a lane */
    THA_ACTION_HIDE,   /* a glyph */
    THA_ACTION_FOCUS,  /* fill the width with a frame or a call */
} ThaAction;

void tha_chart_free(ThaChart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaChart, tha_chart_free)

/* Carries the view over from a chart of the same kind, after a change of query or a reload. */
void tha_chart_inherit(ThaChart *chart, const ThaChart *old);

/* ---- Drawing ---- */

void tha_chart_resize(ThaChart *chart, double width, double height);
/* Lays out what is in the viewport, if anything changed, and paints it, background included. */
void tha_chart_paint(ThaChart *chart, cairo_t *cr, ThaTheme theme);

/* A timeline reads the detail of a new view on a worker, and meanwhile paints what it has. `func` is then called in
 * the main context of the chart's thread: paint again. Without a `func`, painting waits for the detail. */
void tha_chart_set_repaint_func(ThaChart *chart, void (*func)(gpointer data), gpointer data);
/* Whether such a call is still to come. */
gboolean tha_chart_is_loading(ThaChart *chart);

/* ---- Items ---- */

gboolean tha_item_equal(const ThaItem *a, const ThaItem *b);
/* FALSE, with the kind THA_ITEM_NONE, if nothing is there. */
gboolean tha_chart_item_at(ThaChart *chart, double x, double y, ThaItem *item);
/* The item's box, if it is in the viewport. */
gboolean tha_chart_item_box(ThaChart *chart, const ThaItem *item, cairo_rectangle_t *box);
/* The items in the viewport, as ThaItem. */
GArray *tha_chart_visible_items(ThaChart *chart);
/* Plain UTF-8, never markup. A tooltip has several lines, of which the first is the item's name. */
char *tha_chart_tooltip(ThaChart *chart, const ThaItem *item);
/* The same on one line, for a footer or a screen reader. */
char *tha_chart_describe(ThaChart *chart, const ThaItem *item);

/* Highlights what is under the pointer; a negative x means that it left. TRUE if that needs a repaint. */
gboolean tha_chart_hover(ThaChart *chart, double x, double y);
/* NULL selects nothing. */
void tha_chart_select(ThaChart *chart, const ThaItem *item);
/* Of kind THA_ITEM_NONE if nothing is selected. */
const ThaItem *tha_chart_selected(const ThaChart *chart);
/* Selects the selection's neighbour, or a first item, and scrolls to it. FALSE if there is none that way. */
gboolean tha_chart_move(ThaChart *chart, ThaMove move);
/* FALSE if the action does not apply to the item. A click on an item's expander is a toggle. */
gboolean tha_chart_act(ThaChart *chart, const ThaItem *item, ThaAction action);
gboolean tha_chart_is_expander_at(ThaChart *chart, double x, double y);
/* Highlights the functions whose names contain the text, in any letter case. NULL or "" ends it. */
void tha_chart_search(ThaChart *chart, const char *text);
/* Likewise for the function that a query names; fails as tha_query_select_functions does. */
gboolean tha_chart_highlight(ThaChart *chart, const ThaQuery *query, GError **error);

/* ---- Scrolling and zooming ---- */

ThaScroll tha_chart_scroll(ThaChart *chart, ThaAxis axis);
void tha_chart_scroll_to(ThaChart *chart, ThaAxis axis, double offset);
/* Magnifies by `factor` (shrinks, below 1), keeping the point (x, y) in place. */
void tha_chart_zoom(ThaChart *chart, double factor, double x, double y);
void tha_chart_zoom_reset(ThaChart *chart);

/* ---- Time, for graphs and timelines ---- */

gboolean tha_chart_has_time(const ThaChart *chart);
/* Clamped to what is visible. */
guint64 tha_chart_time_at(ThaChart *chart, double x);
double tha_chart_x_at(ThaChart *chart, guint64 time);
/* Scrolls and zooms so that the range fills the width. */
void tha_chart_show_range(ThaChart *chart, ThaRange range);
/* Shades what is outside the selected range; all zero shows none. Cheap enough to follow a drag. */
void tha_chart_mark_range(ThaChart *chart, ThaRange range);
