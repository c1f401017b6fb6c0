/* tha diff: two runs compared. */
#pragma once

#include "cli/command.h"

extern const ThaCommand tha_diff_command;
