#include "chart/draw-list.h"

#include <math.h>

#define SMALLEST_TEXT 7

ThaDrawList *tha_draw_list_new(void)
{
    ThaDrawList *list = g_new0(ThaDrawList, 1);

    list->tiles = g_array_new(FALSE, FALSE, sizeof(ThaTile));
    list->shapes = g_array_new(FALSE, FALSE, sizeof(ThaShape));
    list->points = g_array_new(FALSE, FALSE, sizeof(ThaPoint));
    list->regions = g_array_new(FALSE, FALSE, sizeof(ThaRegion));
    list->labels = tha_labels_new();
    return list;
}

void tha_draw_list_free(ThaDrawList *list)
{
    g_array_unref(list->tiles);
    g_array_unref(list->shapes);
    g_array_unref(list->points);
    g_array_unref(list->regions);
    tha_labels_free(list->labels);
    g_free(list);
}

void tha_draw_list_reset(ThaDrawList *list, double width, double height, ThaColor background)
{
    list->bounds = list->clip = (ThaBox){0, 0, width, height};
    list->background = background;
    g_array_set_size(list->tiles, 0);
    g_array_set_size(list->shapes, 0);
    g_array_set_size(list->points, 0);
    g_array_set_size(list->regions, 0);
    tha_labels_trim(list->labels);
}

ThaBox tha_box_snap(ThaBox box)
{
    double left = floor(box.x + 0.5), top = floor(box.y + 0.5);

    return (ThaBox){left, top, floor(box.x + box.width + 0.5) - left, floor(box.y + box.height + 0.5) - top};
}

ThaBox tha_box_intersect(ThaBox a, ThaBox b)
{
    double left = MAX(a.x, b.x), right = MIN(a.x + a.width, b.x + b.width);
    double top = MAX(a.y, b.y), bottom = MIN(a.y + a.height, b.y + b.height);

    return (ThaBox){left, top, MAX(right - left, 0), MAX(bottom - top, 0)};
}

ThaBox tha_box_inset(ThaBox box, double dx, double dy)
{
    return (ThaBox){box.x + dx, box.y + dy, box.width - 2 * dx, box.height - 2 * dy};
}

gboolean tha_box_contains(ThaBox box, double x, double y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

static gboolean is_empty(ThaBox box)
{
    return !(box.width > 0 && box.height > 0);
}

/* Cairo's coordinates have 24 bits, and a zoomed box can be far larger. */
static void add_boxed(ThaDrawList *list, ThaShape shape)
{
    if (is_empty(tha_box_intersect(shape.box, list->clip)))
        return;
    shape.box = tha_box_snap(tha_box_intersect(shape.box, tha_box_inset(list->clip, -64, -64)));
    g_array_append_val(list->shapes, shape);
}

static void add_pointed(ThaDrawList *list, ThaShape shape, const ThaPoint *points, guint n_points)
{
    shape.first_point = list->points->len;
    shape.n_points = n_points;
    g_array_append_vals(list->points, points, n_points);
    g_array_append_val(list->shapes, shape);
}

void tha_draw_clip(ThaDrawList *list, ThaBox box)
{
    ThaShape shape = {.kind = THA_SHAPE_CLIP, .box = tha_box_snap(tha_box_intersect(box, list->bounds))};

    list->clip = shape.box;
    g_array_append_val(list->shapes, shape);
}

void tha_draw_tile(ThaDrawList *list, ThaBox box, ThaColor color)
{
    box = tha_box_snap(tha_box_intersect(box, list->clip));
    if (is_empty(box))
        return;
    ThaTile tile = {{(int)box.x, (int)box.y, (int)box.width, (int)box.height}, color};
    g_array_append_val(list->tiles, tile);
}

void tha_draw_box(ThaDrawList *list, ThaBox box, double radius, ThaColor color)
{
    add_boxed(list, (ThaShape){.kind = THA_SHAPE_BOX, .color = color, .box = box, .radius = radius});
}

void tha_draw_outline(ThaDrawList *list, ThaBox box, double radius, double thickness, ThaColor color)
{
    add_boxed(list, (ThaShape){THA_SHAPE_OUTLINE, color, box, .radius = radius, .thickness = thickness});
}

void tha_draw_hatch(ThaDrawList *list, ThaBox box, ThaColor color)
{
    add_boxed(list, (ThaShape){.kind = THA_SHAPE_HATCH, .color = color, .box = box});
}

void tha_draw_line(ThaDrawList *list, const ThaPoint *points, guint n_points, double thickness, guint dash,
                   ThaColor color)
{
    add_pointed(list, (ThaShape){THA_SHAPE_LINE, color, .thickness = thickness, .dash = dash}, points, n_points);
}

void tha_draw_polygon(ThaDrawList *list, const ThaPoint *points, guint n_points, ThaColor color)
{
    add_pointed(list, (ThaShape){.kind = THA_SHAPE_POLYGON, .color = color}, points, n_points);
}

static const ThaLabel *get_label(ThaDrawList *list, const char *text, ThaTextStyle style)
{
    return tha_labels_get(list->labels, text, style.size ? style.size : THA_TEXT_SIZE, style.bold);
}

double tha_draw_measure(ThaDrawList *list, const char *text, ThaTextStyle style)
{
    return get_label(list, text, style)->width;
}

static void add_label(ThaDrawList *list, const ThaLabel *label, ThaBox box, ThaColor color)
{
    ThaShape shape = {THA_SHAPE_TEXT, color, .label = label};

    shape.box = (ThaBox){round(box.x), round(box.y + (box.height - label->height) / 2), box.width, label->height};
    g_array_append_val(list->shapes, shape);
}

double tha_draw_text(ThaDrawList *list, ThaBox box, const char *text, ThaTextStyle style)
{
    if ((style.size && style.size < SMALLEST_TEXT) || is_empty(tha_box_intersect(box, list->clip)))
        return 0;

    const ThaLabel *label = get_label(list, text, style);
    if (label->width <= box.width) {
        box.x += (box.width - label->width) * style.align;
        box.width = label->width;
        add_label(list, label, box, style.color);
        return label->width;
    }

    const ThaLabel *ellipsis = get_label(list, "…", style);
    double kept = box.width > ellipsis->width ? tha_label_cut(label, box.width - ellipsis->width) : 0;
    if (kept < ellipsis->width)
        return 0;
    add_label(list, label, (ThaBox){box.x, box.y, kept, box.height}, style.color);
    add_label(list, ellipsis, (ThaBox){box.x + kept, box.y, ellipsis->width, box.height}, style.color);
    return kept + ellipsis->width;
}

void tha_draw_region(ThaDrawList *list, const ThaRegion *region)
{
    ThaRegion visible = *region;

    visible.box = tha_box_snap(tha_box_intersect(region->box, list->clip));
    if (!is_empty(visible.box))
        g_array_append_val(list->regions, visible);
}
