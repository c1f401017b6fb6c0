/* A lane's states, marks and calls: drawing them, and saying what they are. */
#include <math.h>

#include "analysis/time-search.h"
#include "chart/parts.h"
#include "chart/timeline-parts.h"
#include "chart/words.h"
#include "report/table/text.h"

#define MARK_SPACING 10
#define WIDE_ENOUGH_FOR_TEXT 36
#define WIDE_ENOUGH_TO_HATCH 8

/* The lane and times being drawn. */
typedef struct {
    ThaChart *chart;
    ThaLane *lane;
    ThaRange range;
    double resolution;
    guint64 narrowest; /* nanoseconds */
    double left;       /* where range.from is */
} View;

static View get_view(ThaTimeline *self, ThaLane *lane)
{
    View view = {&self->chart, lane, tha_chart_visible_range(&self->chart),
                 .resolution = tha_chart_resolution(&self->chart)};

    view.narrowest = (guint64)ceil(THA_NARROWEST_SPAN * view.resolution);
    view.left = tha_chart_x_at(view.chart, view.range.from);
    return view;
}

static double x_at(const View *view, guint64 time)
{
    return view->left + (double)(gint64)(time - view->range.from) / view->resolution;
}

/* At least a pixel wide, and to the right of `*reached`, which it advances. */
static ThaBox place(const View *view, ThaRange times, ThaBox row, double *reached)
{
    double left = MAX(floor(x_at(view, times.from) + 0.5), *reached);
    double right = floor(x_at(view, times.to) + 0.5);

    if (right <= left && left <= x_at(view, times.to) + 1)
        right = left + 1;
    *reached = MAX(left, right);
    return (ThaBox){left, row.y, *reached - left, row.height};
}

static void add_region(const View *view, ThaItem item, ThaBox box)
{
    item.thread = view->lane->thread;
    item.process = item.thread->process;
    tha_draw_region(view->chart->list, &(ThaRegion){item, .box = box});
}

static ThaColor hatch_color(const ThaPalette *palette)
{
    return tha_color_fade(palette->background, palette->theme == THA_THEME_DARK ? 0.35 : 0.55);
}

/* ---- States ---- */

ThaColor tha_timeline_paused_color(const ThaPalette *palette)
{
    return tha_color_mix(palette->line, palette->background, 0.2);
}

static const char *state_title(guint state)
{
    return state == THA_STATE_PAUSED ? "Paused" : tha_state_title(state);
}

/* As much as fits whole: the state and what is waited for, the latter alone, or the former. */
static void label_state(ThaDrawList *list, const ThaStateSpan *span, guint state, ThaBox box, ThaColor fill)
{
    ThaTextStyle style = {.color = tha_color_contrast(fill), .size = THA_SMALL_TEXT_SIZE};
    const char *object = span->wait ? span->object_name : NULL;
    g_autofree char *both = object ? g_strdup_printf("%s: %s", state_title(state), object) : NULL;
    const char *texts[] = {both, object, state_title(state)};

    for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i] && tha_draw_measure(list, texts[i], style) <= box.width) {
            tha_draw_text(list, box, texts[i], style);
            return;
        }
    }
}

static void draw_state(const View *view, const ThaStateSpan *span, ThaBox box)
{
    const ThaPalette *palette = view->chart->palette;
    ThaDrawList *list = view->chart->list;
    double length = (double)(span->end - span->start), bottom = box.y + box.height;
    ThaBox visible = tha_box_intersect(box, list->clip);

    for (guint state = THA_COST_FIRST_STATE; state <= THA_STATE_PAUSED; state++) {
        double share = span->times[state] / length;

        if (share == 0)
            continue;

        ThaColor color =
            state == THA_STATE_PAUSED ? tha_timeline_paused_color(palette) : tha_palette_state(palette, state);
        bottom -= share * box.height;
        tha_draw_tile(list, (ThaBox){box.x, bottom, box.width, share * box.height}, color);
        if (share < 0.9 || state == THA_COST_CPU)
            continue;
        if (state == THA_STATE_PAUSED)
            tha_draw_hatch(list, box, hatch_color(palette));
        if (visible.width > WIDE_ENOUGH_FOR_TEXT)
            label_state(list, span, state, tha_box_inset(visible, 5, 0), color);
    }
    /* Two waits in a row would look like one. */
    if (span->wait && box.width > WIDE_ENOUGH_FOR_TEXT)
        tha_draw_tile(list, (ThaBox){box.x, box.y, 1, box.height}, hatch_color(palette));
}

