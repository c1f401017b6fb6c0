/* A thread that ptrace has stopped: reading it, and undoing what the stop did to a system call.
 *
 * A stop acts on a system call like a signal. The kernel restarts most calls, but some fail with EINTR and some
 * move fewer bytes than they would have. The program must see neither. */
#pragma once

#include "sampler/registers.h"

/* The remainder of a transfer that the thread is made to perform before it returns to the program. */
typedef struct ThaRemainder ThaRemainder;

/* FALSE where the registers are not those of an x86-64 program; such a thread must not be stopped. */
gboolean tha_tracee_is_supported(guint32 tid);

/* `stack` receives the copy. */
gboolean tha_tracee_read(guint32 tid, ThaSnapshot *snapshot, guint8 *stack, gsize capacity, gboolean *in_call);

/* For a stop that delivers `signal`, or 0 for one of ours. If this returns a remainder, resume the thread with
 * PTRACE_SYSCALL, and pass each of its stops to one of the two functions below. */
ThaRemainder *tha_tracee_mend_call(guint32 tid, int signal);
/* At a system call stop. Returns what still remains, or NULL. */
ThaRemainder *tha_tracee_advance_remainder(guint32 tid, ThaRemainder *remainder);
/* At any other stop. */
void tha_tracee_drop_remainder(guint32 tid, ThaRemainder *remainder);
