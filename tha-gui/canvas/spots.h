/* Makes what a chart paints known to screen readers: an empty, named widget lies over each item in sight. They
 * follow the chart once it has come to rest. */
#pragma once

#include <gtk/gtk.h>

#include "chart/chart.h"

typedef struct ThaSpots ThaSpots;

/* `chart` is where the parent keeps its chart. */
ThaSpots *tha_spots_new(GtkWidget *parent, ThaChart *const *chart);
void tha_spots_free(ThaSpots *spots);
void tha_spots_invalidate(ThaSpots *spots);
/* From the parent's size_allocate. */
void tha_spots_allocate(ThaSpots *spots);
