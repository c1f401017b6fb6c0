#include "chart/glyphs.h"

#include <math.h>

#include "chart/glyph-tree.h"
#include "chart/legend.h"
#include "chart/parts.h"
#include "chart/words.h"
#include "report/table/text.h"

/* At a zoom of 1. */
#define MIN_PITCH 140
#define MAX_PITCH 232
#define COLUMN_GAP 10
#define HEAD_HEIGHT 49 /* of a program, process or thread */
#define LEVEL_PITCH 65
#define ROOT_WIDTH 280
#define FUNCTION_HEIGHT 26
#define FUNCTION_PITCH 29
#define FUNCTION_INDENT 16

typedef struct {
    ThaChart chart;
    ThaGlyphTree tree;
    guint32 states;
    double pitch; /* of columns, at a zoom of 1 */
} Glyphs;

/* ---- Geometry, in the content's pixels ---- */

static GArray *new_legend(const Glyphs *self)
{
    GArray *legend = tha_legend_new();

    tha_legend_add_states(legend, self->chart.palette, self->states);
    return legend;
}

static double functions_top(const Glyphs *self)
{
    return THA_MARGIN + (self->tree.n_levels - 1) * LEVEL_PITCH + HEAD_HEIGHT + 5;
}

static void measure(ThaChart *chart)
{
    Glyphs *self = (Glyphs *)chart;
    g_autoptr(GArray) legend = new_legend(self);
    guint n_columns = self->tree.root.n_columns;
    double margins = 2 * THA_MARGIN - COLUMN_GAP;

    self->pitch = CLAMP(floor((chart->width - margins) / n_columns), MIN_PITCH, MAX_PITCH);
    chart->plot = (ThaBox){0, 0, chart->width, MAX(chart->height - tha_legend_height(chart, legend), 1)};
    chart->total[THA_AXIS_X] = MAX(margins + n_columns * self->pitch, ROOT_WIDTH + 2 * THA_MARGIN) * chart->zoom;
    chart->total[THA_AXIS_Y] = (functions_top(self) + self->tree.longest_column * FUNCTION_PITCH + 2) * chart->zoom;
    chart->unit[THA_AXIS_X] = chart->unit[THA_AXIS_Y] = chart->zoom;
}

static double column_left(const Glyphs *self, double column)
{
    const ThaChart *chart = &self->chart;
    double columns = (self->tree.root.n_columns * self->pitch - COLUMN_GAP) * chart->zoom;

    return (MAX(chart->total[THA_AXIS_X], chart->width) - columns) / 2 + column * self->pitch * chart->zoom;
}

/* A glyph above many columns stays over those that are in view. */
static ThaBox content_box(const Glyphs *self, const ThaGlyph *glyph)
{
    double zoom = self->chart.zoom, width = (self->pitch - COLUMN_GAP) * zoom;
    double left = column_left(self, glyph->column);

    if (glyph->item.kind == THA_ITEM_FUNCTION)
        return (ThaBox){left + FUNCTION_INDENT * zoom, (functions_top(self) + glyph->place * FUNCTION_PITCH) * zoom,
                        width - FUNCTION_INDENT * zoom, FUNCTION_HEIGHT * zoom};

    double right = column_left(self, glyph->column + glyph->n_columns) - COLUMN_GAP * zoom;
    double view = -tha_chart_edge(&self->chart, THA_AXIS_X);
    double middle = (MAX(left, view) + MIN(right, view + self->chart.width)) / 2;

    width = glyph->parent ? MIN(right - left, MAX_PITCH * zoom) : ROOT_WIDTH * zoom;
    middle = right - left > width ? CLAMP(middle, left + width / 2, right - width / 2) : (left + right) / 2;
    return (ThaBox){middle - width / 2, (THA_MARGIN + glyph->level * LEVEL_PITCH) * zoom, width,
                    HEAD_HEIGHT * zoom};
}

static ThaBox view_box(const Glyphs *self, const ThaGlyph *glyph)
{
    ThaBox box = content_box(self, glyph);

    box.x += tha_chart_edge(&self->chart, THA_AXIS_X);
    box.y += tha_chart_edge(&self->chart, THA_AXIS_Y);
    return tha_box_snap(box);
}

