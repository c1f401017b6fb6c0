/* Tells the hooks' time from the program's, within the CPU time that was measured for each function. */
#pragma once

#include "trace/trace.h"

/* Given each context's CPU time over the thread's life, returns the fraction of it that is the program's; free it.
 * NULL if the hooks took too little of the thread to matter. */
double *tha_distortion_find_true_fractions(const ThaThread *thread, const guint64 *cpu);
