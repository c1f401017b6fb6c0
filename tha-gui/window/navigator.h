/* The sidebar and the stack of pages that it chooses from: the standing pages of every trace, made when first
 * shown, and below them those that the user opened. */
#pragma once

#include "pages/pages.h"

#define THA_TYPE_NAVIGATOR (tha_navigator_get_type())
G_DECLARE_FINAL_TYPE(ThaNavigator, tha_navigator, THA, NAVIGATOR, GObject)

/* Starts at the summary of the session's trace. */
ThaNavigator *tha_navigator_new(ThaSession *session);
GtkWidget *tha_navigator_sidebar(ThaNavigator *navigator);
GtkWidget *tha_navigator_stack(ThaNavigator *navigator);

/* Goes to the standing or opened page with this key, and returns it; NULL if there is none. */
GtkWidget *tha_navigator_show(ThaNavigator *navigator, const char *key);

typedef struct {
    const char *key; /* NULL if the same page is never asked for again */
    const char *icon;
    const char *title;
    const char *subtitle;  /* or NULL */
    gboolean on_other_run; /* it is closed when the second run is replaced */
} ThaPageLabel;

/* Adds the page and goes to it. */
void tha_navigator_open(ThaNavigator *navigator, const ThaPageLabel *label, GtkWidget *page);

GtkWidget *tha_navigator_current(ThaNavigator *navigator);
void tha_navigator_step(ThaNavigator *navigator, int pages);
void tha_navigator_go_back(ThaNavigator *navigator);
void tha_navigator_close_current(ThaNavigator *navigator);
void tha_navigator_close_other_run(ThaNavigator *navigator);
