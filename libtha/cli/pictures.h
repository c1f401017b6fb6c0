/* The commands that draw. */
#pragma once

#include "cli/command.h"

extern const ThaCommand tha_graph_command; /* the report, or with a picture's name as -o the picture */
extern const ThaCommand tha_timeline_command;
extern const ThaCommand tha_flame_command;
