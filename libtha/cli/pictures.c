#include "cli/pictures.h"

#include "chart/flame.h"
#include "chart/graph.h"
#include "chart/picture.h"
#include "chart/timeline.h"
#include "cli/terminal.h"
#include "report/profile/cost-table.h"
#include "report/profile/graph.h"

#define MIN_WIDTH 320
#define MIN_HEIGHT 120

typedef struct {
    int width;
    int height; /* 0 for that of the content */
    ThaTheme theme;
} Look;

typedef ThaChart *(*ChartFunc)(const ThaInvocation *invocation, const ThaTrace *trace, GError **error);

static gboolean parse_side(const char *text, int least, int *side)
{
    gint64 number = 0;
    gboolean valid = g_ascii_string_to_signed(text, 10, least, THA_PICTURE_MAX_SIZE, &number, NULL);

    *side = (int)number;
    return valid;
}

static gboolean parse_size(const char *text, Look *look, GError **error)
{
    g_auto(GStrv) sides = g_strsplit_set(text, "xX", 2);

    if (sides[0] && parse_side(sides[0], MIN_WIDTH, &look->width) &&
        (!sides[1] || parse_side(sides[1], MIN_HEIGHT, &look->height)))
        return TRUE;
    g_set_error(error, THA_ERROR, THA_ERROR_USAGE,
                "--size: '%s' is not WIDTH or WIDTHxHEIGHT, in pixels from %dx%d to %dx%d", text, MIN_WIDTH,
                MIN_HEIGHT, THA_PICTURE_MAX_SIZE, THA_PICTURE_MAX_SIZE);
    return FALSE;
}

/* The index of the option's value among the choices: `absent` if it was not given, or -1. */
static int get_choice(const ThaInvocation *invocation, const char *option, const char *const *choices, int absent,
                      GError **error)
{
    const char *value = tha_invocation_option(invocation, option);

    return value ? tha_parse_choice(value, option, choices, error) : absent;
}

static gboolean parse_look(const ThaInvocation *invocation, Look *look, GError **error)
{
    static const char *const themes[] = {[THA_THEME_LIGHT] = "light", [THA_THEME_DARK] = "dark", NULL};
    const char *name = invocation->command->usage.name, *size = tha_invocation_option(invocation, "size");

    if (!invocation->output) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "%s draws a picture; name it with -o %s.svg, .png or .pdf",
                    name, name);
        return FALSE;
    }

    int theme = get_choice(invocation, "theme", themes, THA_THEME_LIGHT, error);
    *look = (Look){THA_PICTURE_WIDTH, 0, MAX(theme, 0)};
    return theme >= 0 && tha_picture_check_name(invocation->output, error) &&
           (!size || parse_size(size, look, error));
}

static gboolean save(const ThaInvocation *invocation, ThaChart *chart, Look look, GError **error)
{
    gboolean whole = tha_picture_fit(chart, look.width, look.height);
    g_autoptr(ThaPicture) picture = tha_picture_take(chart, invocation->output, look.theme, error);

    if (!picture || !tha_picture_write(picture, error))
        return FALSE;
    if (!whole)
        tha_cli_say(
            "note: the picture ends before its last row; --thread and --hide leave out what you do not need");
    return TRUE;
}

gboolean tha_invocation_draw(const ThaInvocation *invocation, ThaChart *chart, GError **error)
{
    Look look;

    return parse_look(invocation, &look, error) && save(invocation, chart, look, error);
}

static gboolean draw(ThaInvocation *invocation, ChartFunc make_chart, GError **error)
{
    Look look;

    if (!parse_look(invocation, &look, error))
        return FALSE;

    g_autoptr(ThaTrace) trace = tha_invocation_load(invocation, invocation->arguments, error);
    g_autoptr(ThaChart) chart = trace ? make_chart(invocation, trace, error) : NULL;
    if (!chart || !tha_chart_highlight(chart, &invocation->query, error) || !save(invocation, chart, look, error))
        return FALSE;
    tha_cli_say_notes(trace->notes);
    return TRUE;
}

static ThaChart *make_graph(const ThaInvocation *invocation, const ThaTrace *trace, GError **error)
{
    g_autoptr(GPtrArray) metrics = tha_metric_select(&invocation->query, THA_GRAPH_DEFAULT_METRICS, error);

    return metrics ? tha_graph_new(trace, &invocation->query, metrics, NULL, error) : NULL;
}

static gboolean run_graph(ThaInvocation *invocation, GError **error)
{
    if (invocation->output && tha_picture_is_named(invocation->output))
        return draw(invocation, make_graph, error);
    return tha_invocation_run_report(invocation, &tha_graph_report, error);
}

const ThaCommand tha_graph_command = {.usage.name = "graph", .run = run_graph};

