/* Whether anyone waits at an address, so that a release or a wake-up is written only when it matters. Addresses
 * share slots; that costs a needless event now and then. */
#pragma once

#include "runtime/base/system.h"

#define WATCH_SLOTS 1024

struct watch {
    uint32_t waiters;
    uint32_t since; /* when the first of them came, in microseconds */
};

extern HIDDEN struct watch watches[WATCH_SLOTS];

ALWAYS_INLINE struct watch *watch_at(uintptr_t address)
{
    return &watches[(uint32_t)address * 0x9e3779b1U / (UINT32_MAX / WATCH_SLOTS + 1)];
}