static void draw_states(const View *view, GArray *spans, ThaBox strip)
{
    const ThaThread *thread = view->lane->thread;
    double reached = -INFINITY;

    for (guint i = tha_time_search(spans, offsetof(ThaStateSpan, end), view->range.from); i < spans->len;) {
        ThaStateSpan span = g_array_index(spans, ThaStateSpan, i++);

        if (span.start >= view->range.to)
            break;
        while (i < spans->len &&
               tha_state_span_absorb(&span, &g_array_index(spans, ThaStateSpan, i), view->narrowest))
            i++;

        ThaItem item = {THA_ITEM_STATE, .range = {span.start, span.end}};
        ThaBox box = place(view, item.range, strip, &reached);
        if (span.wait && span.context)
            item.function = tha_thread_get_function(thread, span.context);
        draw_state(view, &span, box);
        add_region(view, item, box);
    }
}

static const char *mark_label(const ThaThread *thread, const ThaMark *mark)
{
    const ThaObject *label = tha_process_get_object(thread->process, mark->label);

    return label && label->name ? label->name : "Mark";
}

static void draw_mark(const View *view, const ThaMark *mark, ThaBox strip, double room)
{
    const ThaPalette *palette = view->chart->palette;
    ThaDrawList *list = view->chart->list;
    const char *label = mark_label(view->lane->thread, mark);
    ThaTextStyle style = {.color = palette->background, .size = THA_SMALL_TEXT_SIZE};
    double x = floor(x_at(view, mark->time));
    double width = room > WIDE_ENOUGH_FOR_TEXT ? MIN(tha_draw_measure(list, label, style) + 10, room - 4) : 6;
    ThaBox flag = {x, strip.y, width, width > 6 ? strip.height : 6};

    tha_draw_box(list, (ThaBox){x, flag.y, 1, strip.height}, 0, palette->text);
    tha_draw_box(list, flag, 0, palette->text);
    if (width > 6)
        tha_draw_text(list, tha_box_inset(flag, 5, 0), label, style);
    add_region(view, (ThaItem){THA_ITEM_MARK, .range = {mark->time, mark->time}},
               (ThaBox){x - 2, flag.y, width + 2, strip.height});
}

static void draw_marks(const View *view, GArray *marks, ThaBox strip)
{
    guint64 spacing = (guint64)(MARK_SPACING * view->resolution);
    guint next = view->range.from ? tha_time_search(marks, offsetof(ThaMark, time), view->range.from - 1) : 0;

    while (next < marks->len && g_array_index(marks, ThaMark, next).time <= view->range.to) {
        const ThaMark *mark = &g_array_index(marks, ThaMark, next);

        next = tha_time_search(marks, offsetof(ThaMark, time), mark->time + spacing);
        guint64 until = next < marks->len ? g_array_index(marks, ThaMark, next).time : view->range.to;
        draw_mark(view, mark, strip, x_at(view, MIN(until, view->range.to)) - x_at(view, mark->time));
    }
}

/* ---- Calls ---- */

static gboolean is_block(const ThaCallSpan *span)
{
    return span->calls > 1 || span->flags & THA_SPAN_MIXED;
}

/* Gives the span at `*index`, with its neighbours if they are too narrow to see. */
static ThaCallSpan next_cell(const View *view, const GArray *spans, guint *index)
{
    ThaCallSpan cell = g_array_index(spans, ThaCallSpan, (*index)++);

    while (*index < spans->len && tha_call_span_absorb(&cell, &g_array_index(spans, ThaCallSpan, *index),
                                                       view->lane->thread, view->narrowest))
        (*index)++;
    return cell;
}

