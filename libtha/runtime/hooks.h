/* The two functions that -finstrument-functions calls. A folded call costs a hash lookup, a count and a frame. */
#pragma once

#include "runtime/base/system.h"

EXPORT void tha_hook_enter(uintptr_t function, uintptr_t site);
EXPORT void tha_hook_exit(uintptr_t function);
