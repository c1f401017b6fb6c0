/* tha export: a trace as a file for another tool. */
#pragma once

#include "cli/command.h"

extern const ThaCommand tha_export_command;
