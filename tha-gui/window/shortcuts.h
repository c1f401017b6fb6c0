/* The keys, from one list that both binds and shows them. */
#pragma once

#include <gtk/gtk.h>

void tha_shortcuts_bind(GtkApplication *application);
void tha_shortcuts_show(GtkWidget *window);
