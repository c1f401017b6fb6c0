/* Functions that call one another in a circle. */
#pragma once

#include "analysis/profile/profile.h"

/* For each of the breakdown's functions the number of its cycle, from 1, or 0. A function that calls only itself is
 * in none. Free it. */
guint32 *tha_cycles_find(const ThaBreakdown *breakdown, guint *n_cycles);
