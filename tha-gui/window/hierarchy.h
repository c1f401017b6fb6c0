/* The glyph hierarchy, whose selection is the session's. */
#pragma once

#include "core/pane.h"

GtkWidget *tha_hierarchy_new(ThaSession *session);

/* `level` is that of threads or of functions. A percentage of 0 is no filter. */
double tha_hierarchy_filter(GtkWidget *hierarchy, ThaLevel level);
void tha_hierarchy_set_filter(GtkWidget *hierarchy, ThaLevel level, double percent);

/* The height at which it would not scroll, or 0 before there are glyphs. */
int tha_hierarchy_content_height(GtkWidget *hierarchy);
