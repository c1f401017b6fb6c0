/* Words for the waits that threads were in at the end. The text is raw. */
#pragma once

#include "analysis/blocking/deadlocks.h"
#include "analysis/namer.h"

/* The name of the lock, file or thread that a thread waited for, or NULL. */
char *tha_describe_awaited(ThaNamer *namer, const ThaDeadlocks *deadlocks, const ThaThread *thread);

/* "thread 1 (deposit) waits in move for to_lock, which thread 2 (audit) took in check" */
char *tha_describe_deadlock_link(ThaNamer *namer, ThaNameStyle names, const ThaDeadlockLink *link);