static gboolean is_narrow(const View *view, const ThaCallSpan *span)
{
    return is_block(span) || span->end - span->start < view->narrowest;
}

/* Narrow or folded cells that follow each other form one block, which ends where its one function gives way to
 * another. */
static gboolean continues_block(const View *view, const ThaCallSpan *block, const ThaCallSpan *cell)
{
    const ThaThread *thread = view->lane->thread;

    gboolean both_folded = block->calls == 0 && cell->calls == 0 && block->flags == cell->flags;

    if (cell->start - block->end >= view->narrowest || cell->start >= view->range.to ||
        !(both_folded || (is_narrow(view, block) && is_narrow(view, cell))))
        return FALSE;
    if ((block->flags | cell->flags) & THA_SPAN_MIXED)
        return block->flags & cell->flags & THA_SPAN_MIXED || block->end - block->start < 4 * view->narrowest;
    return tha_thread_get_function(thread, block->context) == tha_thread_get_function(thread, cell->context);
}

static char *span_label(const View *view, const ThaCallSpan *span)
{
    const char *name =
        tha_function_get_name(tha_thread_get_function(view->lane->thread, span->context), view->chart->names);

    if (span->flags & THA_SPAN_FOLDED)
        return g_strdup_printf(span->flags & THA_SPAN_MIXED ? "%s and others" : "%s", name);
    if (span->flags & THA_SPAN_MIXED)
        return g_strdup_printf("%s calls", tha_format(THA_UNIT_COUNT, (double)span->calls).text);
    if (span->calls > 1)
        return g_strdup_printf("%s × %s", name, tha_format(THA_UNIT_COUNT, (double)span->calls).text);
    return g_strdup(name);
}

/* A count that is cut short would read as another number, so it is whole or absent. */
static char *fit_label(const View *view, const ThaCallSpan *span, double width)
{
    g_autofree char *label = width > WIDE_ENOUGH_FOR_TEXT - 8 ? span_label(view, span) : NULL;
    ThaCallSpan one = {.context = span->context};

    if (!label || span->calls <= 1 || span->flags & THA_SPAN_FOLDED ||
        tha_draw_measure(view->chart->list, label, (ThaTextStyle){0}) <= width)
        return g_steal_pointer(&label);
    return span->flags & THA_SPAN_MIXED ? NULL : span_label(view, &one);
}

/* A block is pale, with a bar along its bottom that is as long as its calls together. */
static void draw_call(const View *view, const ThaCallSpan *span, guint row, ThaBox box)
{
    ThaChart *chart = view->chart;
    const ThaPalette *palette = chart->palette;
    const ThaFunction *function = tha_thread_get_function(view->lane->thread, span->context);
    ThaColor color = tha_chart_function_color(chart, function, tha_palette_function(palette, function));
    g_autofree char *label = fit_label(view, span, tha_box_intersect(box, chart->plot).width - 8);

    if (span->flags & THA_SPAN_MIXED)
        color = tha_color_mix(color, palette->neutral, 0.7);
    if (is_block(span) && !(span->flags & THA_SPAN_FOLDED) && box.width > 2 * THA_NARROWEST_SPAN) {
        double busy = (box.width - 1) * (double)span->busy / (double)MAX(span->end - span->start, 1);

        tha_draw_frame(chart, box, tha_color_mix(color, palette->background, 0.4), label);
        tha_draw_tile(chart->list, (ThaBox){box.x, box.y + box.height - 3, MAX(busy, 1), 2},
                      tha_color_mix(color, palette->text, 0.3));
    } else {
        if (span->flags & THA_SPAN_FOLDED && box.width >= WIDE_ENOUGH_TO_HATCH)
            tha_draw_hatch(chart->list, box, hatch_color(palette));
        tha_draw_frame(chart, box, color, label);
    }
    add_region(view, (ThaItem){THA_ITEM_CALL, .function = function, .range = {span->start, span->end}, .id = row},
               box);
}

