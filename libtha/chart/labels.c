#include "chart/labels.h"

#include "report/table/text.h"

#define GENERATION_SIZE 2048
#define LONGEST_TEXT 400 /* bytes; more would not fit on any screen */

struct ThaLabels {
    PangoContext *context;
    GHashTable *young; /* size, weight and text to ThaLabel */
    GHashTable *old;
};

static void free_label(gpointer data)
{
    ThaLabel *label = data;

    g_object_unref(label->layout);
    g_free(label);
}

static GHashTable *new_generation(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_label);
}

ThaLabels *tha_labels_new(void)
{
    ThaLabels *labels = g_new(ThaLabels, 1);
    cairo_font_options_t *options = cairo_font_options_create();

    labels->context = pango_font_map_create_context(pango_cairo_font_map_get_default());
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_SLIGHT);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    pango_context_set_round_glyph_positions(labels->context, FALSE);
    pango_cairo_context_set_font_options(labels->context, options);
    cairo_font_options_destroy(options);
    labels->young = new_generation();
    labels->old = new_generation();
    return labels;
}

void tha_labels_free(ThaLabels *labels)
{
    g_hash_table_unref(labels->young);
    g_hash_table_unref(labels->old);
    g_object_unref(labels->context);
    g_free(labels);
}

static ThaLabel *shape(ThaLabels *labels, const char *text, guint size, gboolean bold)
{
    g_autofree char *safe = tha_text_safe(text);
    PangoFontDescription *font = pango_font_description_new();
    ThaLabel *label = g_new(ThaLabel, 1);
    PangoRectangle extents;

    pango_font_description_set_family_static(font, "Cantarell,sans-serif");
    pango_font_description_set_absolute_size(font, (double)size * PANGO_SCALE);
    pango_font_description_set_weight(font, bold ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL);
    label->layout = pango_layout_new(labels->context);
    pango_layout_set_auto_dir(label->layout, FALSE);
    pango_layout_set_font_description(label->layout, font);
    pango_font_description_free(font);
    pango_layout_set_text(label->layout, safe, -1);
    pango_layout_get_pixel_extents(label->layout, NULL, &extents);
    label->width = extents.width;
    label->height = extents.height;
    return label;
}

const ThaLabel *tha_labels_get(ThaLabels *labels, const char *text, guint size, gboolean bold)
{
    char key[LONGEST_TEXT] = {(char)size, bold ? 'b' : 'n'};
    gpointer kept_key, label;

    g_strlcpy(key + 2, text, sizeof key - 2);
    label = g_hash_table_lookup(labels->young, key);
    if (label)
        return label;
    if (!g_hash_table_steal_extended(labels->old, key, &kept_key, &label)) {
        kept_key = g_strdup(key);
        label = shape(labels, key + 2, size, bold);
    }
    g_hash_table_insert(labels->young, kept_key, label);
    return label;
}

void tha_labels_trim(ThaLabels *labels)
{
    if (g_hash_table_size(labels->young) < GENERATION_SIZE)
        return;
    g_hash_table_unref(labels->old);
    labels->old = labels->young;
    labels->young = new_generation();
}

double tha_label_cut(const ThaLabel *label, double width)
{
    PangoLayoutLine *line = pango_layout_get_line_readonly(label->layout, 0);
    int index, trailing, x;

    pango_layout_line_x_to_index(line, (int)(width * PANGO_SCALE), &index, &trailing);
    pango_layout_line_index_to_x(line, index, FALSE, &x);
    return MIN(width, (double)x / PANGO_SCALE);
}