/* ---- Words ---- */

static ThaValue cpu_share(const Glyphs *self, const ThaCosts *costs)
{
    ThaSubject subject = tha_subject_of(self->tree.profile, costs, NULL);

    return tha_metric_get(tha_metric_find("cpu_pct", NULL), &subject);
}

static char *get_title(const Glyphs *self, const ThaItem *item)
{
    switch (item->kind) {
    case THA_ITEM_PROGRAM:
        return g_strdup(self->chart.trace->name);
    case THA_ITEM_PROCESS:
        if (item->process->rank >= 0)
            return g_strdup_printf("rank %d  %s", item->process->rank, item->process->name);
        return g_strdup_printf("%u  %s", item->process->pid, item->process->name);
    case THA_ITEM_THREAD:
        return tha_thread_caption(item->thread);
    default:
        return g_strdup(tha_function_get_name(item->function, self->chart.names));
    }
}

static void explain(ThaChart *chart, const ThaItem *item, GString *out)
{
    Glyphs *self = (Glyphs *)chart;
    const ThaGlyph *glyph = tha_glyph_tree_find(&self->tree, item);
    const ThaCosts *costs = glyph->costs;
    g_autofree char *title = get_title(self, &glyph->item);
    ThaValue share = cpu_share(self, costs);

    item = &glyph->item;
    if (item->kind == THA_ITEM_THREAD)
        tha_explain_thread(out, item->thread);
    else
        tha_text_append_safe(out, title);
    if (item->kind == THA_ITEM_FUNCTION) {
        g_string_append(out, "\nin ");
        tha_explain_thread(out, item->thread);
    }
    if (share.known) {
        g_string_append_c(out, '\n');
        tha_value_append(out, share, THA_UNIT_PERCENT);
        g_string_append(out, " of the program's CPU time");
    }
    if (item->kind != THA_ITEM_FUNCTION)
        g_string_append_printf(out, "\nElapsed: %s", tha_format_time(costs->value[THA_COST_WALL]).text);
    else if (costs->counted && item->function->kind == THA_FUNCTION_CODE)
        g_string_append_printf(out, "\nCalls: %s",
                               tha_format(THA_UNIT_COUNT, (double)costs->value[THA_COST_CALLS]).text);
    tha_explain_states(out, costs->value, costs->estimated ? 1U << THA_COST_CPU : 0);
}

/* ---- Drawing ---- */

static ThaTextStyle text_style(const ThaChart *chart, ThaColor color, double size, gboolean bold)
{
    return (ThaTextStyle){color, (guint)lround(size * chart->zoom), bold, 0};
}

static void draw_bar(ThaChart *chart, ThaBox bar, const ThaCosts *costs, double opacity)
{
    double all = 0, before = 0;

    for (ThaCost state = THA_COST_FIRST_STATE; state <= THA_COST_LAST_STATE; state++)
        all += (double)costs->value[state];
    if (all == 0)
        tha_draw_box(chart->list, bar, 0, chart->palette->grid);
    for (ThaCost state = THA_COST_FIRST_STATE; all > 0 && state <= THA_COST_LAST_STATE; state++) {
        double width = bar.width * (double)costs->value[state] / all;

        if (width > 0.1)
            tha_draw_box(chart->list, (ThaBox){bar.x + before, bar.y, width, bar.height}, 0,
                         tha_color_fade(tha_palette_state(chart->palette, state), opacity));
        before += width;
    }
}

/* The text at the right end of a line. Returns the rest of the line. */
static ThaBox draw_trailing(ThaChart *chart, ThaBox line, const char *text, ThaTextStyle style)
{
    style.align = 1;
    line.width -= tha_draw_text(chart->list, line, text, style) + 5 * chart->zoom;
    return line;
}

