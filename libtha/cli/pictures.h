/* The commands that draw. */
#pragma once

#include "chart/chart.h"
#include "cli/command.h"

extern const ThaCommand tha_graph_command; /* the report, or with a picture's name as -o the picture */
extern const ThaCommand tha_timeline_command;
extern const ThaCommand tha_flame_command;

/* Saves a chart as -o, --size and --theme say. */
gboolean tha_invocation_draw(const ThaInvocation *invocation, ThaChart *chart, GError **error);
