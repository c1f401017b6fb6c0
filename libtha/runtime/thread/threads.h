/* Gives each thread a recorder, and takes it back when the thread is gone. */
#pragma once

#include "runtime/thread/recorder.h"

void threads_start(void);
/* Makes sure that recording has started and that this thread has a recorder; false if it cannot record. */
bool threads_attach(void);

/* In the creator: a recorder for a thread about to be made, or NULL. It is then run or discarded. */
struct recorder *threads_prepare(uintptr_t routine);
void threads_discard(struct recorder *recorder);
/* In the new thread, before its routine. */
void threads_adopt(struct recorder *recorder);

void threads_set_name(uintptr_t handle, const char *name);

/* Notes the time, and each running thread's CPU clock; returns whether any has moved. The keeper may call it. */
bool threads_poll(void);
/* The calling thread is about to exit the process, or exec. */
void threads_flush_current(void);

/* Copies the stack for the child, which cannot read it from the trace while the parent goes on changing it. */
void threads_before_fork(void);
void threads_after_fork_in_parent(void);
