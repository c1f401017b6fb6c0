/* Ticks: about once a millisecond the keeper moves the beacon, and each thread's next event finds out where the
 * thread was. They run only while a thread that has folded something keeps asking for them. */
#pragma once

#include "runtime/base/system.h"

#define TICK_PERIOD MILLISECOND

void ticker_start(void);
/* For the keeper: ticks if it is time, and returns when to call again. */
uint64_t ticker_run(uint64_t now);

/* Called for each tick seen: no ticks are lost, as the last one before a rest is still there to be seen. */
void ticker_demand(void);
/* When the first tick after beacon value `seen` fired, given that it was between `earliest` and `now`. */
uint64_t ticker_first_after(uint64_t seen, uint64_t earliest, uint64_t now);
