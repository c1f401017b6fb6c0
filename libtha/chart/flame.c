#include "chart/flame.h"

#include <math.h>

#include "chart/flame-tree.h"
#include "chart/legend.h"
#include "chart/parts.h"
#include "chart/words.h"
#include "report/table/columns.h"
#include "report/table/text.h"

#define ROW_HEIGHT 21
#define SLACK 1e-4  /* of the view, for rounding */
#define NARROWEST 3 /* pixels: narrower frames are drawn together */

typedef struct {
    ThaChart chart;
    ThaFlameTree tree;
    const ThaMetric *metric;
    ThaTrace *base; /* in a differential graph */
    char *root_name;
    char *counted_search; /* the search that `matched` is for */
    double matched;
} Flame;

static const ThaFlameFrame *get_frame(const Flame *self, guint64 index)
{
    return tha_flame_tree_get(&self->tree, (guint32)index);
}

/* Those with a frame of at least half a pixel. */
static guint count_rows(const Flame *self)
{
    GArray *widest = self->tree.widest;
    double least = get_frame(self, 0)->width / (2 * self->chart.width * self->chart.zoom);
    guint low = 1, high = widest->len;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (g_array_index(widest, double, middle) < least)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static GArray *new_legend(const Flame *self)
{
    const ThaPalette *palette = self->chart.palette;
    ThaKey keys[] = {{"More than in the base run", .color = palette->more},
                     {"The same", .color = palette->neutral},
                     {"Less", .color = palette->less}};

    return g_array_append_vals(tha_legend_new(), keys, G_N_ELEMENTS(keys));
}

static void measure(ThaChart *chart)
{
    Flame *self = (Flame *)chart;
    g_autoptr(GArray) legend = new_legend(self);
    double below = self->base ? tha_legend_height(chart, legend) : THA_MARGIN;

    tha_chart_set_stretching(chart,
                             (ThaBox){THA_MARGIN, THA_HEADING_HEIGHT, chart->width - 2 * THA_MARGIN,
                                      chart->height - THA_HEADING_HEIGHT - below},
                             MAX(count_rows(self), 3) * (double)ROW_HEIGHT);
}

/* In the content's pixels. */
static ThaBox frame_box(const Flame *self, const ThaFlameFrame *frame)
{
    double scale = self->chart.total[THA_AXIS_X] / MAX(get_frame(self, 0)->width, 1);

    return (ThaBox){frame->left * scale, (double)frame->row * ROW_HEIGHT, frame->width * scale, ROW_HEIGHT};
}

static ThaItem frame_item(const Flame *self, guint32 index)
{
    const ThaFlameFrame *frame = get_frame(self, index);
    ThaItemKind kind = frame->function ? THA_ITEM_FUNCTION : frame->thread ? THA_ITEM_THREAD : THA_ITEM_PROGRAM;

    return (ThaItem){kind, frame->thread ? frame->thread->process : NULL, frame->thread,
                     frame->only_base ? NULL : frame->function, .id = index};
}

static char *frame_name(const Flame *self, const ThaFlameFrame *frame)
{
    if (frame->function)
        return g_strdup(tha_function_get_name(frame->function, self->chart.names));
    if (frame->row > 0)
        return tha_thread_caption(frame->thread);
    /* The first thread has the program's name too. */
    return g_strdup(frame->n_children && !get_frame(self, 1)->function ? "All threads" : self->root_name);
}

static ThaColor frame_color(Flame *self, const ThaFlameFrame *frame)
{
    const ThaPalette *palette = self->chart.palette;
    ThaColor color = tha_palette_function(palette, frame->function);

    if (self->base) {
        double before = frame->incl[THA_RUN_BASE], after = frame->incl[THA_RUN_NEW];
        double change = (after - before) / MAX(before, after);

        /* Doubling or halving gives the full colour. */
        color = tha_color_mix(palette->neutral, change > 0 ? palette->more : palette->less, 2 * fabs(change));
    }
    return tha_chart_function_color(&self->chart, frame->function, color);
}

static void draw_row(Flame *self, guint32 row)
{
    ThaChart *chart = &self->chart;
    double left = tha_chart_edge(chart, THA_AXIS_X), top = tha_chart_edge(chart, THA_AXIS_Y);
    double per_pixel = get_frame(self, 0)->width / chart->total[THA_AXIS_X];
    guint32 end = tha_flame_tree_row_start(&self->tree, row + 1);
    guint32 index = tha_flame_tree_search(&self->tree, tha_flame_tree_row_start(&self->tree, row), end,
                                          (chart->plot.x - left) * per_pixel);

    while (index < end) {
        const ThaFlameFrame *frame = get_frame(self, index);
        ThaBox box = frame_box(self, frame);
        guint32 next = index + 1;

        box.x += left;
        box.y += top;
        if (box.x >= chart->plot.x + chart->plot.width)
            break;
        if (box.width < NARROWEST) {
            next = tha_flame_tree_search(&self->tree, next, end, frame->left + NARROWEST * per_pixel);
            const ThaFlameFrame *last = get_frame(self, next - 1);
            box.width = MAX((last->left + last->width - frame->left) / per_pixel, 1);
        }

        g_autofree char *name = box.width > 4 * NARROWEST ? frame_name(self, frame) : NULL;
        tha_draw_frame(chart, box, frame_color(self, frame), name);
        tha_draw_region(chart->list, &(ThaRegion){frame_item(self, index), .box = box});
        index = next;
    }
}

static void append_amount(GString *out, const Flame *self, const ThaFlameFrame *frame, double amount)
{
    tha_value_append(out, tha_value_estimated(tha_value_integer(llround(amount)), frame->estimated),
                     self->metric->base->unit);
}

/* The width under the matching frames, with recursion counted once. */
static double measure_matches(Flame *self)
{
    guint n_frames = self->tree.frames->len;
    g_autofree bool *covered = g_new0(bool, n_frames);
    double matched = 0;

    for (guint32 i = 1; i < n_frames; i++) {
        const ThaFlameFrame *frame = get_frame(self, i);

        covered[i] = covered[frame->parent] || tha_chart_matches(&self->chart, frame->function);
        if (covered[i] && !covered[frame->parent])
            matched += frame->width;
    }
    return matched;
}

static void draw_heading(Flame *self)
{
    const ThaFlameFrame *root = get_frame(self, 0);
    g_autoptr(GString) remark = g_string_new(NULL);

    if (self->base) {
        append_amount(remark, self, root, root->incl[THA_RUN_BASE]);
        g_string_append(remark, " in the base run, then ");
    }
    append_amount(remark, self, root, root->incl[THA_RUN_NEW]);
    g_string_append_printf(remark, " in %s", self->root_name);
    if (self->chart.search && root->width > 0) {
        if (g_strcmp0(self->chart.search, self->counted_search) != 0) {
            g_free(self->counted_search);
            self->counted_search = g_strdup(self->chart.search);
            self->matched = measure_matches(self);
        }
        g_string_append_printf(remark, " · %s in functions that match",
                               tha_format(THA_UNIT_PERCENT, 100 * self->matched / root->width).text);
    }
    tha_draw_heading(&self->chart, self->metric->base->title, remark->str);
}

static void layout(ThaChart *chart)
{
    Flame *self = (Flame *)chart;
    g_autoptr(GArray) legend = new_legend(self);
    double first = chart->origin[THA_AXIS_Y] / ROW_HEIGHT, last = first + chart->plot.height / ROW_HEIGHT;

    draw_heading(self);
    if (self->base)
        tha_legend_draw(chart, legend);
    tha_draw_clip(chart->list, chart->plot);
    if (get_frame(self, 0)->width == 0) {
        tha_draw_message(chart, "Nothing here has any of this metric");
        return;
    }
    for (guint32 row = (guint32)first; row < self->tree.widest->len && row < last; row++)
        draw_row(self, row);
}

static void explain_change(GString *out, const Flame *self, const ThaFlameFrame *frame, const double *amounts)
{
    double before = amounts[THA_RUN_BASE], after = amounts[THA_RUN_NEW];

    append_amount(out, self, frame, before);
    g_string_append(out, " → ");
    append_amount(out, self, frame, after);
    if (before > 0)
        g_string_append_printf(out, " (%s%s)", after < before ? "−" : "+",
                               tha_format(THA_UNIT_PERCENT, 100 * fabs(after - before) / before).text);
}

static void explain_share(GString *out, const Flame *self, const ThaFlameFrame *frame, const double *amounts)
{
    append_amount(out, self, frame, amounts[THA_RUN_NEW]);
    g_string_append_printf(
        out, " (%s)", tha_format(THA_UNIT_PERCENT, 100 * amounts[THA_RUN_NEW] / get_frame(self, 0)->width).text);
}

static void explain(ThaChart *chart, const ThaItem *item, GString *out)
{
    Flame *self = (Flame *)chart;
    const ThaFlameFrame *frame = get_frame(self, item->id);
    g_autofree char *name = frame_name(self, frame);

    tha_text_append_safe(out, name);
    g_string_append_printf(out, "\n%s: ", self->metric->base->title);
    (self->base ? explain_change : explain_share)(out, self, frame, frame->incl);
    g_string_append(out, "\nWithout callees: ");
    (self->base ? explain_change : explain_share)(out, self, frame, frame->own);
}

static gboolean act(ThaChart *chart, const ThaItem *item, ThaAction action)
{
    Flame *self = (Flame *)chart;
    const ThaFlameFrame *frame = get_frame(self, item->id);
    double all = get_frame(self, 0)->width;

    if (action != THA_ACTION_FOCUS)
        return FALSE;
    tha_chart_show_fractions(chart, frame->left / all, (frame->left + frame->width) / all);
    return TRUE;
}

/* G_MAXUINT32 if there is none. */
static guint32 neighbour(const Flame *self, guint32 index, ThaMove move)
{
    const ThaFlameFrame *frame = get_frame(self, index);

    switch (move) {
    case THA_MOVE_UP:
        return index > 0 ? frame->parent : G_MAXUINT32;
    case THA_MOVE_DOWN:
        return frame->n_children > 0 ? frame->first_child : G_MAXUINT32;
    case THA_MOVE_LEFT:
        return index > tha_flame_tree_row_start(&self->tree, frame->row) ? index - 1 : G_MAXUINT32;
    default:
        return index + 1 < tha_flame_tree_row_start(&self->tree, frame->row + 1) ? index + 1 : G_MAXUINT32;
    }
}

static gboolean move_selection(ThaChart *chart, ThaMove move)
{
    Flame *self = (Flame *)chart;
    guint32 index = chart->selected.kind == THA_ITEM_NONE ? 0 : neighbour(self, (guint32)chart->selected.id, move);

    if (index == G_MAXUINT32 || get_frame(self, 0)->width == 0)
        return FALSE;
    chart->selected = frame_item(self, index);
    tha_chart_reveal(chart, frame_box(self, get_frame(self, index)));
    return TRUE;
}

static gboolean is_same_frame(const ThaFlameFrame *a, const ThaFlameFrame *b)
{
    if (a->function && b->function)
        return g_str_equal(tha_function_get_name(a->function, THA_NAME_UNIQUE),
                           tha_function_get_name(b->function, THA_NAME_UNIQUE));
    return !a->function && !b->function && a->thread->tid == b->thread->tid;
}

/* The child of `parent` that stands for the same as `wanted`, which is of another tree; or NULL. */
static const ThaFlameFrame *find_child(const Flame *self, const ThaFlameFrame *parent, const ThaFlameFrame *wanted)
{
    for (guint32 i = parent->first_child; i < parent->first_child + parent->n_children; i++)
        if (is_same_frame(get_frame(self, i), wanted))
            return get_frame(self, i);
    return NULL;
}

/* With other amounts the same place holds other frames, so the view follows the innermost one that filled it. */
static void inherit(ThaChart *chart, const ThaChart *old_chart)
{
    const Flame *self = (Flame *)chart, *old = (const Flame *)old_chart;
    const ThaFlameFrame *was = get_frame(old, 0), *is = get_frame(self, 0);
    double all = is->width, width = was->width / old_chart->zoom, left = old_chart->origin[THA_AXIS_X] * was->width;

    if (old_chart->zoom == 1 || width == 0 || all == 0) {
        tha_chart_show_fractions(chart, 0, 1);
        return;
    }
    for (;;) {
        guint32 end = was->first_child + was->n_children;
        guint32 index = tha_flame_tree_search(&old->tree, was->first_child, end, left + width / 2);
        const ThaFlameFrame *child = index < end ? get_frame(old, index) : NULL;

        if (!child || child->left > left + SLACK * width || child->left + child->width < left + (1 - SLACK) * width)
            break;

        const ThaFlameFrame *same = find_child(self, is, child);
        if (!same) {
            tha_chart_show_fractions(chart, is->left / all, (is->left + is->width) / all);
            return;
        }
        was = child;
        is = same;
    }
    left = is->left + (left - was->left) * is->width / was->width;
    tha_chart_show_fractions(chart, left / all, (left + width * is->width / was->width) / all);
}

static void finalize(ThaChart *chart)
{
    Flame *self = (Flame *)chart;

    tha_flame_tree_clear(&self->tree);
    g_clear_pointer(&self->base, tha_trace_unref);
    g_free(self->root_name);
    g_free(self->counted_search);
}

static const ThaChartKind flame_kind = {measure, layout, explain, finalize, act, move_selection, inherit};

static Flame *new_flame(const ThaProfile *profile, const ThaMetric *metric, ThaNameStyle names)
{
    Flame *self = tha_chart_new(&flame_kind, sizeof *self, profile->trace, names);

    self->metric = metric;
    self->chart.max_zoom = 1e9;
    if (profile->n_threads == 1 && profile->trace->n_threads > 1)
        self->root_name = tha_describe_thread(profile->trace, profile->threads[0]->thread->index);
    else
        self->root_name = g_strdup(profile->trace->name);
    return self;
}

ThaChart *tha_flame_new(const ThaProfile *profile, const ThaMetric *metric, gboolean by_thread, ThaNameStyle names)
{
    Flame *self = new_flame(profile, metric, names);

    tha_flame_tree_init(&self->tree, profile, metric, by_thread);
    return &self->chart;
}

ThaChart *tha_flame_new_differential(const ThaProfile *base, const ThaProfile *other, const ThaMetric *metric,
                                     double scale, ThaNameStyle names)
{
    Flame *self = new_flame(other, metric, names);

    self->base = tha_trace_ref(base->trace);
    tha_flame_tree_init_differential(&self->tree, (const ThaProfile *[]){base, other}, metric, scale);
    return &self->chart;
}
