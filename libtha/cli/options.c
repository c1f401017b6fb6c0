#include "cli/options.h"

#include <getopt.h>
#include <string.h>

#define FIRST_LONG_OPTION 256 /* getopt's code for options[0], above all letters */

typedef struct {
    ThaOption option;
    ThaOptionSet set; /* 0 if every command takes it */
    gboolean (*apply)(ThaInvocation *invocation, const char *value, GError **error);
} SharedOption;

static void append_word(GStrv *list, char *word)
{
    guint length = *list ? g_strv_length(*list) : 0;

    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = word;
    (*list)[length + 1] = NULL;
}

/* Splits at commas, except those in the brackets of a C++ name. */
static gboolean append_list(GStrv *list, const char *value, GError **error)
{
    const char *start = value;
    int nesting = 0;

    for (const char *at = value;; at++) {
        nesting += (*at == '<' || *at == '(' || *at == '[') - (*at == '>' || *at == ')' || *at == ']');
        if (*at && (*at != ',' || nesting > 0))
            continue;
        if (at == start) {
            g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "'%s' lacks a name; give one, or several as a,b", value);
            return FALSE;
        }
        append_word(list, g_strstrip(g_strndup(start, at - start)));
        if (!*at)
            return TRUE;
        start = at + 1;
    }
}

static gboolean set_string(char **string, const char *value)
{
    g_free(*string);
    *string = g_strdup(value);
    return TRUE;
}

static gboolean set_count(guint *count, const char *value, GError **error)
{
    guint64 parsed = 0;

    if (g_ascii_strcasecmp(value, "all") != 0 && !tha_parse_count(value, &parsed, error))
        return FALSE;
    *count = MIN(parsed, G_MAXUINT);
    return TRUE;
}

static gboolean apply_level(ThaInvocation *invocation, const char *value, GError **error)
{
    int level = tha_parse_choice(value, "level", tha_level_names, error);

    invocation->query.level = MAX(level, 0);
    return level >= 0;
}

static gboolean apply_metric(ThaInvocation *invocation, const char *value, GError **error)
{
    return append_list(&invocation->query.metrics, value, error);
}

static gboolean apply_depth(ThaInvocation *invocation, const char *value, GError **error)
{
    return set_count(&invocation->query.depth, value, error);
}

static gboolean apply_min_time(ThaInvocation *invocation, const char *value, GError **error)
{
    return tha_parse_time(value, &invocation->query.min_time, error);
}

static gboolean apply_thread(ThaInvocation *invocation, const char *value, GError **error)
{
    return append_list(&invocation->query.threads, value, error);
}

static gboolean apply_process(ThaInvocation *invocation, const char *value, GError **error)
{
    return append_list(&invocation->query.processes, value, error);
}

static gboolean apply_function(ThaInvocation *invocation, const char *value, G_GNUC_UNUSED GError **error)
{
    return set_string(&invocation->query.function, value);
}

static gboolean apply_min_cpu(ThaInvocation *invocation, const char *value, GError **error)
{
    return tha_parse_percent(value, &invocation->query.min_cpu, error);
}

static gboolean apply_from(ThaInvocation *invocation, const char *value, GError **error)
{
    return tha_parse_time(value, &invocation->query.range.from, error);
}

static gboolean apply_to(ThaInvocation *invocation, const char *value, GError **error)
{
    if (!tha_parse_time(value, &invocation->query.range.to, error))
        return FALSE;
    if (invocation->query.range.to == 0) /* which a query would take for the end */
        g_set_error_literal(error, THA_ERROR, THA_ERROR_USAGE, "nothing lies before 0; give a later time");
    return invocation->query.range.to > 0;
}

static gboolean apply_hide(ThaInvocation *invocation, const char *value, GError **error)
{
    return append_list(&invocation->query.hide, value, error);
}

static gboolean apply_sort(ThaInvocation *invocation, const char *value, G_GNUC_UNUSED GError **error)
{
    return set_string(&invocation->query.sort, value);
}

static gboolean apply_columns(ThaInvocation *invocation, const char *value, GError **error)
{
    return append_list(&invocation->query.columns, value, error);
}

static gboolean apply_limit(ThaInvocation *invocation, const char *value, GError **error)
{
    return set_count(&invocation->query.limit, value, error);
}

static const char *const format_names[] = {
    [THA_FORMAT_TEXT] = "text", [THA_FORMAT_CSV] = "csv", [THA_FORMAT_JSON] = "json", NULL};

static gboolean apply_format(ThaInvocation *invocation, const char *value, GError **error)
{
    int format = tha_parse_choice(value, "format", format_names, error);

    invocation->format = MAX(format, 0);
    return format >= 0;
}

static gboolean apply_output(ThaInvocation *invocation, const char *value, G_GNUC_UNUSED GError **error)
{
    invocation->output = g_str_equal(value, "-") ? NULL : value;
    return TRUE;
}

