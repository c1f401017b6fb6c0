#include "chart/painter.h"

#include <math.h>

#define HATCH_PERIOD 7

static void set_color(cairo_t *cr, ThaColor color)
{
    cairo_set_source_rgba(cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0,
                          (color >> 24) / 255.0);
}

static void add_rectangle(cairo_t *cr, ThaBox box)
{
    cairo_rectangle(cr, box.x, box.y, box.width, box.height);
}

static void fill_pixels(guint32 *pixels, gsize stride, const ThaTile *tile)
{
    guint32 *row = pixels + tile->box.y * stride + tile->box.x;
    ThaColor color = tile->color;
    guint alpha = color >> 24;
    int width = tile->box.width;

    for (int y = 0; y < tile->box.height; y++, row += stride) {
        if (alpha < 0xff) {
            for (int x = 0; x < width; x++) {
                guint32 red_blue = (row[x] & 0xff00ff) * (256 - alpha) + (color & 0xff00ff) * alpha;
                guint32 green = (row[x] & 0xff00) * (256 - alpha) + (color & 0xff00) * alpha;
                row[x] = ((red_blue & 0xff00ff00) | (green & 0xff0000)) >> 8;
            }
        } else if (y > 0 && width > 8) {
            memcpy(row, row - stride, width * sizeof *row);
        } else {
            for (int x = 0; x < width; x++)
                row[x] = color;
        }
    }
}

/* A call into Cairo costs about a microsecond, and a busy timeline has 30,000 tiles. */
static void paint_tiles_as_image(const ThaDrawList *list, cairo_t *cr)
{
    ThaTile all = {{0, 0, (int)ceil(list->bounds.width), (int)ceil(list->bounds.height)}, list->background};
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, all.box.width, all.box.height);
    guint32 *pixels = (guint32 *)cairo_image_surface_get_data(image);
    gsize stride = cairo_image_surface_get_stride(image) / sizeof *pixels;

    if (pixels) {
        fill_pixels(pixels, stride, &all);
        for (guint i = 0; i < list->tiles->len; i++)
            fill_pixels(pixels, stride, &g_array_index(list->tiles, ThaTile, i));
        cairo_surface_mark_dirty(image);
        cairo_set_source_surface(cr, image, 0, 0);
        cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_NEAREST);
        cairo_paint(cr);
    }
    cairo_surface_destroy(image);
}

static void paint_tiles_as_paths(const ThaDrawList *list, cairo_t *cr)
{
    set_color(cr, list->background);
    add_rectangle(cr, list->bounds);
    cairo_fill(cr);
    for (guint i = 0; i < list->tiles->len; i++) {
        const ThaTile *tile = &g_array_index(list->tiles, ThaTile, i);

        set_color(cr, tile->color);
        cairo_rectangle(cr, tile->box.x, tile->box.y, tile->box.width, tile->box.height);
        cairo_fill(cr);
    }
}

static void add_rounded(cairo_t *cr, ThaBox box, double radius)
{
    double right = box.x + box.width, bottom = box.y + box.height;

    radius = MIN(radius, MIN(box.width, box.height) / 2);
    if (radius <= 0) {
        add_rectangle(cr, box);
        return;
    }
    cairo_arc(cr, right - radius, box.y + radius, radius, -G_PI_2, 0);
    cairo_arc(cr, right - radius, bottom - radius, radius, 0, G_PI_2);
    cairo_arc(cr, box.x + radius, bottom - radius, radius, G_PI_2, G_PI);
    cairo_arc(cr, box.x + radius, box.y + radius, radius, G_PI, 3 * G_PI_2);
    cairo_close_path(cr);
}

static void add_points(cairo_t *cr, const ThaDrawList *list, const ThaShape *shape)
{
    for (guint i = 0; i < shape->n_points; i++) {
        ThaPoint point = g_array_index(list->points, ThaPoint, shape->first_point + i);

        cairo_line_to(cr, point.x, point.y);
    }
}

