/* Shaped text, kept from frame to frame: shaping a label costs several times more than painting it. */
#pragma once

#include <pango/pangocairo.h>

typedef struct {
    PangoLayout *layout;
    double width;
    double height;
} ThaLabel;

typedef struct ThaLabels ThaLabels;

ThaLabels *tha_labels_new(void);
void tha_labels_free(ThaLabels *labels);
/* `text` may hold any bytes. The label is good until the next tha_labels_trim. `size` is in pixels. */
const ThaLabel *tha_labels_get(ThaLabels *labels, const char *text, guint size, gboolean bold);
/* Forgets the labels that were not used lately, if there are many. */
void tha_labels_trim(ThaLabels *labels);

/* The widest run of whole characters from the label's left edge that fits in `width`. */
double tha_label_cut(const ThaLabel *label, double width);
