/* The one painter, for the widget and for every kind of picture. */
#pragma once

#include "chart/draw-list.h"

void tha_paint(const ThaDrawList *list, cairo_t *cr);
