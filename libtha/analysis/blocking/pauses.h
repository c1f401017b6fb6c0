/* Nothing is known of the time in which recording was paused, so it is no part of the critical path. */
#pragma once

#include "analysis/blocking/path.h"

/* Takes an array of ThaPathSegments, and returns what their threads' pauses leave of them. */
GArray *tha_path_cut_pauses(const ThaTrace *trace, GArray *segments);
