#include "pages/meter.h"

#include "canvas/canvas.h"
#include "chart/palette.h"
#include "core/widgets.h"
#include "report/table/text.h"

#define BAR_WIDTH 40
#define BAR_HEIGHT 12
#define NAME_CHARS 20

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

static GtkWidget *column_new(const char *text, int chars, double xalign)
{
    GtkWidget *label = tha_label_new(text, NULL);
    g_object_set(label, "width-chars", chars, "max-width-chars", chars, "xalign", xalign, NULL);
    return label;
}

GtkWidget *tha_meter_new(const char *name, ThaValue time, double share, ThaCost state)
{
    GtkWidget *bar = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", BAR_WIDTH, "content-height", BAR_HEIGHT,
                                  "valign", GTK_ALIGN_CENTER, "hexpand", TRUE, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(bar), draw, g_memdup2(&(Bar){share, state}, sizeof(Bar)),
                                   g_free);
    tha_connect(adw_style_manager_get_default(), "notify::dark", gtk_widget_queue_draw, bar);

    g_autofree char *label = tha_text_safe(name);
    g_autofree char *amount = tha_value_format(time, THA_UNIT_TIME);
    GtkWidget *meter = tha_box_new(GTK_ORIENTATION_HORIZONTAL, 6, "meter", column_new(label, NAME_CHARS, 0), bar,
                                   column_new(amount, 8, 1),
                                   column_new(tha_format(THA_UNIT_PERCENT, 100 * share).text, 7, 1), NULL);
    gtk_widget_set_tooltip_text(meter, label);
    return meter;
}