static void stroke(cairo_t *cr, const ThaShape *shape)
{
    static const struct {
        int count;
        double lengths[6];
    } dashes[THA_DASHES] = {
        {0, {0}}, {2, {7, 3}}, {2, {2, 2}}, {4, {9, 3, 2, 3}}, {2, {14, 4}}, {2, {4, 5}}, {6, {8, 2, 2, 2, 2, 2}},
    };

    cairo_set_dash(cr, dashes[shape->dash].lengths, dashes[shape->dash].count, 0);
    cairo_set_line_width(cr, shape->thickness);
    cairo_stroke(cr);
}

static cairo_pattern_t *new_hatch(ThaColor color)
{
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, HATCH_PERIOD * 16, HATCH_PERIOD);
    cairo_pattern_t *pattern = cairo_pattern_create_for_surface(image);
    cairo_t *cr = cairo_create(image);

    set_color(cr, color);
    for (int i = -1; i <= 16; i++) {
        cairo_move_to(cr, i * HATCH_PERIOD - 1, HATCH_PERIOD + 1);
        cairo_rel_line_to(cr, HATCH_PERIOD + 2, -(HATCH_PERIOD + 2));
    }
    cairo_set_line_width(cr, 1.5);
    cairo_stroke(cr);
    cairo_destroy(cr);
    cairo_surface_destroy(image);
    cairo_pattern_set_extend(pattern, CAIRO_EXTEND_REPEAT);
    return pattern;
}

typedef struct {
    const ThaDrawList *list;
    cairo_t *cr;
    cairo_pattern_t *hatch;
    ThaColor hatch_color;
} Painter;

static void paint_hatch(Painter *painter, const ThaShape *shape)
{
    if (!painter->hatch || painter->hatch_color != shape->color) {
        cairo_pattern_destroy(painter->hatch);
        painter->hatch = new_hatch(shape->color);
        painter->hatch_color = shape->color;
    }
    cairo_set_source(painter->cr, painter->hatch);
    add_rectangle(painter->cr, shape->box);
    cairo_fill(painter->cr);
}

static void paint_text(cairo_t *cr, const ThaShape *shape)
{
    gboolean cut = shape->box.width < shape->label->width;

    if (cut) {
        cairo_save(cr);
        add_rectangle(cr, tha_box_snap(shape->box));
        cairo_clip(cr);
    }
    cairo_move_to(cr, shape->box.x, shape->box.y);
    pango_cairo_show_layout(cr, shape->label->layout);
    cairo_new_path(cr);
    if (cut)
        cairo_restore(cr);
}

static void paint_shape(Painter *painter, const ThaShape *shape)
{
    cairo_t *cr = painter->cr;
    double half = shape->thickness / 2;

    set_color(cr, shape->color);
    switch (shape->kind) {
    case THA_SHAPE_BOX:
        add_rounded(cr, shape->box, shape->radius);
        cairo_fill(cr);
        break;
    case THA_SHAPE_OUTLINE:
        add_rounded(cr, tha_box_inset(shape->box, half, half), shape->radius - half);
        cairo_set_line_join(cr, CAIRO_LINE_JOIN_MITER);
        stroke(cr, shape);
        break;
    case THA_SHAPE_HATCH:
        paint_hatch(painter, shape);
        break;
    case THA_SHAPE_LINE:
        add_points(cr, painter->list, shape);
        cairo_set_line_join(cr, CAIRO_LINE_JOIN_BEVEL);
        stroke(cr, shape);
        break;
    case THA_SHAPE_POLYGON:
        add_points(cr, painter->list, shape);
        cairo_fill(cr);
        break;
    case THA_SHAPE_TEXT:
        paint_text(cr, shape);
        break;
    case THA_SHAPE_CLIP:
        cairo_restore(cr);
        cairo_save(cr);
        add_rectangle(cr, shape->box);
        cairo_clip(cr);
        break;
    }
}

void tha_paint(const ThaDrawList *list, cairo_t *cr, gboolean scalable)
{
    Painter painter = {.list = list, .cr = cr};

    cairo_save(cr);
    if (scalable)
        paint_tiles_as_paths(list, cr);
    else
        paint_tiles_as_image(list, cr);
    for (guint i = 0; i < list->shapes->len; i++)
        paint_shape(&painter, &g_array_index(list->shapes, ThaShape, i));
    cairo_restore(cr);
    cairo_pattern_destroy(painter.hatch);
}
