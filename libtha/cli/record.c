#include "cli/record.h"

#include "cli/child.h"
#include "cli/recording.h"
#include "cli/terminal.h"
#include "sampler/control.h"
#include "sampler/procfs.h"

enum {
    /* Over 1 kHz, and out of step with programs that work by the millisecond. */
    DEFAULT_RATE = 1009,
    MAX_RATE = 20000,
};

static gboolean fail_usage(GError **error, const char *message)
{
    g_set_error_literal(error, THA_ERROR, THA_ERROR_USAGE, message);
    return FALSE;
}

/* A thread's id stands for its process. */
static gboolean parse_pid(const char *text, guint32 *pid, GError **error)
{
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXINT32, &number, NULL)) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "'%s' is not a PID; give a number such as 4242", text);
        return FALSE;
    }
    *pid = tha_procfs_read_status(number, "Tgid", 10) ?: number;
    return TRUE;
}

static gboolean parse_period(const char *text, guint32 *period, GError **error)
{
    guint64 rate = DEFAULT_RATE;
    if (text && (!tha_parse_count(text, &rate, NULL) || rate < 1 || rate > MAX_RATE)) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "'%s' is not a rate; give samples per second, from 1 to %d",
                    text, MAX_RATE);
        return FALSE;
    }
    *period = 1000000000 / rate;
    return TRUE;
}

static gboolean parse_target(const ThaInvocation *invocation, ThaTarget *target, GError **error)
{
    const char *pid = tha_invocation_option(invocation, "pid");
    const char *rate = tha_invocation_option(invocation, "rate");
    target->cgroup = tha_invocation_option(invocation, "cgroup");
    gboolean machine = target->cgroup || tha_invocation_option(invocation, "all");
    gboolean program = invocation->arguments[0] != NULL;

    if (program + (pid != NULL) + machine != 1)
        return fail_usage(error, "record takes exactly one of: -- PROGRAM ARGUMENTS, -p PID, -a [--cgroup PATH]");
    if (pid)
        target->kind = THA_TARGET_PROCESS;
    else
        target->kind = program ? THA_TARGET_CHILD : THA_TARGET_MACHINE;

    gboolean samples = !program || rate || tha_invocation_option(invocation, "sample");
    return (!pid || parse_pid(pid, &target->pid, error)) &&
           (!samples || parse_period(rate, &target->period, error));
}

static gboolean run_record(ThaInvocation *invocation, GError **error)
{
    const char *variable = g_getenv("THA_DIR");
    const char *duration = tha_invocation_option(invocation, "duration");
    ThaRecordPlan plan = {.parent = tha_invocation_option(invocation, "output")};
    if (!plan.parent && variable && *variable)
        plan.parent = variable;
    if (!parse_target(invocation, &plan.target, error) ||
        (duration && !tha_parse_time(duration, &plan.duration, error)))
        return FALSE;
    if (duration && plan.duration == 0)
        return fail_usage(error, "--duration must be more than 0, such as 500ms or 10s");
    if (plan.target.kind != THA_TARGET_CHILD)
        return tha_record_running(&plan, error);

    int status = 0;
    if (!tha_record_program(&plan, invocation->arguments, &status, error))
        return FALSE;
    invocation->status = tha_child_pass_status(status);
    return TRUE;
}

static const ThaOption record_options[] = {
    {"sample", 0, NULL, "also take CPU samples with stacks"},
    {"pid", 'p', "PID", "sample a process that is already running"},
    {"all", 'a', NULL, "sample the whole machine"},
    {"cgroup", 0, "PATH", "with -a: only this container or service"},
    {"rate", 'F', "HZ", "samples per second of CPU time (default 1009)"},
    {"duration", 0, "TIME", "stop recording after this long"},
    {"output", 'o', "DIR", "make tha.PID in this directory"},
    {0},
};

const ThaCommand tha_record_command = {
    .usage =
        {
            .name = "record",
            .summary = "record a program as it is, or sample what is running",
            .arguments = "-- PROGRAM [ARGUMENT...] | -p PID | -a",
            .example = "tha record --sample -- xz -T4 big.tar\ntha record -p 4242 --duration 5s",
            .own_options = record_options,
        },
    .argument_style = THA_ARGUMENTS_COMMAND,
    .run = run_record,
};

static gboolean run_control(ThaInvocation *invocation, GError **error)
{
    static const char *const actions[] = {"resume", "pause", NULL};
    char **arguments = invocation->arguments;
    if (g_strv_length(arguments) != 2)
        return fail_usage(error, "control takes pause or resume, then a PID");

    int paused = tha_parse_choice(arguments[0], "action", actions, error);
    guint32 pid = 0;
    gboolean applied = FALSE;
    if (paused < 0 || !parse_pid(arguments[1], &pid, error) ||
        !tha_control_set_paused(pid, paused, &applied, error))
        return FALSE;
    if (!applied)
        tha_cli_say("process %u has not answered; it will %s recording when it runs again", pid, actions[paused]);
    return TRUE;
}

const ThaCommand tha_control_command = {
    .usage =
        {
            .name = "control",
            .summary = "pause or resume recording in a running program",
            .arguments = "pause|resume PID",
            .example = "tha control resume 4242",
        },
    .run = run_control,
};