static gboolean apply_source_map(ThaInvocation *invocation, const char *value, GError **error)
{
    if (!strchr(value, '=') || *value == '=') {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "'%s' is not OLD=NEW, such as /build/src=$HOME/src", value);
        return FALSE;
    }
    append_word(&invocation->source_maps, g_strdup(value));
    return TRUE;
}

static const SharedOption shared_options[] = {
    {{"level", 0, "program|process|thread|function", "what a row stands for"}, THA_OPTION_LEVEL, apply_level},
    {{"metric", 0, "M,...", "such as cpu, wall_incl, mutex_wait: man tha-metrics"},
     THA_OPTION_METRIC,
     apply_metric},
    {{"merge-threads", 0, NULL, "sum each function over all threads"}, THA_OPTION_MERGE_THREADS, NULL},
    {{"depth", 0, "N", "only this many levels of calls"}, THA_OPTION_DEPTH, apply_depth},
    {{"min-time", 0, "TIME", "only what took at least this long, such as 10ms"},
     THA_OPTION_MIN_TIME,
     apply_min_time},
    {{"thread", 0, "T,...", "only these threads, by number, name or tid"}, THA_OPTION_THREAD, apply_thread},
    {{"process", 0, "P,...", "only these processes, by PID, name or rank:N"}, THA_OPTION_THREAD, apply_process},
    {{"function", 0, "F", "only this function; * and ? are wildcards"}, THA_OPTION_FUNCTION, apply_function},
    {{"min-cpu", 0, "PERCENT", "only what has at least this share of the CPU time"},
     THA_OPTION_MIN_CPU,
     apply_min_cpu},
    {{"from", 0, "TIME", "leave out what came before, such as 250ms"}, THA_OPTION_RANGE, apply_from},
    {{"to", 0, "TIME", "leave out what came after, such as 1.5s"}, THA_OPTION_RANGE, apply_to},
    {{"hide", 0, "PATTERN", "give these functions' own time to their callers"}, THA_OPTION_HIDE, apply_hide},
    {{"sort", 0, "KEY[:asc]", "order the rows by a column"}, THA_OPTION_TABLE, apply_sort},
    {{"columns", 0, "KEY,...", "only these columns; +KEY adds to the usual ones"}, THA_OPTION_TABLE, apply_columns},
    {{"limit", 0, "N|all", "only the first N rows"}, THA_OPTION_TABLE, apply_limit},
    {{"format", 0, "text|csv|json", "by default text, or as -o ends"}, THA_OPTION_TABLE, apply_format},
    {{"output", 'o', "FILE", "write to this file"}, THA_OPTION_OUTPUT, apply_output},
    {{"signatures", 0, NULL, "name functions with their parameters"}, THA_OPTION_TRACE, NULL},
    {{"templates", 0, NULL, "name functions with whole template arguments"}, THA_OPTION_TRACE, NULL},
    {{"exec", 0, "PROG", "take the program's names from this file; also -exec"}, THA_OPTION_TRACE, NULL},
    {{"source-map", 0, "OLD=NEW", "find source files under another prefix"}, THA_OPTION_TRACE, apply_source_map},
    {{"help", 'h', NULL, "show this"}, 0, NULL},
};

static gboolean has_option(const GPtrArray *options, const char *name)
{
    for (guint i = 0; i < options->len; i++)
        if (g_str_equal(((const ThaOption *)options->pdata[i])->name, name))
            return TRUE;
    return FALSE;
}

GPtrArray *tha_options_of(const ThaUsage *usage)
{
    GPtrArray *options = g_ptr_array_new();

    for (const ThaOption *own = usage->own_options; own && own->name; own++)
        g_ptr_array_add(options, (gpointer)own);
    for (guint i = 0; i < G_N_ELEMENTS(shared_options); i++) {
        const SharedOption *shared = &shared_options[i];
        if ((usage->options & shared->set) == shared->set && !has_option(options, shared->option.name))
            g_ptr_array_add(options, (gpointer)&shared->option);
    }
    return options;
}

/* An own option that is named like a shared one of the command replaces only its help. */
static gboolean apply_option(ThaInvocation *invocation, const ThaOption *option, const char *value, GError **error)
{
    g_hash_table_insert(invocation->request.options, (gpointer)option->name, (gpointer)value);
    for (guint i = 0; i < G_N_ELEMENTS(shared_options); i++) {
        const SharedOption *shared = &shared_options[i];

        if (!g_str_equal(shared->option.name, option->name) || !(invocation->command->usage.options & shared->set))
            continue;
        if (shared->apply && !shared->apply(invocation, value, error)) {
            g_prefix_error(error, "--%s: ", option->name);
            return FALSE;
        }
    }
    return TRUE;
}

