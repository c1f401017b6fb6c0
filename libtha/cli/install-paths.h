/* Where the files are that belong to the running `tha`, in its build tree or under any prefix. */
#pragma once

#include <glib.h>

#define THA_RUNTIME_SONAME "libtha.so.0"

/* The absolute directory of libtha.so.0 and libtha.so. */
char *tha_install_find_runtime_dir(GError **error);
