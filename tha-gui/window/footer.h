/* The line at the foot of the window: the session's last message, help on what is under the pointer, and the
 * progress of loading. */
#pragma once

#include "core/session.h"
#include "core/widgets.h"

#define THA_TYPE_FOOTER (tha_footer_get_type())
G_DECLARE_FINAL_TYPE(ThaFooter, tha_footer, THA, FOOTER, GtkBox)

/* It watches the pointer in `window`. */
GtkWidget *tha_footer_new(ThaSession *session, GtkWidget *window);
