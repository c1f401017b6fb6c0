/* A line of the summary: a title, a bar in the colour that charts give the state, a time and its share. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/costs.h"
#include "report/table/units.h"

/* `share` is from 0 to 1. */
GtkWidget *tha_meter_new(GtkWidget *title, ThaValue time, double share, ThaCost state);
