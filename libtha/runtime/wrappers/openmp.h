/* OpenMP's locks and barriers, which spin or use futexes inline. gcc's runtime is followed by redirecting its entry
 * points, LLVM's through OMPT; this is what the two share. */
#pragma once

#include "runtime/wrappers/calls.h"

/* Call once. */
void openmp_follow(void);
void openmp_follow_gcc(void);

/* For locks that cannot be tried first. `call` is used only if another thread holds or wants the lock. */
void openmp_lock_wanted(struct call *call, const struct lock_name *lock);
void openmp_lock_taken(struct call *call, const struct lock_name *lock);
/* `time` is call_time() from before the release. */
void openmp_lock_released(uintptr_t address, uint64_t time);

/* All barriers of a parallel region are one object, named by a place in the region's code. */
void openmp_barrier_begin(struct call *call, uintptr_t region_code);
/* A wait for tasks, for a turn in an ordered loop, or for the next region. */
void openmp_wait_begin(struct call *call, uintptr_t address, uintptr_t site);
