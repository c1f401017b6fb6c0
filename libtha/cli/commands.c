#include "cli/commands.h"

#include "cli/cc.h"
#include "cli/diff.h"
#include "cli/export.h"
#include "cli/pictures.h"
#include "cli/record.h"

/* Those that are not just a report, in the order of `tha --help`. */
static const ThaCommand *const others[] = {
    &tha_diff_command,  &tha_graph_command,  &tha_timeline_command,
    &tha_flame_command, &tha_record_command, &tha_control_command,
    &tha_cc_command,    &tha_export_command, NULL,
};

static gboolean run_report(ThaInvocation *invocation, GError **error)
{
    return tha_invocation_run_report(invocation, tha_report_find(invocation->command->usage.name), error);
}

/* A command that is named like a report takes the report's usage, and adds only how to run it. */
static const ThaCommand *command_for_report(const ThaReport *report)
{
    ThaCommand *command = g_new(ThaCommand, 1);

    *command = (ThaCommand){.usage = report->usage, .run = run_report};
    command->usage.options |= THA_OPTIONS_OF_REPORTS;
    for (const ThaCommand *const *other = others; *other; other++)
        if (g_str_equal((*other)->usage.name, report->usage.name))
            command->run = (*other)->run;
    return command;
}

const ThaCommand *const *tha_commands(void)
{
    static GPtrArray *commands;

    if (!commands) {
        commands = g_ptr_array_new_null_terminated(1, NULL, TRUE);
        for (const ThaReport *const *report = tha_reports; *report; report++)
            g_ptr_array_add(commands, (gpointer)command_for_report(*report));
        for (const ThaCommand *const *other = others; *other; other++)
            if (!tha_report_find((*other)->usage.name))
                g_ptr_array_add(commands, (gpointer)*other);
    }
    return (const ThaCommand *const *)commands->pdata;
}

const char *const *tha_command_names(void)
{
    static GPtrArray *names;

    if (!names) {
        names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
        for (const ThaCommand *const *command = tha_commands(); *command; command++)
            g_ptr_array_add(names, (gpointer)(*command)->usage.name);
    }
    return (const char *const *)names->pdata;
}

const ThaCommand *tha_command_find(const char *name)
{
    int index = tha_parse_choice(name, "command", tha_command_names(), NULL);

    return index < 0 ? NULL : tha_commands()[index];
}

gboolean tha_command_refuse(const char *word, const char *what, GError **error)
{
    /* Other profilers' words, which spelling would take for the wrong command or for none. */
    static const char *const meanings[][2] = {
        {"report", "tha summary"}, {"stat", "tha summary"},       {"top", "tha prof"},
        {"replay", "tha calls"},   {"run", "tha record -- PROG"}, {"trace", "tha record -- PROG"},
        {"gui", "tha DIR"},        {"view", "tha DIR"},           {"compare", "tha diff"},
    };

    for (guint i = 0; i < G_N_ELEMENTS(meanings); i++) {
        if (g_str_equal(word, meanings[i][0])) {
            g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "unknown %s '%s' (did you mean %s?); see tha --help",
                        what, word, meanings[i][1]);
            return FALSE;
        }
    }
    tha_refuse_choice(word, what, tha_command_names(), NULL, error);
    return FALSE;
}
