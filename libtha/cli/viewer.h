/* tha with no command. */
#pragma once

#include "cli/command.h"

/* Replaces this process with tha-gui, given the same arguments. Returns if there is no display or no viewer. */
void tha_viewer_start(const ThaInvocation *invocation);
