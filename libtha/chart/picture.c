#include "chart/picture.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "chart/kind.h"

#define UNSCROLLED_HEIGHT 480 /* for a chart that fills any height */

typedef enum {
    FORMAT_SVG,
    FORMAT_PNG,
    FORMAT_PDF,
    FORMAT_UNKNOWN,
} Format;

static Format format_of(const char *path)
{
    static const char *const endings[] = {".svg", ".png", ".pdf"};
    const char *ending = strrchr(path, '.');
    Format format = 0;

    while (format < FORMAT_UNKNOWN && !(ending && g_ascii_strcasecmp(ending, endings[format]) == 0))
        format++;
    return format;
}

gboolean tha_picture_is_named(const char *path)
{
    return format_of(path) != FORMAT_UNKNOWN;
}

gboolean tha_picture_check_name(const char *path, GError **error)
{
    if (tha_picture_is_named(path))
        return TRUE;
    g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                "cannot tell what kind of picture '%s' is; end its name with .svg, .png or .pdf", path);
    return FALSE;
}

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned int length)
{
    g_byte_array_append(bytes, data, length);
    return CAIRO_STATUS_SUCCESS;
}

static cairo_surface_t *new_surface(Format format, int width, int height, GByteArray *bytes)
{
    cairo_surface_t *surface;

    if (format == FORMAT_PDF)
        return cairo_pdf_surface_create_for_stream(append_bytes, bytes, width, height);
    if (format == FORMAT_SVG) {
        surface = cairo_svg_surface_create_for_stream(append_bytes, bytes, width, height);
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
        return surface;
    }
    return cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
}

/* Cairo writes text as outlines. A clear box with a title over each item gives it a tooltip in a browser, and makes
 * the file searchable. */
static void add_tooltips(ThaChart *chart, GByteArray *svg)
{
    const GArray *regions = tha_chart_layout(chart)->regions;
    const char *end = g_strrstr_len((const char *)svg->data, svg->len, "</svg>");
    g_autoptr(GString) text = g_string_new("<g fill=\"none\" pointer-events=\"all\">\n");

    for (guint i = 0; i < regions->len; i++) {
        const ThaRegion *region = &g_array_index(regions, ThaRegion, i);

        if (region->expander || region->box.width < 3)
            continue;

        g_autofree char *tooltip = tha_chart_tooltip(chart, &region->item);
        g_autofree char *markup = g_markup_escape_text(tooltip, -1);
        g_string_append_printf(
            text, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>%s</title></rect>\n",
            (int)region->box.x, (int)region->box.y, (int)region->box.width, (int)region->box.height, markup);
    }
    g_string_append(text, "</g>\n</svg>\n");
    g_byte_array_set_size(svg, end - (const char *)svg->data);
    g_byte_array_append(svg, (const guint8 *)text->str, text->len);
}

static cairo_status_t render(ThaChart *chart, Format format, ThaTheme theme, GByteArray *bytes)
{
    cairo_surface_t *surface = new_surface(format, (int)chart->width, (int)chart->height, bytes);
    cairo_t *cr = cairo_create(surface);

    tha_chart_paint(chart, cr, theme);
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (!status && format == FORMAT_PNG)
        status = cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    cairo_surface_finish(surface);
    if (!status)
        status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    if (!status && format == FORMAT_SVG)
        add_tooltips(chart, bytes);
    return status;
}

static double content_height(ThaChart *chart, int width)
{
    tha_chart_resize(chart, width, UNSCROLLED_HEIGHT);
    tha_chart_measure(chart);
    if (chart->total[THA_AXIS_Y] == 0)
        return UNSCROLLED_HEIGHT;
    return ceil(chart->total[THA_AXIS_Y] + chart->height - chart->plot.height);
}

/* Not g_file_set_contents, which would replace a link or a pipe. */
static gboolean write_file(const char *path, const GByteArray *bytes, GError **error)
{
    FILE *file = fopen(path, "wbe");
    gboolean written = file && fwrite(bytes->data, 1, bytes->len, file) == bytes->len;

    if (file && fclose(file) != 0)
        written = FALSE;
    if (!written)
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno), "cannot write %s: %s", path,
                    g_strerror(errno));
    return written;
}

gboolean tha_picture_save(ThaChart *chart, const char *path, int width, int height, ThaTheme theme, GError **error)
{
    if (!tha_picture_check_name(path, error))
        return FALSE;

    g_autoptr(GByteArray) bytes = g_byte_array_new();
    ThaChart view = *chart;

    tha_chart_set_repaint_func(chart, NULL, NULL);
    chart->hovered = chart->selected = (ThaItem){0};
    tha_chart_resize(chart, width, height ? height : MIN(content_height(chart, width), THA_PICTURE_MAX_SIZE));
    cairo_status_t status = render(chart, format_of(path), theme, bytes);

    tha_chart_resize(chart, view.width, view.height);
    memcpy(chart->origin, view.origin, sizeof view.origin);
    chart->selected = view.selected;
    tha_chart_set_repaint_func(chart, view.repaint, view.repaint_data);
    if (status) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot draw %s: %s", path,
                    cairo_status_to_string(status));
        return FALSE;
    }
    return write_file(path, bytes, error);
}

gboolean tha_picture_is_cut(ThaChart *chart, int width, int height)
{
    double old_width = chart->width, old_height = chart->height;
    double needed = content_height(chart, width);
    gboolean cut = chart->total[THA_AXIS_Y] > 0 && needed > (height ? height : THA_PICTURE_MAX_SIZE);

    tha_chart_resize(chart, old_width, old_height);
    return cut;
}
