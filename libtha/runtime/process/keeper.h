/* The keeper is the runtime's one thread. It ticks, and does all work with files.
 *
 * It has a descriptor table of its own, so the program can neither see nor close our descriptors, and they outlive
 * a chdir, a chroot or dropped privileges. It is made by clone, not pthread_create, so libc still takes a
 * single-threaded program for one, allocates nothing, and does not wait for it at exit. In return it has no
 * thread-local storage: what it runs must not use errno, struct lock, or signals_block. */
#pragma once

#include "runtime/base/system.h"

typedef long (*keeper_job)(void *argument);

/* Starts the keeper with its first job, and returns that job's result; on an error the keeper ends. */
long keeper_start(keeper_job job, void *argument);
/* Has the keeper run a job, and waits for its result. */
long keeper_run(keeper_job job, void *argument);
void keeper_wake(void);
/* Whether this process has one, recording or not. */
bool keeper_is_ours(void);

/* Some system calls demand a single-threaded process; the keeper steps out between these. */
void keeper_leave(void);
void keeper_return(void);
