/* tha: picks the command, and turns its outcome into a message and an exit status.
 *
 * The locale stays "C", so that no number depends on it. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/terminal.h"
#include "cli/viewer.h"

enum {
    STATUS_FAILED = 1,
    STATUS_WRONG_CALL = 2,
};

#define IS_ONE_OF(word, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, word)

/* Whether a first word that is no command is meant for the viewer. */
static gboolean is_option_or_path(const char *word)
{
    return *word == '-' || strpbrk(word, "/.") || g_file_test(word, G_FILE_TEST_EXISTS);
}

static gboolean print_help(const char *topic, GError **error)
{
    const ThaCommand *command = topic ? tha_command_find(topic) : NULL;

    if (topic && !command)
        return tha_command_refuse(topic, "command", error);
    return tha_help_print(command, error);
}

/* For `tha -exec PROG prof DIR` and `tha DIR prof`. The word after an option is its value. */
static void move_command_first(int argc, char **argv)
{
    if (argc < 3 || tha_command_find(argv[1]) || !is_option_or_path(argv[1]))
        return;
    for (int i = 2; i < argc; i++) {
        char *word = argv[i];
        gboolean is_value = *argv[i - 1] == '-' && !strchr(argv[i - 1], '=');

        if (!is_value && tha_command_find(word) && !g_file_test(word, G_FILE_TEST_IS_DIR)) {
            memmove(argv + 2, argv + 1, (i - 1) * sizeof *argv);
            argv[1] = word;
            return;
        }
    }
}

static gboolean run(ThaInvocation *invocation, int argc, char **argv, GError **error)
{
    const char *first = argc > 1 ? argv[1] : ".";

    if (IS_ONE_OF(first, "help", "--help", "-h"))
        return print_help(argv[2], error);
    if (IS_ONE_OF(first, "version", "--version", "-V", "-v"))
        return puts("tha " THA_VERSION) >= 0;
    if (g_str_equal(first, "--complete")) {
        tha_completion_print(argv + 2, argc - 2);
        return TRUE;
    }

    move_command_first(argc, argv);
    const ThaCommand *named = argc > 1 ? tha_command_find(argv[1]) : NULL;
    if (!named && !is_option_or_path(first))
        return tha_command_refuse(first, "command or directory", error);

    int skipped = named ? 1 : 0;
    invocation->command = named ? named : tha_command_find("summary");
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
