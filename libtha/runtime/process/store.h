/* Space in the trace file, which is mapped piece by piece and never unmapped. */
#pragma once

#include "format/format.h"
#include "runtime/base/system.h"

/* How near the size budget is. Each step keeps what the steps before it gave up. */
enum pressure {
    PRESSURE_NONE,
    PRESSURE_LONG_EVENTS_ONLY,
    PRESSURE_NO_EVENTS,
    PRESSURE_TOTALS_ONLY, /* no slices; new contexts, objects and threads merge with old ones */
};

extern HIDDEN enum pressure store_pressure;

/* For the keeper. The first two return 0 or minus an errno. */
long store_create(void);
long store_reopen(void);
/* Gets a little of the next piece ready; returns whether there is more to do. */
bool store_prepare(void);
/* Counts another file against the budget; false if it would take too large a part. */
bool store_admit_file(uint64_t size);

/* Returns the zeroed body of a new block with this header, whose `size` is that of the body; `offset` may be NULL.
 * When there is no room, recording stops and it returns NULL. */
void *store_block(struct tha_block_header header, uint64_t *offset);
/* A body size for the next of a series of blocks: they grow, within what the budget can afford to leave unused. */
uint32_t store_next_size(uint32_t previous, uint32_t first);
/* Drops a finished block from the program's resident memory. */
void store_evict(void *body, size_t size);
/* Gives back the unused end of the file. */
void store_trim(void);
