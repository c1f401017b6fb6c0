/* Asking for a directory or a file name: the one place that depends on GTK's version. */
#pragma once

#include <gtk/gtk.h>

/* Not called if the user cancels. */
typedef void (*ThaChosenFunc)(gpointer widget, const char *path);

void tha_choose_directory(gpointer widget, const char *title, ThaChosenFunc chosen);
/* `stem` may be any text: it is made into a file name. */
void tha_choose_new_file(gpointer widget, const char *title, const char *stem, const char *suffix,
                         ThaChosenFunc chosen);
