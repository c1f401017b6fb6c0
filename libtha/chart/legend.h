/* The keys to a chart's colours. */
#pragma once

#include "chart/kind.h"

typedef enum {
    THA_KEY_SWATCH,
    THA_KEY_HATCH,
    THA_KEY_LINE,
} ThaKeyStyle;

typedef struct {
    const char *text;
    ThaColor color;
    ThaKeyStyle style;
    guint dash;
} ThaKey;

/* A legend is a GArray of ThaKey. It lies along the bottom, in as many rows as it needs. */
GArray *tha_legend_new(void);
/* `states` has a bit for each ThaCost to explain. */
void tha_legend_add_states(GArray *legend, const ThaPalette *palette, guint32 states);
double tha_legend_height(ThaChart *chart, const GArray *legend);
void tha_legend_draw(ThaChart *chart, const GArray *legend);
