#include "window/links.h"

#include "chart/words.h"
#include "report/table/text.h"
#include "table/table-pane.h"

/* The same for the same things after a reload, and different for overloads. */
static char *key_of(ThaSession *session, const char *title, ThaScope scope)
{
    g_autofree char *about = scope.trace ? tha_scope_describe(scope) : NULL;
    return g_strdup_printf("%s\n%s\n%s\n%d", title, about ? about : "",
                           scope.function ? tha_function_get_name(scope.function, THA_NAME_UNIQUE) : "",
                           scope.trace == tha_session_other(session));
}

void tha_open_page(ThaNavigator *navigator, ThaSession *session, ThaScope scope, const char *title,
                   const char *icon, ThaPageFunc make)
{
    g_autofree char *key = key_of(session, title ? title : "", scope);
    if (tha_navigator_show(navigator, key))
        return;
    gboolean on_other_run = scope.trace == tha_session_other(session);
    const char *tails[2] = {title, title};
    if (!title)
        tha_find_tails(scope.function->name, tails);
    g_autofree char *name = tha_text_safe(tails[1]);
    g_autofree char *about =
        tha_scope_describe((ThaScope){scope.trace, scope.process, scope.thread, title ? scope.function : NULL});
    g_autofree char *subtitle = g_strconcat(on_other_run ? "new run: " : "", about, NULL);
    tha_navigator_open(navigator, &(ThaPageLabel){key, icon, name, subtitle, on_other_run}, make(session, scope));
}

static void open_timeline(ThaNavigator *navigator, ThaSession *session, const ThaLink *link)
{
    if (link->scope.trace == tha_session_other(session))
        tha_open_page(navigator, session, (ThaScope){.trace = link->scope.trace}, "Timeline",
                      "tha-timeline-symbolic", tha_timeline_page_new);
    else
        tha_navigator_show(navigator, "timeline");
    if (link->scope.thread)
        tha_timeline_page_reveal(tha_navigator_current(navigator), link->scope, link->range);
}

static void open_report(ThaNavigator *navigator, ThaSession *session, const ThaLink *link)
{
    ThaScope program = {.trace = link->scope.trace};
    if (g_str_equal(link->report, "advise"))
        tha_open_page(navigator, session, program, "Overhead", "tha-table-symbolic", tha_advice_page_new);
    else if (program.trace == tha_session_other(session))
        tha_open_page(navigator, session, program, "Blame", "tha-blame-symbolic", tha_blame_page_new);
    else
        tha_navigator_show(navigator, link->report);
    if (g_str_equal(link->report, "blame"))
        tha_blame_page_show_lock(tha_navigator_current(navigator), link->name);
}

static void open_both_runs(ThaNavigator *navigator, ThaSession *session, const ThaLink *link)
{
    g_autofree char *name = tha_text_safe(link->name);
    g_autofree char *key = g_strconcat("both\n", name, NULL);
    if (!tha_navigator_show(navigator, key))
        tha_navigator_open(navigator, &(ThaPageLabel){key, "tha-compare-symbolic", "Both Runs", name, TRUE},
                           tha_both_runs_page_new(session, link));
}

void tha_follow_link(ThaNavigator *navigator, ThaSession *session, const ThaLink *link)
{
    switch (link->kind) {
    case THA_LINK_FUNCTION:
        tha_open_page(navigator, session, link->scope, NULL, "tha-function-symbolic", tha_function_page_new);
        break;
    case THA_LINK_FUNCTIONS:
        tha_open_page(navigator, session, link->scope, "Functions", "tha-table-symbolic", tha_functions_page_new);
        break;
    case THA_LINK_TIMELINE:
        open_timeline(navigator, session, link);
        break;
    case THA_LINK_REPORT:
        open_report(navigator, session, link);
        break;
    case THA_LINK_BOTH_RUNS:
        open_both_runs(navigator, session, link);
        break;
    }
}