/* For other tools' options, which spelling would take for the wrong one or for none. NULL if it is not one. */
static const char *find_meaning(const ThaUsage *usage, const char *name)
{
    static const char *const meanings[][2] = {
        {"--top", "--limit"}, {"-n", "--limit"}, {"--csv", "--format csv"}, {"--json", "--format json"}};

    for (guint i = 0; usage->options & THA_OPTION_TABLE && i < G_N_ELEMENTS(meanings); i++)
        if (g_str_equal(name, meanings[i][0]))
            return meanings[i][1];
    return NULL;
}

static void refuse_option(const ThaUsage *usage, const GPtrArray *options, const char *word, GError **error)
{
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    g_autofree char *what = g_strdup_printf("option of %s,", usage->name);
    g_auto(GStrv) choices = g_new0(char *, options->len + 1);
    const char *meaning = find_meaning(usage, name);

    for (guint i = 0; i < options->len; i++)
        choices[i] = g_strconcat("--", ((const ThaOption *)options->pdata[i])->name, NULL);
    if (g_strv_contains((const char *const *)choices, name))
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "%s takes no value", name);
    else if (meaning)
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "unknown %s '%s' (did you mean %s?)", what, name, meaning);
    else if (options->len == 1) /* --help */
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "unknown %s '%s'; write tha %s %s", what, name, usage->name,
                    usage->arguments);
    else
        tha_refuse_choice(name, what, (const char *const *)choices, NULL, error);
}

static const ThaOption *option_for_code(const GPtrArray *options, int code)
{
    for (guint i = 0; i < options->len; i++) {
        const ThaOption *option = options->pdata[i];
        if (code == FIRST_LONG_OPTION + (int)i || (code != 0 && code == option->letter))
            return option;
    }
    return NULL;
}

/* Returns the long options, and appends the short ones to `letters`. */
static struct option *describe_for_getopt(const GPtrArray *options, GString *letters)
{
    struct option *described = g_new0(struct option, options->len + 1);

    for (guint i = 0; i < options->len; i++) {
        const ThaOption *option = options->pdata[i];

        described[i] = (struct option){option->name, option->value ? required_argument : no_argument, NULL,
                                       FIRST_LONG_OPTION + (int)i};
        if (option->letter)
            g_string_append_printf(letters, "%c%s", option->letter, option->value ? ":" : "");
    }
    return described;
}

/* With getopt_long_only, as GOption cannot take -exec with one dash. */
static gboolean parse_words(ThaInvocation *invocation, int argc, char **argv, GError **error)
{
    const ThaCommand *command = invocation->command;
    g_autoptr(GPtrArray) options = tha_options_of(&command->usage);
    g_autoptr(GString) letters = g_string_new(command->argument_style == THA_ARGUMENTS_COMMAND ? "+:" : "-:");
    g_autofree struct option *described = describe_for_getopt(options, letters);

    optind = 0;
    for (int at = 1, code; (code = getopt_long_only(argc, argv, letters->str, described, NULL)) != -1;
         at = optind) {
        const ThaOption *option = option_for_code(options, code == ':' ? optopt : code);

        if (code == 1) {
            append_word(&invocation->arguments, g_strdup(optarg));
        } else if (!option) {
            refuse_option(&command->usage, options, argv[at], error);
            return FALSE;
        } else if (code == ':') {
            g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "%s needs a value: %s", argv[at], option->value);
            return FALSE;
        } else if (!apply_option(invocation, option, option->value ? optarg : "", error)) {
            return FALSE;
        }
    }
    for (int i = optind; i < argc; i++)
        append_word(&invocation->arguments, g_strdup(argv[i]));
    return TRUE;
}

static ThaFormat format_for_file(const char *path)
{
    const char *ending = strrchr(path, '.');

    return ending ? MAX(tha_parse_choice(ending + 1, "format", format_names, NULL), 0) : THA_FORMAT_TEXT;
}

gboolean tha_invocation_parse(ThaInvocation *invocation, int argc, char **argv, GError **error)
{
    ThaQuery *query = &invocation->query;

    invocation->arguments = g_new0(char *, 1);
    invocation->request = (ThaRequest){.query = query, .options = g_hash_table_new(g_str_hash, g_str_equal)};
    if (!parse_words(invocation, argc, argv, error))
        return FALSE;

    if (invocation->output && !tha_invocation_option(invocation, "format"))
        invocation->format = format_for_file(invocation->output);
    query->merge_threads = tha_invocation_option(invocation, "merge-threads") != NULL;
    if (tha_invocation_option(invocation, "signatures"))
        query->names = THA_NAME_SIGNATURE;
    else if (tha_invocation_option(invocation, "templates") || invocation->format != THA_FORMAT_TEXT)
        query->names = THA_NAME_FULL;
    return TRUE;
}

void tha_invocation_clear(ThaInvocation *invocation)
{
    g_strfreev(invocation->arguments);
    g_strfreev(invocation->source_maps);
    tha_query_clear(&invocation->query);
    g_clear_pointer(&invocation->request.options, g_hash_table_unref);
}
