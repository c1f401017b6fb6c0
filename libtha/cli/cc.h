/* tha cc: a compiler, with the flags that make its programs record. */
#pragma once

#include "cli/command.h"

extern const ThaCommand tha_cc_command;
