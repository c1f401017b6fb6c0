/* All of tha's commands. */
#pragma once

#include "cli/command.h"

/* The reports' commands, then the others. Both lists end with NULL. */
const ThaCommand *const *tha_commands(void);
const char *const *tha_command_names(void);

/* NULL if there is none. */
const ThaCommand *tha_command_find(const char *name);

/* Sets the error for a word that names no command, with what was probably meant. Returns FALSE. */
gboolean tha_command_refuse(const char *word, const char *what, GError **error);
