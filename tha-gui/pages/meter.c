#include "pages/meter.h"

#include "canvas/canvas.h"
#include "chart/palette.h"
#include "core/widgets.h"

#define BAR_WIDTH 40
#define BAR_HEIGHT 12

typedef struct {
    double share;
    ThaCost state;
} Bar;

static void fill(cairo_t *cr, ThaColor color, double width, double height)
{
    cairo_set_source_rgb(cr, (color >> 16 & 0xff) / 255.0, (color >> 8 & 0xff) / 255.0, (color & 0xff) / 255.0);
    cairo_rectangle(cr, 0, 0, width, height);
    cairo_fill(cr);
}

static void draw(G_GNUC_UNUSED GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const Bar *bar = data;
    const ThaPalette *palette = tha_palette_get(tha_current_theme());
    fill(cr, palette->band, width, height);
    fill(cr, tha_palette_state(palette, bar->state), MAX(1, round(width * bar->share)), height);
}

static GtkWidget *number_new(const char *text, int chars)
{
    return g_object_new(GTK_TYPE_LABEL, "label", text, "width-chars", chars, "xalign", 1.0, NULL);
}

GtkWidget *tha_meter_new(GtkWidget *title, ThaValue time, double share, ThaCost state)
{
    GtkWidget *bar = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", BAR_WIDTH, "content-height", BAR_HEIGHT,
                                  "valign", GTK_ALIGN_CENTER, "hexpand", TRUE, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(bar), draw, g_memdup2(&(Bar){share, state}, sizeof(Bar)),
                                   g_free);
    tha_connect(adw_style_manager_get_default(), "notify::dark", gtk_widget_queue_draw, bar);

    g_autofree char *amount = tha_value_format(time, THA_UNIT_TIME);
    return tha_box_new(GTK_ORIENTATION_HORIZONTAL, 6, "meter", title, bar, number_new(amount, 8),
                       number_new(tha_format(THA_UNIT_PERCENT, 100 * share).text, 6), NULL);
}
