/* The main window: the header bar, the footer, and between them the welcome page or a workspace. */
#pragma once

#include "core/session.h"
#include "core/widgets.h"

#define THA_TYPE_WINDOW (tha_window_get_type())
G_DECLARE_FINAL_TYPE(ThaWindow, tha_window, THA, WINDOW, AdwApplicationWindow)

GtkWidget *tha_window_new(GtkApplication *application, ThaSession *session);
