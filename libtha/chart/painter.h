/* The one painter, for the widget and for every kind of picture. */
#pragma once

#include "chart/draw-list.h"

/* `scalable` is for SVG and PDF: slower, but with no pixels in it. */
void tha_paint(const ThaDrawList *list, cairo_t *cr, gboolean scalable);
