/* A chart's life, frames and items. Scrolling and zooming are in viewport.c. */
#include "chart/kind.h"
#include "chart/painter.h"
#include "report/table/text.h"

#include <math.h>

gpointer tha_chart_new(const ThaChartKind *kind, gsize size, const ThaTrace *trace, ThaNameStyle names)
{
    ThaChart *chart = g_malloc0(size);

    chart->kind = kind;
    chart->trace = tha_trace_ref(trace);
    chart->names = names;
    chart->width = 1200;
    chart->height = 600;
    chart->zoom = chart->min_zoom = chart->max_zoom = 1;
    chart->matches = g_hash_table_new(NULL, NULL);
    chart->palette = tha_palette_get(THA_THEME_LIGHT);
    return chart;
}

void tha_chart_free(ThaChart *chart)
{
    chart->kind->finalize(chart);
    g_clear_pointer(&chart->list, tha_draw_list_free);
    g_hash_table_unref(chart->matches);
    g_free(chart->search);
    tha_trace_unref(chart->trace);
    g_free(chart);
}

void tha_chart_set_repaint_func(ThaChart *chart, void (*func)(gpointer data), gpointer data)
{
    chart->repaint = func;
    chart->repaint_data = data;
    tha_chart_invalidate(chart);
}

gboolean tha_chart_is_loading(ThaChart *chart)
{
    /* It is the layout that asks for what is missing. */
    tha_chart_layout(chart);
    return chart->n_jobs > 0;
}

void tha_chart_invalidate(ThaChart *chart)
{
    chart->measured = chart->laid_out = FALSE;
}

gboolean tha_item_equal(const ThaItem *a, const ThaItem *b)
{
    return a->kind == b->kind && a->id == b->id && a->thread == b->thread && a->range.from == b->range.from &&
           a->range.to == b->range.to;
}

static const ThaRegion *find_region(const ThaDrawList *list, const ThaItem *item)
{
    for (guint i = 0; item->kind != THA_ITEM_NONE && i < list->regions->len; i++) {
        const ThaRegion *region = &g_array_index(list->regions, ThaRegion, i);

        if (!region->expander && tha_item_equal(&region->item, item))
            return region;
    }
    return NULL;
}

static void draw_marked_range(ThaChart *chart)
{
    const ThaPalette *palette = chart->palette;
    ThaBox plot = chart->plot;
    double left = tha_chart_x_at(chart, chart->marked.from), right = tha_chart_x_at(chart, chart->marked.to);
    ThaColor veil = tha_color_fade(palette->background, 0.62);

    tha_draw_clip(chart->list, plot);
    tha_draw_box(chart->list, (ThaBox){plot.x, plot.y, left - plot.x, plot.height}, 0, veil);
    tha_draw_box(chart->list, (ThaBox){right, plot.y, plot.x + plot.width - right, plot.height}, 0, veil);
    tha_draw_box(chart->list, (ThaBox){left - 1, plot.y, 2, plot.height}, 0, palette->accent);
    tha_draw_box(chart->list, (ThaBox){right - 1, plot.y, 2, plot.height}, 0, palette->accent);
}

static void draw_overlays(ThaChart *chart)
{
    ThaDrawList *list = chart->list;
    const ThaRegion *hovered = find_region(list, &chart->hovered), *selected = find_region(list, &chart->selected);

    if (tha_chart_has_time(chart) && chart->marked.to > chart->marked.from)
        draw_marked_range(chart);
    tha_draw_clip(list, list->bounds);
    if (hovered)
        tha_draw_box(list, hovered->box, hovered->radius, tha_color_fade(chart->palette->text, 0.1));
    if (selected) {
        ThaBox box = selected->box.width < 6 ? tha_box_inset(selected->box, -2, 0) : selected->box;

        tha_draw_outline(list, box, selected->radius, 2, chart->palette->accent);
    }
}

const ThaDrawList *tha_chart_layout(ThaChart *chart)
{
    tha_chart_measure(chart);
    if (!chart->laid_out) {
        tha_draw_list_reset(chart->list, chart->width, chart->height, chart->palette->background);
        chart->kind->layout(chart);
        draw_overlays(chart);
        chart->laid_out = TRUE;
    }
    return chart->list;
}

