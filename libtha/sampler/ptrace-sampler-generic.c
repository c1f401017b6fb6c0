/* For processors on which a stop's effect on system calls cannot be undone. No sampler is ever made. */
#include "sampler/ptrace-sampler.h"

#include <gio/gio.h>

ThaPtraceSampler *tha_ptrace_sampler_new(G_GNUC_UNUSED guint32 pid, G_GNUC_UNUSED guint32 period, GError **error)
{
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED, "sampling with ptrace needs x86-64");
    return NULL;
}

void tha_ptrace_sampler_free(G_GNUC_UNUSED ThaPtraceSampler *sampler)
{
    g_assert_not_reached();
}

int tha_ptrace_sampler_get_fd(G_GNUC_UNUSED const ThaPtraceSampler *sampler)
{
    g_assert_not_reached();
}

void tha_ptrace_sampler_tick(G_GNUC_UNUSED ThaPtraceSampler *sampler)
{
    g_assert_not_reached();
}

void tha_ptrace_sampler_handle(G_GNUC_UNUSED ThaPtraceSampler *sampler, G_GNUC_UNUSED ThaRecorder *recorder,
                               G_GNUC_UNUSED guint32 tid, G_GNUC_UNUSED int status)
{
    g_assert_not_reached();
}
