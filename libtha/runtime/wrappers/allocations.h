/* THA_ALLOC=1. Nothing is exported for it, so a program that does not ask pays nothing. */
#pragma once

#include <stdbool.h>

/* Call once. Returns false if the executable has a malloc of its own, to which its calls are bound for good. */
bool allocations_follow(void);
