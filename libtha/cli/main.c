/* tha: picks the command, and turns its outcome into a message and an exit status.
 *
 * The locale stays "C", so that no number depends on it. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress.h"

enum {
    STATUS_FAILED = 1,
    STATUS_WRONG_CALL = 2,
};

static gboolean is_one_of(const char *word, const char *first, const char *second)
{
    return g_str_equal(word, first) || g_str_equal(word, second);
}

/* Whether a first word that is no command is meant for the viewer. */
static gboolean is_option_or_path(const char *word)
{
    return *word == '-' || strpbrk(word, "/.") || g_file_test(word, G_FILE_TEST_EXISTS);
}

static gboolean refuse_command(const char *word, GError **error)
{
    tha_refuse_choice(word, "command or directory", tha_command_names(), NULL, error);
    return FALSE;
}

static gboolean print_help(const char *topic, GError **error)
{
    const ThaCommand *command = topic ? tha_command_find(topic) : NULL;

    if (topic && !command)
        return tha_parse_choice(topic, "command", tha_command_names(), error) >= 0;
    return tha_help_print(command, error);
}

/* For `tha -exec PROG prof DIR`. */
static void move_command_first(int argc, char **argv)
{
    if (argc > 3 && is_one_of(argv[1], "-exec", "--exec") && tha_command_find(argv[3])) {
        char *command = argv[3];

        argv[3] = argv[2];
        argv[2] = argv[1];
        argv[1] = command;
    }
}

static gboolean run(ThaInvocation *invocation, int argc, char **argv, GError **error)
{
    const char *first = argc > 1 ? argv[1] : ".";

    if (is_one_of(first, "help", "--help") || g_str_equal(first, "-h"))
        return print_help(argv[2], error);
    if (is_one_of(first, "--version", "-V"))
        return puts("tha " THA_VERSION) >= 0;
    if (g_str_equal(first, "--complete")) {
        tha_completion_print(argv + 2, argc - 2);
        return TRUE;
    }

    const ThaCommand *named = tha_command_find(first);
    if (!named && !is_option_or_path(first))
        return refuse_command(first, error);

    int skipped = named ? 1 : 0;
    invocation->command = named ? named : tha_commands()[0];
    if (!tha_invocation_parse(invocation, argc - skipped, argv + skipped, error))
        return FALSE;
    if (tha_invocation_option(invocation, "help"))
        return tha_help_print(named, error);
    if (!named)
        tha_viewer_start(invocation);
    return invocation->command->run(invocation, error);
}

int main(int argc, char **argv)
{
    g_auto(ThaInvocation) invocation = {0};
    g_autoptr(GError) error = NULL;

    g_set_prgname("tha");
    move_command_first(argc, argv);
    run(&invocation, argc, argv, &error);
    tha_progress_hide();

    /* Where SIGPIPE is ignored, `| head` ends with this error instead. */
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE))
        return invocation.status;
    if (error) {
        tha_cli_say("%s", error->message);
        return g_error_matches(error, THA_ERROR, THA_ERROR_USAGE) ? STATUS_WRONG_CALL : STATUS_FAILED;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("tha: cannot write the output");
        return STATUS_FAILED;
    }
    return invocation.status;
}
