/* The glyph hierarchy: the program, its processes if there are several, their threads across the width, and each
 * thread's functions below it. What is expanded, hidden and filtered is part of the view that is inherited. */
#pragma once

#include "analysis/profile/profile.h"
#include "chart/chart.h"

typedef enum {
    THA_GLYPHS_BY_NAME,
    THA_GLYPHS_BY_CPU,
} ThaGlyphOrder;

/* Starts with the program selected and expanded, and its threads collapsed. */
ThaChart *tha_glyphs_new(const ThaProfile *profile, ThaNameStyle names);

void tha_glyphs_set_order(ThaChart *chart, ThaGlyphOrder order);
/* Glyphs with at least this percentage of the program's CPU time stay. */
void tha_glyphs_set_filters(ThaChart *chart, double min_thread_cpu, double min_function_cpu);
/* How many glyphs THA_ACTION_HIDE has hidden, and the way to bring them back. */
guint tha_glyphs_count_hidden(ThaChart *chart);
void tha_glyphs_show_hidden(ThaChart *chart);