void tha_chart_set_theme(ThaChart *chart, ThaTheme theme)
{
    chart->laid_out &= chart->palette->theme == theme;
    chart->palette = tha_palette_get(theme);
}

void tha_chart_paint(ThaChart *chart, cairo_t *cr, ThaTheme theme)
{
    tha_chart_set_theme(chart, theme);
    tha_paint(tha_chart_layout(chart), cr, FALSE);
}

static const ThaRegion *region_at(ThaChart *chart, double x, double y)
{
    const GArray *regions = tha_chart_layout(chart)->regions;

    for (guint i = regions->len; i-- > 0;)
        if (tha_box_contains(g_array_index(regions, ThaRegion, i).box, x, y))
            return &g_array_index(regions, ThaRegion, i);
    return NULL;
}

gboolean tha_chart_item_at(ThaChart *chart, double x, double y, ThaItem *item)
{
    const ThaRegion *region = region_at(chart, x, y);

    *item = region ? region->item : (ThaItem){0};
    return region != NULL;
}

gboolean tha_chart_is_expander_at(ThaChart *chart, double x, double y)
{
    const ThaRegion *region = region_at(chart, x, y);

    return region && region->expander;
}

gboolean tha_chart_item_box(ThaChart *chart, const ThaItem *item, cairo_rectangle_t *box)
{
    const ThaRegion *region = find_region(tha_chart_layout(chart), item);

    if (region)
        *box = region->box;
    return region != NULL;
}

GArray *tha_chart_visible_items(ThaChart *chart)
{
    const GArray *regions = tha_chart_layout(chart)->regions;
    GArray *items = g_array_new(FALSE, FALSE, sizeof(ThaItem));

    for (guint i = 0; i < regions->len; i++)
        if (!g_array_index(regions, ThaRegion, i).expander)
            g_array_append_val(items, g_array_index(regions, ThaRegion, i).item);
    return items;
}

char *tha_chart_tooltip(ThaChart *chart, const ThaItem *item)
{
    GString *text = g_string_new(NULL);

    tha_chart_measure(chart);
    if (item->kind != THA_ITEM_NONE)
        chart->kind->explain(chart, item, text);
    return g_string_free(text, FALSE);
}

char *tha_chart_describe(ThaChart *chart, const ThaItem *item)
{
    g_autofree char *tooltip = tha_chart_tooltip(chart, item);
    g_auto(GStrv) lines = g_strsplit(tooltip, "\n", -1);

    return g_strjoinv(" · ", lines);
}

gboolean tha_chart_hover(ThaChart *chart, double x, double y)
{
    ThaItem item;

    tha_chart_item_at(chart, x, y, &item);
    if (tha_item_equal(&item, &chart->hovered))
        return FALSE;
    chart->hovered = item;
    chart->laid_out = FALSE;
    return TRUE;
}

void tha_chart_select(ThaChart *chart, const ThaItem *item)
{
    chart->selected = item ? *item : (ThaItem){0};
    chart->laid_out = FALSE;
}

const ThaItem *tha_chart_selected(const ThaChart *chart)
{
    return &chart->selected;
}

/* Infinite if `to` is not that way. Sideways, only boxes in the same row count. */
static double distance(ThaBox from, ThaBox to, ThaMove move)
{
    double middle = from.x + from.width / 2;
    double aside = MAX(0, MAX(to.x - middle, middle - (to.x + to.width)));
    gboolean in_row = to.y < from.y + from.height && from.y < to.y + to.height;

    switch (move) {
    case THA_MOVE_LEFT:
        return in_row && to.x < from.x ? from.x - to.x : INFINITY;
    case THA_MOVE_RIGHT:
        return in_row && to.x > from.x ? to.x - from.x : INFINITY;
    case THA_MOVE_UP:
        return !in_row && to.y < from.y ? 8 * (from.y - to.y) + aside : INFINITY;
    default:
        return !in_row && to.y > from.y ? 8 * (to.y - from.y) + aside : INFINITY;
    }
}

