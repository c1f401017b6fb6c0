/* `tha record` and `tha control`: their command lines. */
#pragma once

#include "cli/command.h"

extern const ThaCommand tha_record_command;
extern const ThaCommand tha_control_command;