static void draw_function(Glyphs *self, const ThaGlyph *glyph, ThaBox inside, const char *title, const char *share)
{
    ThaChart *chart = &self->chart;
    double zoom = chart->zoom;
    ThaBox line = {inside.x, inside.y + zoom, inside.width, 17 * zoom};
    ThaBox bar = {inside.x, inside.y + 18 * zoom, inside.width, 4 * zoom};
    gboolean is_code = glyph->item.function->kind == THA_FUNCTION_CODE;

    line = draw_trailing(chart, line, share, text_style(chart, chart->palette->dim_text, 11, FALSE));
    tha_draw_name(chart, line, title,
                  text_style(chart, is_code ? chart->palette->text : chart->palette->dim_text, 12, FALSE));
    /* Faint for a function that has under a hundredth of its thread's time, whatever it does with it. */
    gboolean matters = glyph->costs->value[THA_COST_WALL] >= glyph->parent->costs->value[THA_COST_WALL] / 100;
    draw_bar(chart, bar, glyph->costs, matters ? 1 : 0.3);
}

static void draw_head(Glyphs *self, const ThaGlyph *glyph, ThaBox inside, const char *title, const char *share)
{
    ThaChart *chart = &self->chart;
    const ThaPalette *palette = chart->palette;
    double zoom = chart->zoom, indent = 14 * zoom;
    ThaBox first = {inside.x + indent, inside.y + 3 * zoom, inside.width - indent, 18 * zoom};
    ThaBox second = {inside.x, inside.y + 20 * zoom, inside.width, 15 * zoom};
    ThaTextStyle small = text_style(chart, palette->dim_text, 11, FALSE);
    g_autofree char *cpu = *share ? g_strconcat(share, " CPU", NULL) : g_strdup("");

    tha_draw_expander(chart, (ThaPoint){inside.x + 4 * zoom, first.y + first.height / 2}, 8 * zoom,
                      glyph->children != NULL);
    tha_draw_text(chart->list, first, title, text_style(chart, palette->text, 13, TRUE));
    second = draw_trailing(chart, second, tha_format_time(glyph->costs->value[THA_COST_WALL]).text, small);
    small.color = palette->text;
    tha_draw_text(chart->list, second, cpu, small);
    draw_bar(chart, (ThaBox){inside.x, inside.y + 36 * zoom, inside.width, 7 * zoom}, glyph->costs, 1);
    tha_draw_region(
        chart->list,
        &(ThaRegion){glyph->item, {inside.x - 8 * zoom, inside.y, 22 * zoom, 24 * zoom}, .expander = TRUE});
}

static void draw_glyph(Glyphs *self, const ThaGlyph *glyph, ThaBox box)
{
    ThaChart *chart = &self->chart;
    const ThaPalette *palette = chart->palette;
    gboolean is_function = glyph->item.kind == THA_ITEM_FUNCTION;
    /* Curves are slow to paint, and there are many glyphs when they are small. */
    double radius = chart->zoom < 0.75 ? 0 : (is_function ? 4 : 6) * chart->zoom;
    g_autofree char *title = get_title(self, &glyph->item);
    g_autofree char *share = tha_value_format(cpu_share(self, glyph->costs), THA_UNIT_PERCENT);
    ThaColor fill = palette->card;

    if (tha_chart_matches(chart, glyph->item.function))
        fill = tha_color_mix(fill, palette->match, 0.3);
    else if (glyph->item.id == chart->selected.id)
        fill = tha_color_mix(fill, palette->accent, 0.12);
    tha_draw_box(chart->list, box, radius, tha_color_mix(palette->grid, palette->line, is_function ? 0.25 : 0.7));
    tha_draw_box(chart->list, tha_box_inset(box, 1, 1), MAX(radius - 1, 0), fill);
    tha_draw_region(chart->list, &(ThaRegion){glyph->item, box, .radius = radius});
    (is_function ? draw_function : draw_head)(self, glyph, tha_box_inset(box, 8 * chart->zoom, 0), title, share);
}

static void draw_connector(ThaChart *chart, double x, double y, double to_x, double to_y)
{
    ThaBox box = {floor(MIN(x, to_x)), floor(y), floor(fabs(to_x - x)) + 1, floor(to_y) - floor(y) + 1};

    tha_draw_tile(chart->list, box, chart->palette->line);
}

