/* The system calls that stdio makes inside libc, where no wrapper sees them. */
#pragma once

#include <stdbool.h>

/* Call once. Returns false if this libc's streams are not laid out as we know them. */
bool stdio_calls_follow(void);
