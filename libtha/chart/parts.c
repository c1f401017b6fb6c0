#include "chart/parts.h"

#include <math.h>

#include "report/table/columns.h"
#include "report/table/text.h"

#define KEY_HEIGHT 20
#define KEY_GAP 16
#define TICK_SPACING 90
#define GRID_SPACING 36

void tha_draw_heading(ThaChart *chart, const char *title, const char *remark)
{
    ThaBox box = {THA_MARGIN, 2, chart->width - 2 * THA_MARGIN, THA_HEADING_HEIGHT - 2};

    tha_draw_clip(chart->list, chart->list->bounds);
    double taken = 10 + tha_draw_text(chart->list, box, title, (ThaTextStyle){chart->palette->text, 14, TRUE, 0});
    tha_draw_text(chart->list, (ThaBox){box.x + taken, box.y + 1, box.width - taken, box.height}, remark,
                  (ThaTextStyle){.color = chart->palette->dim_text});
}

void tha_draw_message(ThaChart *chart, const char *text)
{
    tha_draw_text(chart->list, chart->plot, text, (ThaTextStyle){chart->palette->dim_text, 14, FALSE, 0.5});
}

void tha_draw_expander(ThaChart *chart, ThaPoint middle, double size, gboolean open)
{
    double x = middle.x, y = middle.y, across = size / 2, along = size / 3;
    ThaPoint down[] = {{x - across, y - along}, {x + across, y - along}, {x, y + along}};
    ThaPoint right[] = {{x - along, y - across}, {x + along, y}, {x - along, y + across}};

    tha_draw_polygon(chart->list, open ? down : right, 3, chart->palette->dim_text);
}

/* The last two parts of a qualified name, and the last. Each is the whole name if that has no more. */
static void find_tails(const char *name, const char *tails[2])
{
    int nesting = 0;

    tails[0] = tails[1] = name;
    for (const char *at = name; *at && !(nesting == 0 && g_str_has_prefix(at, "operator")); at++) {
        nesting += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (nesting == 0 && at[0] == ':' && at[1] == ':') {
            tails[0] = tails[1];
            tails[1] = at + 2;
        }
    }
}

/* Most names are far too long for their box, and need not be shaped to know it. */
static gboolean fits(ThaChart *chart, const char *text, double width, ThaTextStyle style)
{
    return (double)strlen(text) < width / 2 && tha_draw_measure(chart->list, text, style) <= width;
}

void tha_draw_name(ThaChart *chart, ThaBox box, const char *name, ThaTextStyle style)
{
    const char *tails[2];

    find_tails(name, tails);
    if (!fits(chart, name, box.width, style))
        name = fits(chart, tails[0], box.width, style) ? tails[0] : tails[1];
    tha_draw_text(chart->list, box, name, style);
}

void tha_draw_frame(ThaChart *chart, ThaBox box, ThaColor color, const char *text)
{
    box = tha_box_snap(box);
    box.width = MAX(box.width - 1, 1);
    box.height -= 1;
    tha_draw_tile(chart->list, box, color);

    ThaBox visible = tha_box_intersect(box, chart->list->clip);
    if (text && visible.width >= 28)
        tha_draw_name(chart, (ThaBox){visible.x + 4, box.y, visible.width - 6, box.height}, text,
                      (ThaTextStyle){.color = tha_color_contrast(color)});
}

GArray *tha_legend_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(ThaKey));
}

void tha_legend_add_states(GArray *legend, const ThaPalette *palette, guint32 states)
{
    for (ThaCost state = THA_COST_FIRST_STATE; state <= THA_COST_LAST_STATE; state++) {
        ThaKey key = {.text = tha_state_title(state), .color = tha_palette_state(palette, state)};

        if (states & 1U << state)
            g_array_append_val(legend, key);
    }
}

static double sample_width(const ThaKey *key)
{
    return key->style == THA_KEY_LINE ? 28 : 12;
}

static void draw_sample(ThaChart *chart, const ThaKey *key, ThaPoint at)
{
    ThaBox swatch = {at.x, at.y + 4, 12, 12};
    ThaPoint ends[] = {{at.x, at.y + KEY_HEIGHT / 2.0}, {at.x + sample_width(key), at.y + KEY_HEIGHT / 2.0}};

    if (key->style == THA_KEY_LINE)
        tha_draw_line(chart->list, ends, 2, 2, key->dash, key->color);
    else
        tha_draw_box(chart->list, swatch, 3, key->color);
    if (key->style == THA_KEY_HATCH)
        tha_draw_hatch(chart->list, swatch, tha_color_fade(chart->palette->background, 0.8));
}

