#include "cli/completion.h"

#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"

/* `typed` may be a list with commas, whose last part is being completed. */
static void offer(const char *typed, const char *prefix, const char *word)
{
    const char *comma = strrchr(typed, ',');
    int settled = comma ? (int)(comma - typed) + 1 : 0;
    g_autofree char *whole = g_strdup_printf("%.*s%s%s", settled, typed, prefix, word);

    if (g_str_has_prefix(whole, typed))
        puts(whole);
}

static void offer_values(const ThaOption *option, const char *typed)
{
    static const char *const take_metrics[] = {"metric", "sort", "columns", NULL};
    g_auto(GStrv) choices = g_strsplit(option->value, "|", -1);

    for (guint i = 0; g_strv_contains(take_metrics, option->name) && i < tha_metric_count(); i++)
        offer(typed, "", tha_metric_at(i)->key);
    for (char **choice = choices; choices[1] && *choice; choice++) {
        (*choice)[strspn(*choice, G_CSET_a_2_z "_-=")] = '\0'; /* capitals stand for what the user fills in */
        if (**choice)
            offer(typed, "", *choice);
    }
}

static gboolean names_option(const char *word, const ThaOption *option)
{
    const char *name = word + strspn(word, "-");

    return name != word && (g_str_equal(name, option->name) || (*name && *name == option->letter && !name[1]));
}

static void complete_command(const ThaUsage *usage, const char *before, const char *typed)
{
    g_autoptr(GPtrArray) options = tha_options_of(usage);

    for (guint i = 0; i < options->len; i++) {
        const ThaOption *option = options->pdata[i];
        if (option->value && names_option(before, option)) {
            offer_values(option, typed);
            return;
        }
    }
    for (guint i = 0; *typed == '-' && i < options->len; i++)
        offer(typed, "--", ((const ThaOption *)options->pdata[i])->name);

    /* Arguments such as "pause|resume PID". */
    if (usage->arguments && g_ascii_islower(*usage->arguments) && g_str_equal(before, usage->name))
        offer_values(&(ThaOption){.name = "", .value = usage->arguments}, typed);
}

/* Whether the last word belongs to the command line that tha is to run. words[0] is our command. */
static gboolean is_in_other_command(const ThaCommand *command, char **words, int count)
{
    g_auto(ThaInvocation) invocation = {.command = command};

    return command->argument_style == THA_ARGUMENTS_COMMAND &&
           tha_invocation_parse(&invocation, count - 1, words, NULL) && invocation.arguments[0];
}

void tha_completion_print(char **words, int count)
{
    if (count == 0)
        return;

    const char *typed = words[count - 1];
    const ThaCommand *command = count > 1 ? tha_command_find(words[0]) : NULL;
    if (command && is_in_other_command(command, words, count))
        return;
    if (command) {
        /* bash makes three words of --format=csv. */
        gboolean after_equals = count > 2 && g_str_equal(words[count - 2], "=");
        complete_command(&command->usage, words[count - 2 - after_equals], g_str_equal(typed, "=") ? "" : typed);
    } else if (count == 1 && *typed == '-') {
        offer(typed, "-", "exec");
        offer(typed, "--", "help");
        offer(typed, "--", "version");
    } else if (count == 1 || g_str_equal(words[0], "help")) {
        for (const char *const *name = tha_command_names(); *name; name++)
            offer(typed, "", *name);
    }
}
