/* Sampling where perf is refused: at each tick, the threads that are running are stopped for a moment with ptrace.
 * The program gets no signal, and keeps its own timers and handlers. x86-64 only. */
#pragma once

#include "sampler/recorder.h"

typedef struct ThaPtraceSampler ThaPtraceSampler;

/* `pid` is a child that is about to exec. Its descendants are followed until we exit. */
ThaPtraceSampler *tha_ptrace_sampler_new(guint32 pid, guint32 period, GError **error);
void tha_ptrace_sampler_free(ThaPtraceSampler *sampler);

/* Becomes readable when tha_ptrace_sampler_tick is due. */
int tha_ptrace_sampler_get_fd(const ThaPtraceSampler *sampler);
void tha_ptrace_sampler_tick(ThaPtraceSampler *sampler);

/* Takes every result of waitpid(-1, __WALL), and lets the thread go on. With no recorder it does only the latter.
 */
void tha_ptrace_sampler_handle(ThaPtraceSampler *sampler, ThaRecorder *recorder, guint32 tid, int status);
