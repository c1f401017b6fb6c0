/* The program that `tha record` runs. It starts with our descriptors, signal mask and dispositions, gets the
 * signals that are sent to us alone, and we end as it does. */
#pragma once

#include <glib.h>
#include <sys/signalfd.h>

typedef struct ThaChild ThaChild;

/* Forks, so call it before any thread starts. The child waits for tha_child_exec, and exits if it is freed first.
 */
ThaChild *tha_child_new(char **command, const char *runtime_dir, GError **error);
void tha_child_free(ThaChild *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThaChild, tha_child_free)

guint32 tha_child_get_pid(const ThaChild *child);

/* Lets it run the command with libtha preloaded, writing below `directory`. */
void tha_child_exec(ThaChild *child, const char *directory);
/* Once it has ended: FALSE if that was because the command could not be run. */
gboolean tha_child_check_exec(ThaChild *child, GError **error);

/* A signalfd for SIGCHLD and for the signals to pass to tha_child_relay. */
int tha_child_get_signal_fd(const ThaChild *child);
void tha_child_relay(ThaChild *child, const struct signalfd_siginfo *signal);

/* Dies of the signal that the wait status shows, or returns the exit status. */
int tha_child_pass_status(int status);
