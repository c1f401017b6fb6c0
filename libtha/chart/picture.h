/* Charts as SVG, PNG and PDF files. */
#pragma once

#include "chart/chart.h"

#define THA_PICTURE_WIDTH 1200
#define THA_PICTURE_MAX_SIZE 10000

/* Whether the name ends in .svg, .png or .pdf, in any letter case. */
gboolean tha_picture_is_named(const char *path);
/* The same, failing with THA_ERROR_USAGE. */
gboolean tha_picture_check_name(const char *path, GError **error);

/* Resizes the chart; a height of 0 is as tall as the content. FALSE if the bottom of the content is left out. */
gboolean tha_picture_fit(ThaChart *chart, int width, int height);

typedef struct ThaPicture ThaPicture;

/* What the chart shows, in the format that the name gives. It costs a frame, and is independent of the chart. */
ThaPicture *tha_picture_take(ThaChart *chart, const char *path, ThaTheme theme, GError **error);
/* The slow part, which may run on a worker. */
gboolean tha_picture_write(const ThaPicture *picture, GError **error);
const char *tha_picture_get_path(const ThaPicture *picture);
void tha_picture_free(ThaPicture *picture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaPicture, tha_picture_free)
