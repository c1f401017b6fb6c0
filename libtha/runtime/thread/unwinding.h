/* With THA_STACKS=1, finds the stack of a wrapped call that has no instrumented frame. */
#pragma once

#include "runtime/process/settings.h"
#include "runtime/thread/frames.h"

uint32_t unwinding_find_context(struct recorder *recorder);

/* In a step: the context that a wrapped call belongs to. */
ALWAYS_INLINE uint32_t unwinding_context(struct recorder *recorder)
{
    uint32_t context = frames_top(recorder)->context;
    return UNLIKELY(!context && settings.stacks) ? unwinding_find_context(recorder) : context;
}

/* Whether the function has a call to the same place as the call that returns to `site`. */
bool unwinding_makes_same_call(uintptr_t function, uintptr_t site);
