/* The wrapped call that a thread is in. All of these run in a step. */
#pragma once

#include "runtime/thread/recorder.h"

/* Counts the call and notes its start, before it can block. `call` identifies it. */
void waits_begin(struct recorder *recorder, const struct wait_target *target, uint32_t context, const void *call,
                 uintptr_t sp);
void waits_end(struct recorder *recorder, uint64_t bytes, bool failed);

/* An event came during a wait: from a signal handler, or after the call was cancelled or jumped out of. */
void waits_meet_event(struct recorder *recorder, uintptr_t sp);
void waits_interrupt(struct recorder *recorder);
/* Goes on with the interrupted wait if its handler has returned. */
void waits_resume(struct recorder *recorder);
/* Ends whatever is open: the thread has left it. */
void waits_abandon(struct recorder *recorder);

/* Writes a WAKE if a thread waits at the address; returns whether one does. */
bool waits_wake(struct recorder *recorder, uint32_t object, uintptr_t address, uint32_t context);
