/* Mends the shadow stack after exits that never came. All of these run in a step. */
#pragma once

#include "runtime/thread/recorder.h"

/* Ends the calls that cannot be the callers of one now being entered. It covers jumps that no wrapper sees. */
void jumps_drop_dead_callers(struct recorder *recorder, uintptr_t sp, uintptr_t site);

/* A longjmp from stack pointer `from` to `to`. */
void jumps_long(struct recorder *recorder, uintptr_t from, uintptr_t to);
/* Whether such a jump discards what lives at `sp`. */
bool jumps_discards(uintptr_t from, uintptr_t to, uintptr_t sp);

/* An exception is caught at `site`, in the function whose stack pointer is `sp`. */
void jumps_catch(struct recorder *recorder, uintptr_t sp, uintptr_t site);
/* An exit found no call to end. */
void jumps_unmatched_exit(struct recorder *recorder, uintptr_t function);
/* The exit of `function` also ends a call above it. */
void jumps_exit_skips(struct recorder *recorder, uintptr_t function, const struct tha_frame *skipped);
/* A call is entered: if that is the one taken to have caught, it had in fact been left. */
void jumps_drop_false_catcher(struct recorder *recorder, uintptr_t function, uintptr_t sp);
