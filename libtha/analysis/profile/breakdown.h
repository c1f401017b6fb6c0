/* Making and freeing a ThaBreakdown; for the profile. */
#pragma once

#include "analysis/profile/profile.h"
#include "trace/events.h"

/* `hidden` has a flag for each function of the trace. */
ThaBreakdown *tha_breakdown_new(const ThaThread *thread, const ThaSlice *portion, const guint8 *hidden);
/* The parts must outlive it. */
ThaBreakdown *tha_breakdown_new_sum(const ThaTrace *trace, const ThaBreakdown *const *parts, guint n_parts);
void tha_breakdown_free(ThaBreakdown *breakdown);
