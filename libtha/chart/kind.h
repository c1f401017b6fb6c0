/* For the kinds of chart: the view that they share, and what each must supply. Each kind's struct starts with a
 * ThaChart. */
#pragma once

#include "chart/draw-list.h"

typedef struct {
    /* Sets the chart's `plot`, `total` and `unit` for its size and zoom. */
    void (*measure)(ThaChart *chart);
    /* Adds what is in the viewport to the chart's draw list. */
    void (*layout)(ThaChart *chart);
    /* Appends the item's name, and then lines about it. */
    void (*explain)(ThaChart *chart, const ThaItem *item, GString *out);
    void (*finalize)(ThaChart *chart);

    /* The rest are optional. */
    gboolean (*act)(ThaChart *chart, const ThaItem *item, ThaAction action);
    /* The default goes to the nearest region in that direction. */
    gboolean (*move)(ThaChart *chart, ThaMove move);
    /* Called after the scroll and zoom are carried over. The old chart may be of another trace. */
    void (*inherit)(ThaChart *chart, const ThaChart *old);
} ThaChartKind;

struct ThaChart {
    const ThaChartKind *kind;
    ThaTrace *trace;
    ThaNameStyle names;

    double width;
    double height;
    double zoom;
    double min_zoom;
    double max_zoom;
    double origin[2]; /* the scroll position by ThaAxis, in units that do not change with size or zoom */
    ThaRange extent;  /* the times that the content's width stands for; all zero if it is not time */
    ThaRange marked;

    ThaBox plot;     /* the part of the viewport that scrolls */
    double total[2]; /* the content's size */
    double unit[2];  /* pixels for each unit of `origin` */

    ThaItem selected;
    ThaItem hovered;
    char *search;        /* case-folded, or NULL */
    GHashTable *matches; /* the functions tested against it so far, and the answers */

    void (*repaint)(gpointer data);
    gpointer repaint_data;
    guint n_jobs; /* on workers */
    const ThaPalette *palette;
    ThaDrawList *list; /* made on first use, since Pango's objects belong to one thread */
    gboolean measured;
    gboolean laid_out;
};

/* `size` is that of the kind's struct. */
gpointer tha_chart_new(const ThaChartKind *kind, gsize size, const ThaTrace *trace, ThaNameStyle names);
/* After any change that may move things. */
void tha_chart_invalidate(ThaChart *chart);
void tha_chart_measure(ThaChart *chart);
void tha_chart_set_theme(ThaChart *chart, ThaTheme theme);
/* The current frame. */
const ThaDrawList *tha_chart_layout(ThaChart *chart);

/* For `measure`, where zooming stretches the width alone: origin[THA_AXIS_X] is then a fraction of it. */
void tha_chart_set_stretching(ThaChart *chart, ThaBox plot, double content_height);
/* For such a chart, fills the plot with the content between two fractions. */
void tha_chart_show_fractions(ThaChart *chart, double left, double right);
/* Where the content's left or top edge is in the viewport. */
double tha_chart_edge(const ThaChart *chart, ThaAxis axis);
/* Scrolls as little as brings a box, in the content's pixels, into the plot. */
void tha_chart_reveal(ThaChart *chart, ThaBox box);
ThaRange tha_chart_visible_range(ThaChart *chart);
/* Nanoseconds for each pixel. */
double tha_chart_resolution(const ThaChart *chart);

gboolean tha_chart_matches(ThaChart *chart, const ThaFunction *function);
/* A function's colour, or while there is a search, whether it matches. */
ThaColor tha_chart_function_color(ThaChart *chart, const ThaFunction *function, ThaColor usual);
