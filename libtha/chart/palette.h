/* The colours of both themes. Those of states and of lines stay apart under simulated colour blindness, which
 * tests/unit/test-palette.c checks. Waits that are usually trouble are strong, and those of an idle thread pale. */
#pragma once

#include "analysis/costs.h"
#include "chart/chart.h"

typedef guint32 ThaColor; /* 0xAARRGGBB, not premultiplied */

typedef struct {
    ThaTheme theme;
    ThaColor background;
    ThaColor band; /* a little off the background */
    ThaColor card;
    ThaColor grid;
    ThaColor line;
    ThaColor text;
    ThaColor dim_text;
    ThaColor accent;
    ThaColor neutral; /* a frame that is no one function */
    ThaColor match;
    ThaColor path;
    ThaColor more; /* in a comparison */
    ThaColor less;
} ThaPalette;

const ThaPalette *tha_palette_get(ThaTheme theme);
ThaColor tha_palette_state(const ThaPalette *palette, ThaCost state);
/* For the lines of a graph; they repeat after THA_SERIES_COLORS. */
#define THA_SERIES_COLORS 8
ThaColor tha_palette_series(const ThaPalette *palette, guint index);
/* The same in every chart and run. The palette's `text` is readable on it. */
ThaColor tha_palette_function(const ThaPalette *palette, const ThaFunction *function);

ThaColor tha_color_mix(ThaColor from, ThaColor to, double fraction);
ThaColor tha_color_fade(ThaColor color, double opacity);
/* Near black or white, whichever is readable on the colour. */
ThaColor tha_color_contrast(ThaColor color);
