/* Decides what is too short to time. Each node and tally is judged on its last few timed uses. */
#pragma once

#include "runtime/thread/contexts.h"

#define FOLDING_WINDOW 16

/* Mean durations below which a call, a lock's hold, and a system call fold. */
#define SHORT_CALL (5 * MICROSECOND)
#define SHORT_HOLD MICROSECOND
#define SHORT_SYSTEM_CALL (1500)

void folding_start(void);
void folding_judge_node(struct recorder *recorder, struct node_entry *entry);
void folding_observe_tally(struct recorder *recorder, struct tha_tally_record *tally, uint64_t duration,
                           uint64_t limit);

ALWAYS_INLINE void folding_observe_node(struct recorder *recorder, struct node_entry *entry, uint64_t duration)
{
    entry->window_time += (uint32_t)MIN(duration, MILLISECOND);
    if (UNLIKELY(++entry->window_calls == FOLDING_WINDOW))
        folding_judge_node(recorder, entry);
}
