#include "cli/export.h"

#include <unistd.h>

#include "analysis/profile/overhead.h"
#include "cli/terminal.h"
#include "export/export.h"

typedef enum {
    FORMAT_CHROME,
    FORMAT_PPROF,
    FORMAT_CALLGRIND,
    FORMAT_FOLDED,
    FORMATS,
} Format;

static const char *const format_names[FORMATS + 1] = {"chrome", "pprof", "callgrind", "folded"};

static const struct {
    gboolean (*write)(const ThaExport *export, GError **error);
    const char *file_pattern; /* the names that such files go by */
} formats[FORMATS] = {
    [FORMAT_CHROME] = {tha_export_chrome, "\\.json$"},
    [FORMAT_PPROF] = {tha_export_pprof, "\\.(pprof|pb\\.gz)$"},
    [FORMAT_CALLGRIND] = {tha_export_callgrind, "(^|/)callgrind\\.out[^/]*$|\\.callgrind$"},
    [FORMAT_FOLDED] = {tha_export_folded, "\\.folded$"},
};

static int choose_format(const ThaInvocation *invocation, GError **error)
{
    const char *name = tha_invocation_option(invocation, "format");
    if (name)
        return tha_parse_choice(name, "format", format_names, error);
    for (int format = 0; invocation->output && format < FORMATS; format++) {
        if (g_regex_match_simple(formats[format].file_pattern, invocation->output, G_REGEX_RAW, 0))
            return format;
    }
    g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                "choose a format with --format: chrome, pprof, callgrind or folded");
    return -1;
}

static gboolean check_options(const ThaInvocation *invocation, Format format, GError **error)
{
    const char *fault = NULL;
    if (format == FORMAT_PPROF && !invocation->output && isatty(STDOUT_FILENO))
        fault = "a pprof profile is binary; name a file with -o";
    else if (format == FORMAT_FOLDED && invocation->query.metrics && g_strv_length(invocation->query.metrics) > 1)
        fault = "folded stacks hold one metric; pprof and callgrind hold several";
    else if (format != FORMAT_CHROME && invocation->query.min_time > 0)
        fault = "--min-time picks single calls, which only the chrome format has";
    if (fault)
        g_set_error_literal(error, THA_ERROR, THA_ERROR_USAGE, fault);
    return !fault;
}

static void say_what_was_folded(const ThaProfile *profile)
{
    guint64 folded = tha_overhead_count_folded_calls(profile);
    if (folded > 0) {
        tha_cli_say("note: %s short calls were counted but not timed, so here they are part of their callers; "
                    "record with THA_FOLD=0 to see each",
                    tha_format(THA_UNIT_COUNT, (double)folded).text);
    }
}

static gboolean run(ThaInvocation *invocation, GError **error)
{
    int format = choose_format(invocation, error);
    if (format < 0 || !check_options(invocation, format, error))
        return FALSE;
    g_autoptr(ThaTrace) trace = tha_invocation_load(invocation, invocation->arguments, error);
    g_autoptr(ThaProfile) profile = trace ? tha_profile_new(trace, &invocation->query, NULL, error) : NULL;
    g_autoptr(GPtrArray) metrics = profile ? tha_export_select_metrics(profile, &invocation->query, error) : NULL;
    g_autoptr(ThaWriter) writer = metrics ? tha_output_open(invocation->output, error) : NULL;
    if (!writer)
        return FALSE;

    ThaExport export = {
        .profile = profile,
        .query = &invocation->query,
        .metrics = metrics,
        .by_thread = tha_invocation_option(invocation, "by-thread") != NULL,
        .writer = writer,
    };
    if (!formats[format].write(&export, error) || !tha_output_close(writer, error))
        return FALSE;
    tha_cli_say_notes(trace->notes);
    if (format == FORMAT_CHROME)
        say_what_was_folded(profile);
    return TRUE;
}

static const ThaOption options[] = {
    {"format", 0, "chrome|pprof|callgrind|folded", "for Perfetto, go tool pprof, KCachegrind or flamegraph.pl"},
    {"metric", 0, "M,...", "such as cpu, calls, mutex_wait: man tha-metrics"},
    {"by-thread", 0, NULL, "start each folded stack with its thread"},
    {0},
};

const ThaCommand tha_export_command = {
    .usage =
        {
            .name = "export",
            .summary = "write a trace in another tool's format",
            .example = "tha export --format chrome -o trace.json\n"
                       "tha export --format folded --metric sync_wait | flamegraph.pl > waits.svg",
            .options = THA_OPTION_THREAD | THA_OPTION_RANGE | THA_OPTION_HIDE | THA_OPTION_METRIC |
                       THA_OPTION_MIN_TIME | THA_OPTION_TRACE | THA_OPTION_OUTPUT,
            .own_options = options,
        },
    .run = run,
};
