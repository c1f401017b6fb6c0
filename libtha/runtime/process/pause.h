/* Whether recording is paused. The keeper alone changes it, following the wish in the trace's header. */
#pragma once

#include "runtime/base/system.h"

void pause_start(void);
void pause_follow_wish(void);
void pause_name_keeper(void);

/* Returns how long recording has been paused, in all, up to `now`. */
uint64_t pause_total(uint64_t now, bool *paused);