static void draw_row(const View *view, GArray *spans, guint row, ThaBox box)
{
    guint index = tha_time_search(spans, offsetof(ThaCallSpan, end), view->range.from);
    double reached = -INFINITY;

    while (index < spans->len && g_array_index(spans, ThaCallSpan, index).start < view->range.to) {
        ThaCallSpan block = next_cell(view, spans, &index);

        for (guint ahead = index; ahead < spans->len; index = ahead) {
            ThaCallSpan cell = next_cell(view, spans, &ahead);

            if (!continues_block(view, &block, &cell))
                break;
            tha_call_span_join(&block, &cell, view->lane->thread);
        }
        draw_call(view, &block, row, place(view, (ThaRange){block.start, block.end}, box, &reached));
    }
}

void tha_timeline_draw_spans(ThaTimeline *self, ThaLane *lane)
{
    View view = get_view(self, lane);
    const ThaLaneStates *states = tha_lane_get_states(lane, view.range, view.resolution);
    const GPtrArray *calls = lane->open ? tha_lane_get_calls(lane, view.range, view.resolution) : NULL;
    ThaBox plot = self->chart.plot;
    double top = tha_timeline_lane_y(self, lane);
    ThaBox strip = {plot.x, top + THA_STRIP_TOP, plot.width, THA_STRIP_HEIGHT};
    ThaBox box = {plot.x, top + THA_LANE_HEIGHT, plot.width, THA_ROW_HEIGHT};

    if (states) {
        draw_states(&view, states->spans, strip);
        draw_marks(&view, states->marks, strip);
    }
    if (lane->open && !calls)
        tha_draw_text(self->chart.list, tha_box_inset(box, 4, 0), "Reading calls…",
                      (ThaTextStyle){.color = self->chart.palette->dim_text});
    for (guint row = 0; calls && row < calls->len; row++) {
        if (box.y + box.height > plot.y && box.y < plot.y + plot.height)
            draw_row(&view, calls->pdata[row], row, box);
        box.y += THA_ROW_HEIGHT;
    }
}

/* ---- Words ---- */

static void explain_state(const View *view, GArray *spans, const ThaItem *item, GString *out)
{
    ThaStateSpan all = {.start = item->range.from, .end = item->range.from};
    guint64 times[THA_COSTS] = {0};
    guint longest = THA_COST_FIRST_STATE, first = tha_time_search(spans, offsetof(ThaStateSpan, end), all.start);

    for (guint i = first; i < spans->len && g_array_index(spans, ThaStateSpan, i).start < item->range.to; i++) {
        if (i == first)
            all = g_array_index(spans, ThaStateSpan, i);
        else
            tha_state_span_absorb(&all, &g_array_index(spans, ThaStateSpan, i), G_MAXUINT64);
    }
    for (guint state = THA_COST_FIRST_STATE; state <= THA_STATE_PAUSED; state++) {
        times[state] = (guint64)llroundf(all.times[state]);
        longest = times[state] > times[longest] ? state : longest;
    }
    if (all.wait)
        longest = tha_cost_for_tally_kind(all.wait);

    gboolean pure = all.wait || all.times[longest] > 0.99 * (double)(all.end - all.start);
    g_string_append(out, pure ? all.wait == THA_TALLY_SPIN ? "Spinning" : state_title(longest) : "Several states");

    if (all.wait && all.object_name) {
        g_string_append(out, ": ");
        tha_text_append_safe(out, all.object_name);
    }
    if (all.wait && all.context) {
        g_string_append(out, "\nin ");
        tha_explain_function(out, view->chart, tha_thread_get_function(item->thread, all.context));
    }
    g_string_append_printf(out, "\n%s, from ", tha_format_time(all.end - all.start).text);
    tha_explain_range(out, (ThaRange){all.start, all.end});
    if (all.times[longest] <= 0.99 * (double)(all.end - all.start))
        tha_explain_states(out, times, all.wait ? 0 : G_MAXUINT32);
}

