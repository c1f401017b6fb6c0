/* The normalisations of a diff. They scale the second run; the first is the base and stays as it is. */
#pragma once

#include "analysis/profile/comparison.h"

typedef struct {
    double elapsed[THA_RUNS];
    double total[THA_RUNS]; /* of the metric */
} ThaDiffSizes;

typedef struct {
    double factor;
    double new_total;
    const char *basis;  /* what it makes equal, for a sentence; NULL if there is no scaling */
    gboolean evens_out; /* a run that is slower throughout looks unchanged */
} ThaDiffScale;

/* `text` is time, total or throughput=X:Y, or NULL for no scaling. */
gboolean tha_diff_scale_parse(ThaDiffScale *scale, const char *text, const ThaDiffSizes *sizes, GError **error);