static gboolean select_nearest(ThaChart *chart, ThaBox from, ThaMove move)
{
    const GArray *regions = tha_chart_layout(chart)->regions;
    const ThaRegion *nearest = NULL;
    double least = INFINITY;

    for (guint i = 0; i < regions->len; i++) {
        const ThaRegion *region = &g_array_index(regions, ThaRegion, i);
        double away = distance(from, region->box, move);

        if (away < least && !region->expander && !tha_item_equal(&region->item, &chart->selected)) {
            least = away;
            nearest = region;
        }
    }
    if (nearest)
        tha_chart_select(chart, &nearest->item);
    return nearest != NULL;
}

static gboolean move_by_geometry(ThaChart *chart, ThaMove move)
{
    ThaAxis axis = move == THA_MOVE_LEFT || move == THA_MOVE_RIGHT ? THA_AXIS_X : THA_AXIS_Y;
    ThaScroll before = tha_chart_scroll(chart, axis);
    ThaBox from;

    if (!tha_chart_item_box(chart, &chart->selected, &from))
        return select_nearest(chart, (ThaBox){0, -1, 0, 0}, THA_MOVE_DOWN);
    if (select_nearest(chart, from, move))
        return TRUE;

    double step = move == THA_MOVE_LEFT || move == THA_MOVE_UP ? -before.page / 2 : before.page / 2;
    tha_chart_scroll_to(chart, axis, before.offset + step);
    double moved = tha_chart_scroll(chart, axis).offset - before.offset;
    *(axis == THA_AXIS_X ? &from.x : &from.y) -= moved;
    return moved != 0 && select_nearest(chart, from, move);
}

gboolean tha_chart_move(ThaChart *chart, ThaMove move)
{
    tha_chart_measure(chart);
    return chart->kind->move ? chart->kind->move(chart, move) : move_by_geometry(chart, move);
}

gboolean tha_chart_act(ThaChart *chart, const ThaItem *item, ThaAction action)
{
    ThaItem copy = *item; /* it may be the selection, which acting can change */

    tha_chart_measure(chart);
    if (item->kind == THA_ITEM_NONE || !chart->kind->act || !chart->kind->act(chart, &copy, action))
        return FALSE;
    tha_chart_invalidate(chart);
    return TRUE;
}

void tha_chart_search(ThaChart *chart, const char *text)
{
    char *folded = text && *text ? g_utf8_casefold(text, -1) : NULL;

    g_free(chart->search);
    chart->search = folded;
    g_hash_table_remove_all(chart->matches);
    tha_chart_invalidate(chart);
}

gboolean tha_chart_highlight(ThaChart *chart, const ThaQuery *query, GError **error)
{
    g_autofree guint8 *selected = tha_query_select_functions(query, chart->trace, error);

    if (!selected)
        return FALSE;
    tha_chart_search(chart, query->function);
    for (guint i = 0; query->function && i < chart->trace->n_functions; i++)
        g_hash_table_insert(chart->matches, chart->trace->functions[i], selected[i] ? chart : NULL);
    return TRUE;
}

gboolean tha_chart_matches(ThaChart *chart, const ThaFunction *function)
{
    gpointer known;

    if (!chart->search || !function)
        return FALSE;
    if (g_hash_table_lookup_extended(chart->matches, function, NULL, &known))
        return known != NULL;

    g_autofree char *safe = tha_text_safe(tha_function_get_name(function, chart->names));
    g_autofree char *folded = g_utf8_casefold(safe, -1);
    gboolean matches = strstr(folded, chart->search) != NULL;
    g_hash_table_insert(chart->matches, (gpointer)function, matches ? chart : NULL);
    return matches;
}

ThaColor tha_chart_function_color(ThaChart *chart, const ThaFunction *function, ThaColor usual)
{
    if (!chart->search)
        return usual;
    if (tha_chart_matches(chart, function))
        return chart->palette->match;
    return tha_color_mix(usual, chart->palette->band, 0.65);
}
