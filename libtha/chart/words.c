#include "chart/words.h"

#include <math.h>

#include "chart/kind.h"
#include "report/table/columns.h"
#include "report/table/text.h"

#define LONGEST_CAPTION 24 /* bytes of a thread's name, with its class */

/* "{lambda()#1}::operator()" says nothing without the function that it is in, so those three are one part. */
void tha_find_tails(const char *name, const char *tails[2])
{
    int nesting = 0;

    tails[0] = tails[1] = name;
    for (const char *at = name; *at; at++) {
        if (nesting == 0 && (g_str_has_prefix(at, "operator") || g_str_has_prefix(at, "::{lambda")))
            break;
        nesting += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (nesting == 0 && at[0] == ':' && at[1] == ':') {
            tails[0] = tails[1];
            tails[1] = at + 2;
        }
    }
}

ThaFormatted tha_format_instant(guint64 time, guint64 largest, double step)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    guint unit = MIN((guint)log10((double)MAX(largest, 1)) / 3, G_N_ELEMENTS(units) - 1);
    int decimals = MAX(0, 3 * (int)unit - (int)floor(log10(MAX(step, 1))));
    char format[16], number[32];
    ThaFormatted formatted;

    g_snprintf(format, sizeof format, "%%.%df", decimals);
    g_ascii_formatd(number, sizeof number, format, (double)time / pow(1000, unit));
    g_snprintf(formatted.text, sizeof formatted.text, "%s %s", number, units[unit]);
    return formatted;
}

ThaFormatted tha_format_time(guint64 time)
{
    return tha_format(THA_UNIT_TIME, (double)time);
}

const char *tha_state_title(ThaCost state)
{
    return state == THA_COST_CPU ? "Running" : tha_metric_for_cost(state)->title;
}

static double sum_states(const guint64 *times)
{
    double sum = 0;

    for (ThaCost state = THA_COST_FIRST_STATE; state <= THA_COST_LAST_STATE; state++)
        sum += (double)times[state];
    return sum;
}

static guint32 states_that_show(const guint64 *times)
{
    double least = sum_states(times) / 1000;
    guint32 states = 0;

    for (ThaCost state = THA_COST_FIRST_STATE; state <= THA_COST_LAST_STATE; state++)
        if (times[state] > 0 && (double)times[state] >= least)
            states |= 1U << state;
    return states;
}

guint32 tha_states_present(const ThaCosts *costs)
{
    return states_that_show(costs->value);
}

void tha_explain_states(GString *out, const guint64 *times, guint32 estimated)
{
    for (guint32 left = states_that_show(times); left;) {
        ThaCost longest = g_bit_nth_lsf(left, -1);

        for (ThaCost state = longest; state <= THA_COST_LAST_STATE; state++)
            if (left & 1U << state && times[state] > times[longest])
                longest = state;
        left &= ~(1U << longest);
        g_string_append_printf(out, "\n%s: ", tha_state_title(longest));
        tha_value_append(out,
                         tha_value_estimated(tha_value_integer((gint64)times[longest]), estimated & 1U << longest),
                         THA_UNIT_TIME);
        g_string_append_printf(out, " (%s)",
                               tha_format(THA_UNIT_PERCENT, 100 * (double)times[longest] / sum_states(times)).text);
    }
}

void tha_explain_range(GString *out, ThaRange range)
{
    double step = range.to > range.from ? (double)(range.to - range.from) / 100 : (double)range.to / 1e4;

    g_string_append(out, tha_format_instant(range.from, range.to, step).text);
    if (range.to > range.from)
        g_string_append_printf(out, " to %s", tha_format_instant(range.to, range.to, step).text);
}

void tha_explain_function(GString *out, const ThaChart *chart, const ThaFunction *function)
{
    tha_text_append_safe(out, tha_function_get_name(function, chart->names));
}

void tha_explain_thread(GString *out, const ThaThread *thread)
{
    g_autofree char *description = tha_describe_thread(thread->process->trace, thread->index);

    tha_text_append_safe(out, description);
}

char *tha_thread_caption(const ThaThread *thread)
{
    if (strcmp(thread->label, thread->name) == 0 || (thread->number == 0 && strcmp(thread->name, "main") == 0))
        return g_strdup(thread->label);

    const char *tails[2];
    tha_find_tails(thread->name, tails);
    return g_strdup_printf("%s  %s", thread->label, tails[strlen(tails[0]) > LONGEST_CAPTION]);
}

static void append_functions(GString *out, const ThaTrace *trace, const ThaQuery *query)
{
    g_autofree guint8 *selected = tha_query_select_functions(query, trace, NULL);
    const guint8 *first = selected ? memchr(selected, TRUE, trace->n_functions) : NULL;
    gboolean by_index = first && query->function[0] == '#';

    g_string_append(out, by_index ? tha_function_get_name(trace->functions[first - selected], query->names)
                                  : query->function);
    g_string_append(out, " in ");
}

char *tha_subject_caption(const ThaTrace *trace, const ThaQuery *query)
{
    g_autoptr(GPtrArray) threads = tha_query_select_threads(query, trace, NULL);
    GString *out = g_string_new(NULL);

    if (query->function)
        append_functions(out, trace, query);
    if (!threads || (threads->len == trace->n_threads && !query->threads)) {
        g_string_append(out, trace->name);
    } else if (threads->len == 1) {
        g_autofree char *description = tha_describe_thread(trace, ((const ThaThread *)threads->pdata[0])->index);

        g_string_append(out, description);
    } else {
        g_string_append_printf(out, "%u threads of %s", threads->len, trace->name);
    }
    return g_string_free(out, FALSE);
}