static void explain_mark(const View *view, GArray *marks, const ThaItem *item, GString *out)
{
    guint end = tha_time_search(marks, offsetof(ThaMark, time),
                                item->range.from + (guint64)(MARK_SPACING * view->resolution));
    guint first = end;
    guint64 count = 0;

    while (first > 0 && g_array_index(marks, ThaMark, first - 1).time >= item->range.from)
        count += g_array_index(marks, ThaMark, --first).count;
    tha_text_append_safe(out, count ? mark_label(item->thread, &g_array_index(marks, ThaMark, first)) : "Mark");
    g_string_append(out, "\nMarked at ");
    tha_explain_range(out, item->range);
    if (count > 1)
        g_string_append_printf(out, "\nThe first of %s marks here", tha_format(THA_UNIT_COUNT, (double)count).text);
}

static void explain_folded(ThaLane *lane, const ThaCallSpan *span, GString *out)
{
    if (!lane->thread->contexts[span->context].counted) {
        g_string_append_printf(out, "\nOn the stack for ~%s", tha_format_time(span->busy).text);
        return;
    }
    g_string_append_printf(out, "\n~%s in folded calls, too short to time one by one",
                           tha_format_time(span->busy).text);
    if (!(span->flags & THA_SPAN_MIXED))
        g_string_append_printf(out, "\n%s calls with this stack in the whole run",
                               tha_format(THA_UNIT_COUNT, (double)tha_lane_count_calls(lane, span->context)).text);
}

static void explain_call(const View *view, GArray *spans, const ThaItem *item, GString *out)
{
    guint index = tha_time_search(spans, offsetof(ThaCallSpan, end), item->range.from);

    while (index > 0 && g_array_index(spans, ThaCallSpan, index - 1).start >= item->range.from)
        index--;
    if (index == spans->len) {
        tha_explain_function(out, view->chart, item->function);
        return;
    }

    ThaCallSpan all = g_array_index(spans, ThaCallSpan, index);
    while (++index < spans->len && g_array_index(spans, ThaCallSpan, index).end <= item->range.to)
        tha_call_span_join(&all, &g_array_index(spans, ThaCallSpan, index), item->thread);

    g_autofree char *label = span_label(view, &all);
    tha_text_append_safe(out, label);
    if (all.flags & THA_SPAN_FOLDED) {
        explain_folded(view->lane, &all, out);
    } else if (is_block(&all)) {
        g_string_append_printf(out, "\n%s in all\nThe longest: ", tha_format_time(all.busy).text);
        tha_explain_function(out, view->chart, tha_thread_get_function(item->thread, all.context));
        g_string_append_printf(out, ", %s", tha_format_time(all.longest).text);
    } else {
        g_string_append_printf(out, "\n%s%s%s", all.flags & THA_SPAN_ESTIMATED ? "~" : "",
                               tha_format_time(all.busy).text,
                               all.flags & THA_SPAN_OPEN ? ", and had not returned" : "");
    }
    g_string_append(out, "\nFrom ");
    tha_explain_range(out, (ThaRange){all.start, all.end});
}

void tha_timeline_explain_span(ThaTimeline *self, const ThaItem *item, GString *out)
{
    View view = get_view(self, tha_lanes_find(&self->lanes, item->thread));
    const ThaLaneStates *states = tha_lane_get_states(view.lane, view.range, view.resolution);
    const GPtrArray *calls = tha_lane_get_calls(view.lane, view.range, view.resolution);

    if (item->kind == THA_ITEM_CALL && calls && item->id < calls->len)
        explain_call(&view, calls->pdata[item->id], item, out);
    else if (item->kind == THA_ITEM_STATE && states)
        explain_state(&view, states->spans, item, out);
    else if (item->kind == THA_ITEM_MARK && states)
        explain_mark(&view, states->marks, item, out);
    else
        tha_explain_range(out, item->range);
    g_string_append_c(out, '\n');
    tha_explain_thread(out, item->thread);
}
