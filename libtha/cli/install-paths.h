/* Where the files are that belong to the running `tha`, in its build tree or under any prefix. */
#pragma once

#include <glib.h>

#define THA_RUNTIME_SONAME "libtha.so.0"

/* The absolute directory of libtha.so.0 and libtha.so. */
char *tha_install_find_runtime_dir(GError **error);

/* Likewise of tha.h and tha-loader.h. */
char *tha_install_find_include_dir(GError **error);

/* The path of tha-gui, or NULL if there is none. */
char *tha_install_find_viewer(void);
