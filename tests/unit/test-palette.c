/* The colours that stand for something stay apart, and off the background, with every kind of colour blindness. */
#include <math.h>

#include "chart/palette.h"

/* In CIELAB, where about 2 can just be noticed. */
#define LEAST_DISTANCE 13

typedef struct {
    double part[3];
} Vector;

/* On linear RGB, from Machado, Oliveira and Fernandes (2009), at full severity. */
static const struct {
    const char *name;
    double matrix[9];
} visions[] = {
    {"normal sight", {1, 0, 0, 0, 1, 0, 0, 0, 1}},
    {"protanopia", {0.152286, 1.052583, -0.204868, 0.114503, 0.786281, 0.099216, -0.003882, -0.048116, 1.051998}},
    {"deuteranopia", {0.367322, 0.860646, -0.227968, 0.280085, 0.672501, 0.047413, -0.011820, 0.042940, 0.968881}},
    {"tritanopia", {1.255528, -0.076749, -0.178779, -0.078411, 0.930809, 0.147602, 0.004733, 0.691367, 0.303900}},
};

static Vector transform(const double *matrix, Vector from)
{
    Vector to;

    for (gsize i = 0; i < 3; i++) {
        const double *row = matrix + 3 * i;

        to.part[i] = CLAMP(row[0] * from.part[0] + row[1] * from.part[1] + row[2] * from.part[2], 0, 1);
    }
    return to;
}

static Vector to_lab(ThaColor color, const double *vision)
{
    /* Each row is divided by the white point. */
    static const double to_xyz[] = {0.4339, 0.3762, 0.1899, 0.2126, 0.7152, 0.0722, 0.0177, 0.1095, 0.8728};
    Vector rgb;

    for (guint i = 0; i < 3; i++) {
        double level = (color >> (16 - 8 * i) & 0xff) / 255.0;

        rgb.part[i] = level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
    }

    Vector xyz = transform(to_xyz, transform(vision, rgb));
    double *f = xyz.part;
    for (guint i = 0; i < 3; i++)
        f[i] = f[i] > 0.008856 ? cbrt(f[i]) : 7.787 * f[i] + 16.0 / 116;
    return (Vector){{116 * f[1] - 16, 500 * (f[0] - f[1]), 200 * (f[1] - f[2])}};
}

static void assert_apart(ThaColor one, ThaColor other)
{
    for (guint i = 0; i < G_N_ELEMENTS(visions); i++) {
        Vector a = to_lab(one, visions[i].matrix), b = to_lab(other, visions[i].matrix);
        double distance = hypot(hypot(a.part[0] - b.part[0], a.part[1] - b.part[1]), a.part[2] - b.part[2]);

        if (distance < LEAST_DISTANCE)
            g_test_fail_printf("%08x and %08x are %.1f apart with %s", one, other, distance, visions[i].name);
    }
}

static void test_colors_stay_apart(gconstpointer theme)
{
    const ThaPalette *palette = tha_palette_get(GPOINTER_TO_INT(theme));

    for (ThaCost state = THA_COST_FIRST_STATE; state <= THA_COST_LAST_STATE; state++) {
        assert_apart(tha_palette_state(palette, state), palette->background);
        for (ThaCost other = THA_COST_FIRST_STATE; other < state; other++)
            assert_apart(tha_palette_state(palette, state), tha_palette_state(palette, other));
    }
    for (guint line = 0; line < THA_SERIES_COLORS; line++) {
        assert_apart(tha_palette_series(palette, line), palette->background);
        for (guint other = 0; other < line; other++)
            assert_apart(tha_palette_series(palette, line), tha_palette_series(palette, other));
    }
    assert_apart(palette->more, palette->less);
    assert_apart(palette->more, palette->neutral);
    assert_apart(palette->less, palette->neutral);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/palette/light", GINT_TO_POINTER(THA_THEME_LIGHT), test_colors_stay_apart);
    g_test_add_data_func("/palette/dark", GINT_TO_POINTER(THA_THEME_DARK), test_colors_stay_apart);
    return g_test_run();
}
