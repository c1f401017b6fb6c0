/* Notes which counters change, and writes out by how much once a slice. */
#pragma once

#include "runtime/thread/recorder.h"

#define SHORTEST_SLICE (500 * MICROSECOND)

void slices_add_node(struct recorder *recorder, struct tha_node_record *node);
void slices_add_tally(struct recorder *recorder, struct tha_tally_record *tally);

/* Call before changing one. */
ALWAYS_INLINE void slices_touch_node(struct recorder *recorder, struct tha_node_record *node)
{
    if (UNLIKELY(node->calls & COUNT_CLEAN))
        slices_add_node(recorder, node);
}

ALWAYS_INLINE void slices_touch_tally(struct recorder *recorder, struct tha_tally_record *tally)
{
    if (UNLIKELY(tally->count & COUNT_CLEAN))
        slices_add_tally(recorder, tally);
}

/* How long the open slice should be. */
uint64_t slices_length(const struct recorder *recorder);
/* Whether it may end sooner than that. */
bool slices_can_afford_close(const struct recorder *recorder);
/* Ends it at the thread's last clocking. */
void slices_close(struct recorder *recorder);
