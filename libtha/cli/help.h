/* tha --help, and each command's. */
#pragma once

#include "cli/command.h"

/* The overview if `command` is NULL. */
gboolean tha_help_print(const ThaCommand *command, GError **error);
