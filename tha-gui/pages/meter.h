/* A line of the summary: a name, a bar in the colour that charts give the state, a time and its share. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/costs.h"
#include "report/table/units.h"

/* `name` may hold any bytes. `share` is from 0 to 1. */
GtkWidget *tha_meter_new(const char *name, ThaValue time, double share, ThaCost state);