static void draw_functions(Glyphs *self, const ThaGlyph *thread, ThaBox above)
{
    ThaChart *chart = &self->chart;
    ThaBox last = view_box(self, tha_glyph_get_child(thread, thread->children->len - 1));
    double trunk = floor(above.x + FUNCTION_INDENT * chart->zoom / 2);
    double first = (chart->origin[THA_AXIS_Y] - functions_top(self)) / FUNCTION_PITCH;

    draw_connector(chart, trunk, above.y + above.height, trunk, last.y + last.height / 2);
    for (guint place = (guint)MAX(first, 0); place < thread->children->len; place++) {
        const ThaGlyph *glyph = tha_glyph_get_child(thread, place);
        ThaBox box = view_box(self, glyph);

        if (box.y > chart->plot.height)
            break;
        draw_connector(chart, trunk, box.y + box.height / 2, box.x, box.y + box.height / 2);
        draw_glyph(self, glyph, box);
    }
}

static double middle_of(const Glyphs *self, const ThaGlyph *glyph)
{
    ThaBox box = view_box(self, glyph);

    return floor(box.x + box.width / 2);
}

/* Draws the lines to the glyph's children, and queues those that are in view. */
static void draw_branches(Glyphs *self, const ThaGlyph *glyph, ThaBox box, GQueue *queue)
{
    ThaChart *chart = &self->chart;
    double bottom = box.y + box.height, gap = (LEVEL_PITCH - HEAD_HEIGHT) * chart->zoom, rail = bottom + gap / 2;
    double middle = middle_of(self, glyph), edge = tha_chart_edge(chart, THA_AXIS_X);
    double left = MIN(middle, middle_of(self, tha_glyph_get_child(glyph, 0)));
    double right = MAX(middle, middle_of(self, tha_glyph_get_child(glyph, glyph->children->len - 1)));

    draw_connector(chart, middle, bottom, middle, rail);
    draw_connector(chart, left, rail, right, rail);
    for (guint place = 0; place < glyph->children->len; place++) {
        const ThaGlyph *child = tha_glyph_get_child(glyph, place);

        if (edge + column_left(self, child->column) > chart->width)
            break;
        if (edge + column_left(self, child->column + child->n_columns) > 0) {
            draw_connector(chart, middle_of(self, child), rail, middle_of(self, child), bottom + gap);
            g_queue_push_tail(queue, (gpointer)child);
        }
    }
}

static void layout(ThaChart *chart)
{
    Glyphs *self = (Glyphs *)chart;
    g_autoptr(GArray) legend = new_legend(self);
    GQueue queue = G_QUEUE_INIT;

    tha_draw_clip(chart->list, chart->plot);
    for (const ThaGlyph *glyph = &self->tree.root; glyph; glyph = g_queue_pop_head(&queue)) {
        ThaBox box = view_box(self, glyph);

        draw_glyph(self, glyph, box);
        if (tha_glyph_count_children(glyph) == 0)
            continue;
        if (glyph->item.kind == THA_ITEM_THREAD)
            draw_functions(self, glyph, box);
        else
            draw_branches(self, glyph, box, &queue);
    }
    tha_legend_draw(chart, legend);
}

/* ---- Acting ---- */

static void update(Glyphs *self)
{
    ThaChart *chart = &self->chart;

    tha_glyph_tree_update(&self->tree);
    if (chart->selected.kind != THA_ITEM_NONE)
        chart->selected = tha_glyph_tree_find(&self->tree, &chart->selected)->item;
    tha_chart_invalidate(chart);
}

static gboolean act(ThaChart *chart, const ThaItem *item, ThaAction action)
{
    Glyphs *self = (Glyphs *)chart;

    if (action == THA_ACTION_TOGGLE && item->kind != THA_ITEM_FUNCTION)
        tha_glyph_choices_toggle(&self->tree.choices, item);
    else if (action == THA_ACTION_HIDE && item->kind != THA_ITEM_PROGRAM)
        tha_glyph_choices_hide(&self->tree.choices, item);
    else
        return FALSE;
    update(self);
    return TRUE;
}

static const ThaGlyph *sibling(const ThaGlyph *glyph, int step)
{
    guint place = glyph->place + step;

    return glyph->parent && place < glyph->parent->children->len ? tha_glyph_get_child(glyph->parent, place) : NULL;
}