/* Returns the height. With a negative `top` it only measures. */
static double flow_legend(ThaChart *chart, const GArray *legend, double top)
{
    ThaTextStyle style = {.color = chart->palette->dim_text, .size = THA_SMALL_TEXT_SIZE};
    ThaPoint at = {THA_MARGIN, top + 4};

    for (guint i = 0; i < legend->len; i++) {
        const ThaKey *key = &g_array_index(legend, ThaKey, i);
        double indent = sample_width(key) + 5, width = tha_draw_measure(chart->list, key->text, style);

        if (at.x > THA_MARGIN && at.x + indent + width > chart->width - THA_MARGIN)
            at = (ThaPoint){THA_MARGIN, at.y + KEY_HEIGHT};
        if (top >= 0) {
            draw_sample(chart, key, at);
            tha_draw_text(chart->list, (ThaBox){at.x + indent, at.y, width, KEY_HEIGHT}, key->text, style);
        }
        at.x += indent + width + KEY_GAP;
    }
    return at.y + KEY_HEIGHT + 4 - top;
}

double tha_legend_height(ThaChart *chart, const GArray *legend)
{
    return flow_legend(chart, legend, -1);
}

void tha_legend_draw(ThaChart *chart, const GArray *legend)
{
    tha_draw_clip(chart->list, chart->list->bounds);
    flow_legend(chart, legend, chart->height - tha_legend_height(chart, legend));
}

ThaScale tha_scale_new(ThaBox box, ThaUnit unit, double highest)
{
    if (highest <= 0)
        highest = unit == THA_UNIT_PERCENT ? 100 : 1;

    double least = MAX(highest / MAX(floor(box.height / GRID_SPACING), 1), unit == THA_UNIT_PERCENT ? 0.1 : 1);
    /* Bytes are written in powers of 1024. */
    double base = unit == THA_UNIT_BYTE_RATE ? pow(1024, floor(log2(least) / 10)) : 1;
    double step =
        least > 500 * base && unit == THA_UNIT_BYTE_RATE ? 1024 * base : base * tha_round_step(least / base);

    /* Rounding can take a full core a little over 100%. */
    return (ThaScale){tha_box_snap(box), unit, step, MAX(ceil(highest / step - 0.02), 1) * step};
}

double tha_scale_y(const ThaScale *scale, double value)
{
    return scale->box.y + scale->box.height * (1 - MIN(value / scale->top, 1));
}

void tha_draw_scale(ThaChart *chart, const ThaScale *scale)
{
    ThaTextStyle style = {chart->palette->dim_text, THA_SMALL_TEXT_SIZE, FALSE, 1};

    for (guint i = 0; i * scale->step < scale->top + scale->step / 2; i++) {
        double y = round(tha_scale_y(scale, i * scale->step));

        tha_draw_tile(chart->list, (ThaBox){scale->box.x, y, scale->box.width, 1},
                      i == 0 ? chart->palette->line : chart->palette->grid);
        tha_draw_text(chart->list, (ThaBox){0, y - 8, scale->box.x - 7, 16},
                      tha_format_tick(scale->unit, i * scale->step).text, style);
    }
}

/* In the unit that suits `largest`, with the decimals that show a difference of `step`. */
static ThaFormatted format_instant(guint64 time, guint64 largest, double step)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    guint unit = MIN((guint)log10((double)MAX(largest, 1)) / 3, G_N_ELEMENTS(units) - 1);
    int decimals = MAX(0, 3 * (int)unit - (int)floor(log10(MAX(step, 1))));
    char format[16], number[32];
    ThaFormatted formatted;

    g_snprintf(format, sizeof format, "%%.%df", decimals);
    g_ascii_formatd(number, sizeof number, format, (double)time / pow(1000, unit));
    g_snprintf(formatted.text, sizeof formatted.text, "%s %s", number, units[unit]);
    return formatted;
}

