/* Charts as SVG, PNG and PDF files. */
#pragma once

#include "chart/chart.h"

#define THA_PICTURE_WIDTH 1200
#define THA_PICTURE_MAX_SIZE 10000

/* Whether the name ends in .svg, .png or .pdf, in any letter case. */
gboolean tha_picture_is_named(const char *path);
/* The same, failing with THA_ERROR_USAGE. */
gboolean tha_picture_check_name(const char *path, GError **error);

/* Writes the chart in the format that the name gives. A height of 0 is as tall as the content. The chart's view is
 * the same afterwards. */
gboolean tha_picture_save(ThaChart *chart, const char *path, int width, int height, ThaTheme theme, GError **error);
/* Whether a picture of that size lacks the bottom of the content. */
gboolean tha_picture_is_cut(ThaChart *chart, int width, int height);
