#include "chart/legend.h"

#include "chart/parts.h"
#include "chart/words.h"

#define KEY_HEIGHT 20
#define KEY_GAP 16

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