void tha_draw_time_axis(ThaChart *chart, double label_y)
{
    ThaTextStyle style = {chart->palette->dim_text, THA_SMALL_TEXT_SIZE, FALSE, 0.5};
    ThaRange range = tha_chart_visible_range(chart);
    guint64 step = (guint64)tha_round_step(MAX(1, TICK_SPACING * tha_chart_resolution(chart)));

    tha_draw_clip(chart->list, chart->list->bounds);
    for (guint64 time = (range.from + step - 1) / step * step; time <= range.to; time += step) {
        ThaFormatted label = format_instant(time, range.to, (double)step);
        double x = round(tha_chart_x_at(chart, time)), width = tha_draw_measure(chart->list, label.text, style);

        tha_draw_tile(chart->list, (ThaBox){x, chart->plot.y, 1, chart->plot.height}, chart->palette->grid);
        x = MIN(x - width / 2, chart->width - width - 2);
        tha_draw_text(chart->list, (ThaBox){x, label_y, width, THA_AXIS_HEIGHT}, label.text, style);
    }
}

const char *tha_state_title(ThaCost state)
{
    return state == THA_COST_CPU ? "Running" : tha_metric_for_cost(state)->title;
}

static double sum_states(const guint64 *times)
{
    double sum = 0;

    for (ThaCost state = THA_COST_FIRST_STATE; state <= THA_COST_LAST_STATE; state++)
        sum += (double)times[state];
    return sum;
}

static guint32 states_that_show(const guint64 *times)
{
    double least = sum_states(times) / 1000;
    guint32 states = 0;

    for (ThaCost state = THA_COST_FIRST_STATE; state <= THA_COST_LAST_STATE; state++)
        if (times[state] > 0 && (double)times[state] >= least)
            states |= 1U << state;
    return states;
}

guint32 tha_states_present(const ThaCosts *costs)
{
    return states_that_show(costs->value);
}

void tha_explain_states(GString *out, const guint64 *times, guint32 estimated)
{
    for (guint32 left = states_that_show(times); left;) {
        ThaCost longest = g_bit_nth_lsf(left, -1);

        for (ThaCost state = longest; state <= THA_COST_LAST_STATE; state++)
            if (left & 1U << state && times[state] > times[longest])
                longest = state;
        left &= ~(1U << longest);
        g_string_append_printf(out, "\n%s: ", tha_state_title(longest));
        tha_value_append(out,
                         tha_value_estimated(tha_value_integer((gint64)times[longest]), estimated & 1U << longest),
                         THA_UNIT_TIME);
        g_string_append_printf(out, " (%s)",
                               tha_format(THA_UNIT_PERCENT, 100 * (double)times[longest] / sum_states(times)).text);
    }
}

void tha_explain_range(GString *out, ThaRange range)
{
    double step = range.to > range.from ? (double)(range.to - range.from) / 100 : (double)range.to / 1e4;

    g_string_append(out, format_instant(range.from, range.to, step).text);
    if (range.to > range.from)
        g_string_append_printf(out, " to %s", format_instant(range.to, range.to, step).text);
}

void tha_explain_function(GString *out, const ThaChart *chart, const ThaFunction *function)
{
    tha_text_append_safe(out, tha_function_get_name(function, chart->names));
}

void tha_explain_thread(GString *out, const ThaThread *thread)
{
    g_autofree char *description = tha_describe_thread(thread->process->trace, thread->index);

    tha_text_append_safe(out, description);
}

char *tha_thread_caption(const ThaThread *thread)
{
    if (strcmp(thread->label, thread->name) == 0 || (thread->number == 0 && strcmp(thread->name, "main") == 0))
        return g_strdup(thread->label);
    return g_strdup_printf("%s  %s", thread->label, thread->name);
}

static void append_functions(GString *out, const ThaTrace *trace, const ThaQuery *query)
{
    g_autofree guint8 *selected = tha_query_select_functions(query, trace, NULL);
    const guint8 *first = selected ? memchr(selected, TRUE, trace->n_functions) : NULL;
    gboolean by_index = first && query->function[0] == '#';

    g_string_append(out, by_index ? tha_function_get_name(trace->functions[first - selected], query->names)
                                  : query->function);
    g_string_append(out, " in ");
}

char *tha_subject_caption(const ThaTrace *trace, const ThaQuery *query)
{
    g_autoptr(GPtrArray) threads = tha_query_select_threads(query, trace, NULL);
    GString *out = g_string_new(NULL);

    if (query->function)
        append_functions(out, trace, query);
    if (!threads || (threads->len == trace->n_threads && !query->threads)) {
        g_string_append(out, trace->name);
    } else if (threads->len == 1) {
        g_autofree char *description = tha_describe_thread(trace, ((const ThaThread *)threads->pdata[0])->index);

        g_string_append(out, description);
    } else {
        g_string_append_printf(out, "%u threads of %s", threads->len, trace->name);
    }
    return g_string_free(out, FALSE);
}
