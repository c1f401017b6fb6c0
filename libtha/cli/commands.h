/* All of tha's commands. */
#pragma once

#include "cli/command.h"

#define THA_OPTIONS_OF_REPORTS (THA_OPTION_TRACE | THA_OPTION_TABLE | THA_OPTION_OUTPUT)

/* The reports' commands, then the others. Both lists end with NULL. */
const ThaCommand *const *tha_commands(void);
const char *const *tha_command_names(void);

/* NULL if there is none. */
const ThaCommand *tha_command_find(const char *name);

/* `tha --help`, or with a command its help. */
gboolean tha_help_print(const ThaCommand *command, GError **error);

/* Prints what the last of the words after "tha" can be completed to, one a line. */
void tha_completion_print(char **words, int count);

/* Replaces this process with tha-gui, given the same arguments. Returns if there is no display or no viewer. */
void tha_viewer_start(const ThaInvocation *invocation);
