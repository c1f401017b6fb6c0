/* The modal sheets of the View menu. */
#pragma once

#include "core/scope.h"
#include "core/widgets.h"

/* Returns FALSE to keep the sheet open. */
typedef gboolean (*ThaApplyFunc)(GtkWidget *sheet);

/* With Cancel and Apply, or only a close button if `apply` is NULL. Escape closes it. Not yet presented. */
GtkWidget *tha_sheet_new(gpointer parent, const char *title, const char *subtitle, GtkWidget *content,
                         ThaApplyFunc apply);
/* Closes those that are open over the window. */
void tha_sheets_close(GtkWindow *window);
void tha_sheet_set_ready(GtkWidget *sheet, gboolean ready);

typedef enum {
    THA_PICK_FOR_GRAPH,
    THA_PICK_ONE,
    THA_PICK_SEVERAL,
} ThaPick;

typedef void (*ThaMetricsFunc)(gpointer parent, const char *const *keys);

/* Offers every metric, with those that do not apply to the level greyed out. */
void tha_ask_metrics(gpointer parent, const char *title, const char *subtitle, ThaPick pick, ThaLevel level,
                     ThaMetricsFunc picked);

typedef void (*ThaFilterFunc)(gpointer parent, ThaLevel level, double percent);

/* `level` is that of threads or of functions. */
void tha_ask_filter(gpointer parent, ThaLevel level, double percent, ThaFilterFunc typed);
