#include "chart/parts.h"

#include "chart/words.h"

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

/* Most names are far too long for their box, and need not be shaped to know it. */
static gboolean fits(ThaChart *chart, const char *text, double width, ThaTextStyle style)
{
    return (double)strlen(text) < width / 2 && tha_draw_measure(chart->list, text, style) <= width;
}

void tha_draw_name(ThaChart *chart, ThaBox box, const char *name, ThaTextStyle style)
{
    const char *tails[2];

    tha_find_tails(name, tails);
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
