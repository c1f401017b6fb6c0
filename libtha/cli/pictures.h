/* The commands that draw. */
#pragma once

#include "cli/command.h"

extern const ThaCommand tha_graph_command; /* the report, or with a picture's name as -o the picture */
extern const ThaCommand tha_timeline_command;
extern const ThaCommand tha_flame_command;

/* For a ThaOption list. */
#define THA_PICTURE_OPTIONS                                                                                        \
    {"size", 0, "WxH", "of a picture, such as 1600 or 1600x900"},                                                  \
    {                                                                                                              \
        "theme", 0, "light|dark", "of a picture"                                                                   \
    }