/* The next glyph to the left or right: at the same height if there is one, else the nearest above that. */
static const ThaGlyph *beside(const ThaGlyph *glyph, int step)
{
    const ThaGlyph *from = glyph->item.kind == THA_ITEM_FUNCTION ? glyph->parent : glyph;

    while (from->parent && !sibling(from, step))
        from = from->parent;

    const ThaGlyph *next = sibling(from, step);
    while (next && next->level < glyph->level && tha_glyph_count_children(next)) {
        guint last = next->children->len - 1;

        if (next->item.kind == THA_ITEM_THREAD)
            next = tha_glyph_get_child(next, MIN(glyph->place, last));
        else
            next = tha_glyph_get_child(next, step < 0 ? last : 0);
    }
    return next;
}

static const ThaGlyph *neighbour(const ThaGlyph *glyph, ThaMove move)
{
    gboolean is_function = glyph->item.kind == THA_ITEM_FUNCTION;

    switch (move) {
    case THA_MOVE_UP:
        return is_function && glyph->place > 0 ? sibling(glyph, -1) : glyph->parent;
    case THA_MOVE_DOWN:
        if (is_function)
            return sibling(glyph, 1);
        return tha_glyph_count_children(glyph) ? tha_glyph_get_child(glyph, 0) : NULL;
    default:
        return beside(glyph, move == THA_MOVE_LEFT ? -1 : 1);
    }
}

static gboolean move_selection(ThaChart *chart, ThaMove move)
{
    Glyphs *self = (Glyphs *)chart;
    const ThaGlyph *glyph = tha_glyph_tree_find(&self->tree, &chart->selected);

    if (chart->selected.kind != THA_ITEM_NONE)
        glyph = neighbour(glyph, move);
    if (!glyph)
        return FALSE;
    tha_chart_select(chart, &glyph->item);
    tha_chart_reveal(chart, tha_box_inset(content_box(self, glyph), -THA_MARGIN, -THA_MARGIN));
    return TRUE;
}

static void inherit(ThaChart *chart, const ThaChart *old)
{
    tha_glyph_choices_copy(&((Glyphs *)chart)->tree.choices, &((const Glyphs *)old)->tree.choices);
    chart->selected = old->selected;
    update((Glyphs *)chart);
}

static void finalize(ThaChart *chart)
{
    tha_glyph_tree_clear(&((Glyphs *)chart)->tree);
}

static const ThaChartKind glyphs_kind = {measure, layout, explain, finalize, act, move_selection, inherit};

ThaChart *tha_glyphs_new(const ThaProfile *profile, ThaNameStyle names)
{
    Glyphs *self = tha_chart_new(&glyphs_kind, sizeof *self, profile->trace, names);

    tha_glyph_tree_init(&self->tree, profile);
    for (guint i = 0; i < profile->n_threads; i++)
        for (guint row = 0; row < profile->threads[i]->n_functions; row++)
            self->states |= tha_states_present(profile->threads[i]->functions[row].own);
    self->chart.selected = self->tree.root.item;
    self->chart.min_zoom = 0.4;
    self->chart.max_zoom = 2.5;
    return &self->chart;
}

void tha_glyphs_set_order(ThaChart *chart, ThaGlyphOrder order)
{
    Glyphs *self = (Glyphs *)chart;

    if (self->tree.choices.order == order)
        return;
    self->tree.choices.order = order;
    update(self);
}

void tha_glyphs_set_filters(ThaChart *chart, double min_thread_cpu, double min_function_cpu)
{
    ThaGlyphChoices *choices = &((Glyphs *)chart)->tree.choices;

    if (choices->min_thread_cpu == min_thread_cpu && choices->min_function_cpu == min_function_cpu)
        return;
    choices->min_thread_cpu = min_thread_cpu;
    choices->min_function_cpu = min_function_cpu;
    update((Glyphs *)chart);
}

guint tha_glyphs_count_hidden(ThaChart *chart)
{
    return g_hash_table_size(((Glyphs *)chart)->tree.choices.hidden);
}

void tha_glyphs_show_hidden(ThaChart *chart)
{
    g_hash_table_remove_all(((Glyphs *)chart)->tree.choices.hidden);
    update((Glyphs *)chart);
}