static ThaChart *new_timeline_of_busy_threads(const ThaTrace *trace, const ThaQuery *query, GError **error)
{
    g_autoptr(ThaProfile) profile = tha_profile_new(trace, query, NULL, error);
    g_autoptr(GStrvBuilder) busy = g_strv_builder_new();
    g_autoptr(ThaQuery) narrowed = tha_query_copy(query);

    if (!profile)
        return NULL;
    for (guint i = 0; i < profile->n_threads; i++) {
        g_autofree char *index = g_strdup_printf("#%u", profile->threads[i]->thread->index);

        if (tha_costs_reach_min_cpu(profile->threads[i]->total, profile, query))
            g_strv_builder_add(busy, index);
    }
    g_strfreev(narrowed->threads);
    narrowed->threads = g_strv_builder_end(busy);
    if (*narrowed->threads)
        return tha_timeline_new(trace, narrowed, NULL, error);
    g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE, "no thread has %s of the CPU time; try a lower --min-cpu",
                tha_format(THA_UNIT_PERCENT, query->min_cpu).text);
    return NULL;
}

static ThaChart *make_timeline(const ThaInvocation *invocation, const ThaTrace *trace, GError **error)
{
    static const char *const choices[] = {"closed", "open", NULL};
    const int unsaid = 2;
    int lanes = get_choice(invocation, "lanes", choices, unsaid, error);

    if (lanes < 0)
        return NULL;

    ThaChart *chart = invocation->query.min_cpu > 0 ? new_timeline_of_busy_threads(trace, &invocation->query, error)
                                                    : tha_timeline_new(trace, &invocation->query, NULL, error);
    if (!chart)
        return NULL;
    if (lanes != unsaid)
        tha_timeline_set_open(chart, lanes);
    tha_timeline_show_path(chart, !tha_invocation_option(invocation, "no-path"));
    return chart;
}

static gboolean run_timeline(ThaInvocation *invocation, GError **error)
{
    return draw(invocation, make_timeline, error);
}

static const ThaOption timeline_options[] = {
    {"output", 'o', "FILE", "the picture: .svg, .png or .pdf"},
    {"lanes", 0, "open|closed", "with or without calls; open for up to 12 threads"},
    {"min-cpu", 0, "PERCENT", "only threads with this share of the CPU time"},
    {"no-path", 0, NULL, "leave out the critical path and hand-overs"},
    {"function", 0, "F", "highlight this function; * and ? are wildcards"},
    THA_PICTURE_OPTIONS,
    {0},
};

const ThaCommand tha_timeline_command = {
    .usage =
        {
            .name = "timeline",
            .summary = "a picture of each thread's states and calls against time",
            .example = "tha timeline -o timeline.svg\ntha timeline --thread 1,2 --from 1s --to 1.05s -o close.png",
            .options = THA_OPTIONS_QUERY | THA_OPTION_TRACE | THA_OPTION_OUTPUT,
            .own_options = timeline_options,
        },
    .run = run_timeline,
};

static ThaChart *make_flame(const ThaInvocation *invocation, const ThaTrace *trace, GError **error)
{
    g_autoptr(GPtrArray) metrics = tha_metric_select(&invocation->query, "cpu", error);

    if (metrics && metrics->len > 1) {
        g_set_error(error, THA_ERROR, THA_ERROR_USAGE, "a flame graph shows one metric, not %u", metrics->len);
        return NULL;
    }

    g_autoptr(ThaProfile) profile = metrics ? tha_profile_new(trace, &invocation->query, NULL, error) : NULL;
    if (!profile)
        return NULL;
    return tha_flame_new(profile, metrics->pdata[0], tha_invocation_option(invocation, "by-thread") != NULL,
                         invocation->query.names);
}

static gboolean run_flame(ThaInvocation *invocation, GError **error)
{
    return draw(invocation, make_flame, error);
}

static const ThaOption flame_options[] = {
    {"output", 'o', "FILE", "the picture: .svg, .png or .pdf"},
    {"metric", 0, "M", "what gives a frame its width; by default cpu"},
    {"by-thread", 0, NULL, "a tree for each thread, side by side"},
    {"function", 0, "F", "highlight this function; * and ? are wildcards"},
    THA_PICTURE_OPTIONS,
    {0},
};

const ThaCommand tha_flame_command = {
    .usage =
        {
            .name = "flame",
            .summary = "a flame graph of any metric",
            .example = "tha flame -o cpu.svg\ntha flame --metric mutex_wait --by-thread -o waits.png",
            .options = THA_OPTION_METRIC | THA_OPTION_FUNCTION | THA_OPTION_THREAD | THA_OPTION_RANGE |
                       THA_OPTION_HIDE | THA_OPTION_TRACE | THA_OPTION_OUTPUT,
            .own_options = flame_options,
        },
    .run = run_flame,
};
