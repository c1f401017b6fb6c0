/* The options of a command, and the parsing of its command line. */
#pragma once

#include "cli/command.h"

/* Of ThaOption pointers: the command's own, then the shared ones that it takes. */
GPtrArray *tha_options_of(const ThaUsage *usage);

/* Fills in a zeroed invocation whose `command` is set. argv[0] is skipped. Clear it also after a failure. */
gboolean tha_invocation_parse(ThaInvocation *invocation, int argc, char **argv, GError **error);
void tha_invocation_clear(ThaInvocation *invocation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ThaInvocation, tha_invocation_clear)
