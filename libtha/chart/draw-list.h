/* What a layout produces and the painter consumes: one frame's shapes, and the regions that items take up. */
#pragma once

#include "chart/labels.h"
#include "chart/palette.h"

typedef cairo_rectangle_t ThaBox;

typedef struct {
    double x;
    double y;
} ThaPoint;

/* A rectangle of whole pixels. Tiles lie under all shapes, and are cheap enough to come in tens of thousands. */
typedef struct {
    cairo_rectangle_int_t box;
    ThaColor color;
} ThaTile;

typedef enum {
    THA_SHAPE_BOX,
    THA_SHAPE_OUTLINE,
    THA_SHAPE_HATCH,
    THA_SHAPE_LINE,
    THA_SHAPE_POLYGON,
    THA_SHAPE_TEXT, /* cut to the width of its box */
    THA_SHAPE_CLIP, /* for the shapes up to the next clip */
} ThaShapeKind;

#define THA_DASHES 7 /* 0 is solid */

typedef struct {
    ThaShapeKind kind;
    ThaColor color;
    ThaBox box;
    double radius;
    double thickness;
    guint dash;
    guint first_point;
    guint n_points;
    const ThaLabel *label;
} ThaShape;

typedef struct {
    ThaItem item;
    ThaBox box; /* the visible part */
    double radius;
    gboolean expander;
} ThaRegion;

typedef struct {
    ThaBox bounds;
    ThaColor background;
    ThaBox clip;
    GArray *tiles;
    GArray *shapes;
    GArray *points;
    GArray *regions; /* later ones are on top */
    ThaLabels *labels;
} ThaDrawList;

typedef struct {
    ThaColor color;
    guint size; /* in pixels; 0 for THA_TEXT_SIZE */
    gboolean bold;
    double align; /* in its box: 0 is left, 1 right */
} ThaTextStyle;

#define THA_TEXT_SIZE 12
#define THA_SMALL_TEXT_SIZE 11

ThaDrawList *tha_draw_list_new(void);
void tha_draw_list_free(ThaDrawList *list);
void tha_draw_list_reset(ThaDrawList *list, double width, double height, ThaColor background);

/* Cuts whatever is added from now on, regions included. */
void tha_draw_clip(ThaDrawList *list, ThaBox box);
/* Its edges are rounded to pixels, so tiles that touch leave no seam. */
void tha_draw_tile(ThaDrawList *list, ThaBox box, ThaColor color);
void tha_draw_box(ThaDrawList *list, ThaBox box, double radius, ThaColor color);
/* Just inside the box. */
void tha_draw_outline(ThaDrawList *list, ThaBox box, double radius, double thickness, ThaColor color);
void tha_draw_hatch(ThaDrawList *list, ThaBox box, ThaColor color);
void tha_draw_line(ThaDrawList *list, const ThaPoint *points, guint n_points, double thickness, guint dash,
                   ThaColor color);
void tha_draw_polygon(ThaDrawList *list, const ThaPoint *points, guint n_points, ThaColor color);
/* Any bytes, on one line, in the middle of the box's height and cut with an ellipsis. Returns the width taken. */
double tha_draw_text(ThaDrawList *list, ThaBox box, const char *text, ThaTextStyle style);
double tha_draw_measure(ThaDrawList *list, const char *text, ThaTextStyle style);
void tha_draw_region(ThaDrawList *list, const ThaRegion *region);

/* The box with its edges rounded to pixels. */
ThaBox tha_box_snap(ThaBox box);
/* Of width or height 0 if they do not meet. */
ThaBox tha_box_intersect(ThaBox a, ThaBox b);
ThaBox tha_box_inset(ThaBox box, double dx, double dy);
gboolean tha_box_contains(ThaBox box, double x, double y);
