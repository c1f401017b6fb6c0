#include "chart/palette.h"

#define OPAQUE 0xff000000U

static const ThaPalette palettes[] = {
    [THA_THEME_LIGHT] =
        {
            .theme = THA_THEME_LIGHT,
            .background = 0xffffffff,
            .band = 0xfff6f7f9,
            .card = 0xfff8f9fb,
            .grid = 0xffe6e8ec,
            .line = 0xffb9bec7,
            .text = 0xff1d2129,
            .dim_text = 0xff636a76,
            .accent = 0xff1c71d8,
            .neutral = 0xffd8dce3,
            .match = 0xffffd43b,
            .path = 0xff1d2129,
            .more = 0xfff0805a,
            .less = 0xff62a8e5,
        },
    [THA_THEME_DARK] =
        {
            .theme = THA_THEME_DARK,
            .background = 0xff1e1e1e,
            .band = 0xff252628,
            .card = 0xff2b2c30,
            .grid = 0xff34363a,
            .line = 0xff5b5f67,
            .text = 0xfff2f3f5,
            .dim_text = 0xffa3a8b1,
            .accent = 0xff78aeed,
            .neutral = 0xff44474e,
            .match = 0xffffd43b,
            .path = 0xffffffff,
            .more = 0xffc24a22,
            .less = 0xff2470b8,
        },
};

/* Light, then dark. */
static const ThaColor state_colors[][2] = {
    [THA_COST_CPU] = {0x13987c, 0x2cb497},         [THA_COST_MUTEX_WAIT] = {0xd9541e, 0xee6a35},
    [THA_COST_JOIN_WAIT] = {0x978bbc, 0x5855ac},   [THA_COST_SEM_WAIT] = {0xe69f00, 0xe9a820},
    [THA_COST_COND_WAIT] = {0xd0a8ca, 0x996382},   [THA_COST_RDLOCK_WAIT] = {0xf0dc4f, 0xe8d95a},
    [THA_COST_WRLOCK_WAIT] = {0x882255, 0xb84fa1}, [THA_COST_BARRIER_WAIT] = {0x6051c8, 0xb196ff},
    [THA_COST_FUTEX_WAIT] = {0x8c5a2b, 0xb98a59},  [THA_COST_READ_WAIT] = {0x1a65ad, 0x277ada},
    [THA_COST_WRITE_WAIT] = {0x56b7ed, 0x82c9f4},  [THA_COST_POLL_WAIT] = {0xb9e2fc, 0x16506c},
    [THA_COST_SLEEP] = {0xd5d6d9, 0x4c5057},       [THA_COST_OTHER_WAIT] = {0xb5b2a3, 0x817a6d},
};

static const ThaColor series_colors[THA_SERIES_COLORS][2] = {
    {0x0073b6, 0x54afe3}, {0xd35c00, 0xf07f3c}, {0x00a377, 0x38e1ac}, {0xb7538e, 0xdb81ad},
    {0xe5a012, 0xf0d442}, {0x4f3cb0, 0x8a96ff}, {0x30343b, 0xe7e9ed}, {0x8c5a2b, 0xb18757},
};

/* Around the circle of hues. */
static const ThaColor function_colors[][2] = {
    {0xf5b3a6, 0xa8483e}, {0xf9cd96, 0xa35e1c}, {0xf1e29a, 0x7d6e1c}, {0xc6e29d, 0x4a7632}, {0x9fdcc3, 0x1f765b},
    {0x9adbe8, 0x1b7187}, {0xa3caf5, 0x2a63a3}, {0xb9c0f7, 0x4a54b0}, {0xd3bcf1, 0x6c48a6}, {0xf3b7d8, 0x96407a},
};

const ThaPalette *tha_palette_get(ThaTheme theme)
{
    return &palettes[theme];
}

ThaColor tha_palette_state(const ThaPalette *palette, ThaCost state)
{
    return OPAQUE | state_colors[state][palette->theme];
}

ThaColor tha_palette_series(const ThaPalette *palette, guint index)
{
    return OPAQUE | series_colors[index % THA_SERIES_COLORS][palette->theme];
}

ThaColor tha_palette_function(const ThaPalette *palette, const ThaFunction *function)
{
    if (!function || function->kind != THA_FUNCTION_CODE)
        return palette->neutral;

    guint32 hash = g_str_hash(function->name) * 0x9e3779b1U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU >> 12;
    guint hue = hash % G_N_ELEMENTS(function_colors), next = (hue + 1) % G_N_ELEMENTS(function_colors);
    return OPAQUE | tha_color_mix(function_colors[hue][palette->theme], function_colors[next][palette->theme],
                                  (hash >> 18) / 4.0);
}

ThaColor tha_color_mix(ThaColor from, ThaColor to, double fraction)
{
    guint weight = (guint)(CLAMP(fraction, 0, 1) * 256);
    ThaColor mixed = 0;

    for (guint shift = 0; shift < 32; shift += 8)
        mixed |= ((from >> shift & 0xff) * (256 - weight) + (to >> shift & 0xff) * weight) >> 8 << shift;
    return mixed;
}

ThaColor tha_color_fade(ThaColor color, double opacity)
{
    return (color & ~OPAQUE) | (guint)(opacity * 255) << 24;
}

ThaColor tha_color_contrast(ThaColor color)
{
    guint luma = (299 * (color >> 16 & 0xff) + 587 * (color >> 8 & 0xff) + 114 * (color & 0xff)) / 1000;

    return palettes[luma > 140 ? THA_THEME_LIGHT : THA_THEME_DARK].text;
}
