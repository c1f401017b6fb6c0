/* Where the files are that belong to the running `tha`, in its build tree or under any prefix. */
#pragma once

#include <glib.h>

#define THA_RUNTIME_SONAME "libtha.so.0"
#define THA_PRELOADER_ARCHIVE "libtha-preloader.a"

/* The absolute directory of libtha.so.0 and libtha.so. */
char *tha_install_find_runtime_dir(GError **error);

/* Likewise of tha.h, and of THA_PRELOADER_ARCHIVE. */
char *tha_install_find_include_dir(GError **error);
char *tha_install_find_preloader_dir(GError **error);

/* The path of tha-gui, or NULL if there is none. */
char *tha_install_find_viewer(void);
