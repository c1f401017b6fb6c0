/* Lets a program record although it is linked without `tha cc`: see linking/preloader.c. */
#pragma once

#include <glib.h>

/* Whether the file is an ELF object for this machine that defines main. */
gboolean tha_preloader_fits(const char *object);

/* Links the preloader into the object, in place. `driver` is the command that compiled it, without arguments. */
gboolean tha_preloader_join(const char *object, char **driver, const char *runtime_dir, GError **error);
