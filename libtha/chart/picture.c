#include "chart/picture.h"

#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "chart/kind.h"
#include "chart/painter.h"

#define UNSCROLLED_HEIGHT 480 /* for a chart that fills any height */

typedef enum {
    FORMAT_SVG,
    FORMAT_PNG,
    FORMAT_PDF,
    FORMAT_UNKNOWN,
} Format;

struct ThaPicture {
    char *path;
    Format format;
    int width;
    int height;
    cairo_surface_t *recording;
    char *tooltips; /* for SVG */
};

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

gboolean tha_picture_fit(ThaChart *chart, int width, int height)
{
    tha_chart_resize(chart, width, UNSCROLLED_HEIGHT);
    tha_chart_measure(chart);

    gboolean scrolls = chart->total[THA_AXIS_Y] > 0;
    double needed = scrolls ? ceil(chart->total[THA_AXIS_Y] + chart->height - chart->plot.height) : chart->height;
    tha_chart_resize(chart, width, height ? height : MIN(needed, THA_PICTURE_MAX_SIZE));
    return !scrolls || needed <= chart->height;
}

/* Cairo writes text as outlines. A clear box with a title over each item gives it a tooltip in a browser, and makes
 * the file searchable. */
static char *make_tooltips(ThaChart *chart)
{
    const GArray *regions = tha_chart_layout(chart)->regions;
    GString *text = g_string_new("<g fill=\"none\" pointer-events=\"all\">\n");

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
    return g_string_free(g_string_append(text, "</g>\n"), FALSE);
}

ThaPicture *tha_picture_take(ThaChart *chart, const char *path, ThaTheme theme, GError **error)
{
    if (!tha_picture_check_name(path, error))
        return NULL;

    ThaPicture *picture = g_new(ThaPicture, 1);
    *picture = (ThaPicture){g_strdup(path), format_of(path), (int)chart->width, (int)chart->height,
                            .recording = cairo_recording_surface_create(
                                CAIRO_CONTENT_COLOR_ALPHA, &(ThaBox){0, 0, chart->width, chart->height})};

    ThaItem selected = chart->selected;
    cairo_t *cr = cairo_create(picture->recording);
    chart->hovered = (ThaItem){0};
    tha_chart_select(chart, NULL);
    tha_chart_set_theme(chart, theme);
    tha_paint(tha_chart_layout(chart), cr, picture->format != FORMAT_PNG);
    cairo_destroy(cr);
    if (picture->format == FORMAT_SVG)
        picture->tooltips = make_tooltips(chart);
    tha_chart_select(chart, &selected);
    return picture;
}

const char *tha_picture_get_path(const ThaPicture *picture)
{
    return picture->path;
}

void tha_picture_free(ThaPicture *picture)
{
    cairo_surface_destroy(picture->recording);
    g_free(picture->tooltips);
    g_free(picture->path);
    g_free(picture);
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

static cairo_status_t render(const ThaPicture *picture, GByteArray *bytes)
{
    cairo_surface_t *surface = new_surface(picture->format, picture->width, picture->height, bytes);
    cairo_t *cr = cairo_create(surface);

    cairo_set_source_surface(cr, picture->recording, 0, 0);
    cairo_paint(cr);
    cairo_status_t status = cairo_status(cr);
    cairo_destroy(cr);
    if (!status && picture->format == FORMAT_PNG)
        status = cairo_surface_write_to_png_stream(surface, append_bytes, bytes);
    cairo_surface_finish(surface);
    if (!status)
        status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    return status;
}

static void add_tooltips(GByteArray *svg, const char *tooltips)
{
    static const char end[] = "</svg>";

    g_byte_array_set_size(svg, g_strrstr_len((const char *)svg->data, svg->len, end) - (const char *)svg->data);
    append_bytes(svg, (const guint8 *)tooltips, strlen(tooltips));
    append_bytes(svg, (const guint8 *)end, strlen(end));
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

gboolean tha_picture_write(const ThaPicture *picture, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    cairo_status_t status = render(picture, bytes);

    if (status) {
        g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, "cannot draw %s: %s", picture->path,
                    cairo_status_to_string(status));
        return FALSE;
    }
    if (picture->tooltips)
        add_tooltips(bytes, picture->tooltips);
    return write_file(picture->path, bytes, error);
}
