#include "report/summary/finding-text.h"

#include <string.h>

#include "analysis/blocking/blame.h"
#include "analysis/blocking/path-times.h"
#include "report/blocking/wait-text.h"
#include "report/table/columns.h"
#include "report/table/text.h"

#define LINKS_TOLD 3
#define PATHS_NAMED 8

typedef struct {
    const ThaBlocking *blocking;
    const ThaFinding *finding;
    GString *title;
    GString *text;
    ThaSummaryLink link;
    const char *options;
} Telling;

typedef struct {
    const ThaFunction *key;
    double time;
} Share;

static const char *get_name(const Telling *telling, const ThaFunction *function)
{
    return tha_function_get_name(function, telling->blocking->query->names);
}

static void tell_stall(Telling *telling)
{
    g_string_assign(telling->title, "Every thread waits for another");
    g_string_assign(telling->text,
                    "None of the waits has a timeout. That is a deadlock, unless a signal handler or "
                    "another process is to end one.");
    telling->link = (ThaSummaryLink){.view = "stacks"};
}

static void tell_deadlock(Telling *telling)
{
    const GArray *cycle = telling->finding->cycle;

    g_string_printf(telling->title, "Deadlock of %u thread%s", cycle->len, cycle->len > 1 ? "s" : "");
    for (guint i = 0; i < MIN(cycle->len, LINKS_TOLD); i++) {
        g_autofree char *link = tha_describe_deadlock_link(
            telling->blocking->namer, telling->blocking->query->names, &g_array_index(cycle, ThaDeadlockLink, i));

        g_string_append_printf(telling->text, "%s%s", i > 0 ? "; " : "", link);
    }
    telling->text->str[0] = g_ascii_toupper(telling->text->str[0]);
    g_string_append(telling->text, cycle->len > LINKS_TOLD ? "; and so on around." : ".");
    telling->link = (ThaSummaryLink){.view = "stacks"};
}

static void add_share(ThaGroups *shares, Share *most, const ThaFunction *function, double time)
{
    Share *share = tha_groups_get(shares, &function);

    share->time += time;
    if (function && share->time > most->time)
        *most = *share;
}

typedef struct {
    double wait;
    double spin; /* CPU time in the same calls */
    Share waiter;
    Share holder;
    Share running; /* further in from that holder */
} Culprits;

static gboolean find_culprits(const Telling *telling, const ThaLock *family, Culprits *culprits, GError **error)
{
    g_autoptr(GArray) list =
        tha_blame_list(telling->blocking, &(ThaBlameSpec){.family = family, .by_running = TRUE}, error);
    g_autoptr(ThaGroups) waiters = THA_GROUPS_NEW(Share);
    g_autoptr(ThaGroups) holders = THA_GROUPS_NEW(Share);
    g_autoptr(ThaGroups) ran = THA_GROUPS_NEW(Share);
    const GPtrArray *accounts = telling->blocking->accounts->items;

    for (guint i = 0; list && i < list->len; i++) {
        const ThaBlame *blame = &g_array_index(list, ThaBlame, i);

        culprits->wait += blame->wait;
        add_share(waiters, &culprits->waiter, blame->key.waiter.function, blame->wait);
        add_share(holders, &culprits->holder, blame->key.holder, blame->wait);
    }
    for (guint i = 0; list && i < list->len; i++) {
        const ThaBlame *blame = &g_array_index(list, ThaBlame, i);

        if (blame->key.holder == culprits->holder.key && blame->running != blame->key.holder)
            add_share(ran, &culprits->running, blame->running, blame->wait);
    }
    for (guint i = 0; i < accounts->len; i++) {
        ThaAccount *account = accounts->pdata[i];

        if (tha_account_get_lock(account, telling->blocking)->family == family)
            culprits->spin += account->total.wall - account->total.time;
    }
    if (culprits->running.time < 0.15 * culprits->holder.time)
        culprits->running.key = NULL;
    return list != NULL;
}

static gboolean is_named(const Telling *telling, Share share)
{
    return share.key && share.key->kind == THA_FUNCTION_CODE &&
           !tha_namer_is_wrapper(telling->blocking->namer, share.key);
}

static void tell_wait(Telling *telling, const Culprits *culprits)
{
    g_string_printf(telling->text, "Threads waited %s", tha_format(THA_UNIT_TIME, culprits->wait).text);
    if (culprits->spin > culprits->wait / 4)
        g_string_append_printf(telling->text, ", and spun %s,", tha_format(THA_UNIT_TIME, culprits->spin).text);
}

static gboolean tell_lock(Telling *telling, GError **error)
{
    const ThaLock *family = telling->finding->family;
    Culprits culprits = {0};

    if (!find_culprits(telling, family, &culprits, error))
        return FALSE;
    g_string_printf(telling->title, "Contended lock: %s", family->name);
    tell_wait(telling, &culprits);
    g_string_append_printf(telling->text, " for this %s", tha_object_kind_get_name(family->kind));
    if (is_named(telling, culprits.waiter))
        g_string_append_printf(telling->text, ", most in %s", get_name(telling, culprits.waiter.key));
    if (is_named(telling, culprits.holder))
        g_string_append_printf(telling->text, ". Its holder had taken it in %s (%.0f%% of the wait)",
                               get_name(telling, culprits.holder.key), 100 * culprits.holder.time / culprits.wait);
    if (culprits.running.key)
        g_string_append_printf(telling->text, "%s was running %s (%.0f%%)",
                               is_named(telling, culprits.holder) ? " and" : ". Its holder",
                               get_name(telling, culprits.running.key),
                               100 * culprits.running.time / culprits.wait);
    g_string_append_c(telling->text, '.');
    telling->link.view = "blame";
    telling->link.lock = family->name;
    return TRUE;
}

static gboolean tell_imbalance(Telling *telling, GError **error)
{
    const ThaLock *barrier = telling->finding->imbalance.barrier;
    g_autofree char *slowest =
        tha_describe_thread(telling->blocking->trace, telling->finding->imbalance.slowest->index);
    Culprits culprits = {0};

    if (!find_culprits(telling, barrier->family, &culprits, error))
        return FALSE;
    g_string_printf(telling->title, "Imbalance at a barrier: %s", barrier->name);
    tell_wait(telling, &culprits);
    g_string_append_printf(telling->text, " there for the last to arrive, above all for %s", slowest);
    if (culprits.running.key)
        g_string_append_printf(telling->text, ", which was running %s", get_name(telling, culprits.running.key));
    else if (is_named(telling, culprits.holder))
        g_string_append_printf(telling->text, ", which was in %s", get_name(telling, culprits.holder.key));
    g_string_append(telling->text, ". The work is divided unevenly.");
    telling->link.view = "blame";
    telling->link.lock = barrier->name;
    telling->options = " --by thread";
    return TRUE;
}

/* `function` may be NULL. */
static void tell_lone_worker(Telling *telling, const ThaFunction *function, const char *when)
{
    guint cores = telling->finding->serial.cores;
    g_autofree char *thread = tha_describe_thread(telling->blocking->trace, telling->finding->serial.thread->index);

    g_string_printf(telling->title, "Serial stretch%s%s", function ? " in " : "",
                    function ? get_name(telling, function) : "");
    g_string_printf(telling->text, "%s only %s had work, so %u of %u cores had none.", when, thread, cores - 1,
                    cores);
}

static gboolean tell_openmp_serial(Telling *telling, GError **error)
{
    const ThaLock *idling = telling->finding->serial.idling;
    Culprits culprits = {0};

    if (!find_culprits(telling, idling, &culprits, error))
        return FALSE;
    tell_lone_worker(telling, culprits.running.time > 0.5 * culprits.wait ? culprits.running.key : NULL,
                     "Between OpenMP's parallel regions");
    telling->link.view = "blame";
    telling->link.lock = idling->name;
    telling->options = " --by running";
    return TRUE;
}

static gboolean tell_serial(Telling *telling, GError **error)
{
    ThaRange longest = telling->finding->serial.longest;
    guint stretches = telling->finding->serial.stretches;
    g_autoptr(ThaGroups) times = tha_path_times_measure(telling->blocking, longest, FALSE, error);
    const ThaPathTime *busiest = NULL;

    if (!times)
        return FALSE;
    /* The innermost function that covers most of the stretch says more than the one with the most own time. */
    for (guint i = 0; i < times->items->len; i++) {
        const ThaPathTime *time = times->items->pdata[i];

        if (time->key.thread == telling->finding->serial.thread && time->key.function->kind == THA_FUNCTION_CODE &&
            time->inclusive > 0.6 * (longest.to - longest.from) &&
            (!busiest || time->inclusive < busiest->inclusive) &&
            !tha_namer_is_wrapper(telling->blocking->namer, time->key.function))
            busiest = time;
    }

    ThaFormatted from = tha_format(THA_UNIT_TIME, longest.from);
    ThaFormatted to = tha_format(THA_UNIT_TIME, longest.to);
    g_autofree char *when = stretches > 1 ? g_strdup_printf("In %u stretches, the longest from %s to %s,",
                                                            stretches, from.text, to.text)
                                          : g_strdup_printf("From %s to %s", from.text, to.text);

    tell_lone_worker(telling, busiest ? busiest->key.function : NULL, when);
    g_string_append(telling->text, " Other parts of the run are parallel.");
    telling->link.view = "path";
    telling->link.range = longest;
    return TRUE;
}

static void tell_tiny_io(Telling *telling)
{
    const ThaFinding *finding = telling->finding;
    const char *function = get_name(telling, finding->io.function);

    g_string_printf(telling->title, "Flood of tiny %s in %s", finding->io.writes ? "writes" : "reads", function);
    g_string_printf(
        telling->text, "It made %s system calls to %s %s, of %s each on average. A buffer would save most of them.",
        tha_format(THA_UNIT_COUNT, finding->io.operations).text, finding->io.writes ? "write to" : "read from",
        finding->io.file, tha_format(THA_UNIT_BYTES, (double)finding->io.bytes / finding->io.operations).text);
    telling->link.view = "io";
}

static void tell_cores(Telling *telling)
{
    guint cores = telling->finding->crowd.cores;

    g_string_assign(telling->title, "More runnable threads than cores");
    g_string_printf(telling->text,
                    "On average %.0f threads were ready to run on %u core%s, so they spent most of their time "
                    "waiting for one. That shows as other_wait.",
                    telling->finding->crowd.runnable, cores, cores > 1 ? "s" : "");
    telling->link.view = "prof";
    telling->options = " --level thread";
}

static void append_word(GString *command, const char *before, const char *text)
{
    g_autofree char *word = tha_text_shell_word(text);

    g_string_append_printf(command, " %s%s", before, word);
}

void tha_summary_make_command(ThaSummary *summary, ThaSummaryLink *link, const char *more)
{
    const guint64 microsecond = 1000;
    const guint64 millisecond = 1000 * microsecond;
    guint64 unit = link->range.to - link->range.from < 50 * millisecond ? microsecond : millisecond;
    g_autoptr(GString) command = g_string_new("tha ");
    GStrv paths = summary->profile->trace->paths;

    g_string_append(command, link->view);
    if (link->lock) {
        link->lock = g_string_chunk_insert(summary->strings, link->lock);
        append_word(command, "--lock ", link->lock);
    }
    if (link->range.from > 0)
        g_string_append_printf(command, " --from %" G_GUINT64_FORMAT "%cs", link->range.from / unit,
                               unit == microsecond ? 'u' : 'm');
    if (link->range.to > 0)
        g_string_append_printf(command, " --to %" G_GUINT64_FORMAT "%cs", link->range.to / unit,
                               unit == microsecond ? 'u' : 'm');
    g_string_append(command, more);
    for (guint i = 0; paths[i] && i < PATHS_NAMED; i++)
        append_word(command, *paths[i] == '-' ? "./" : "", paths[i]);
    if (g_strv_length(paths) > PATHS_NAMED)
        g_string_append(command, " # and the other directories");
    link->command = g_string_chunk_insert(summary->strings, command->str);
}

static gboolean tell(Telling *telling, GError **error)
{
    switch (telling->finding->kind) {
    case THA_FINDING_LOCK:
        return tell_lock(telling, error);
    case THA_FINDING_IMBALANCE:
        return tell_imbalance(telling, error);
    case THA_FINDING_SERIAL:
        return telling->finding->serial.idling ? tell_openmp_serial(telling, error) : tell_serial(telling, error);
    case THA_FINDING_DEADLOCK:
        if (telling->finding->cycle)
            tell_deadlock(telling);
        else
            tell_stall(telling);
        break;
    case THA_FINDING_TINY_IO:
        tell_tiny_io(telling);
        break;
    case THA_FINDING_CORES:
        tell_cores(telling);
        break;
    }
    return TRUE;
}

gboolean tha_summary_add_finding(ThaSummary *summary, const ThaBlocking *blocking, const ThaFinding *finding,
                                 GError **error)
{
    static const char *const kinds[] = {"deadlock", "lock", "imbalance", "serial", "tiny_io", "cores"};
    g_autoptr(GString) title = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    Telling telling = {blocking, finding, title, text, {.range = blocking->query->range}, ""};

    if (!tell(&telling, error))
        return FALSE;
    tha_summary_make_command(summary, &telling.link, telling.options);

    ThaSummaryFinding told = {
        .kind = kinds[finding->kind],
        .title = g_string_chunk_insert(summary->strings, title->str),
        .text = g_string_chunk_insert(summary->strings, text->str),
        .time = finding->time,
        .share = MIN(1, finding->time / MAX(tha_blocking_get_length(blocking), 1)),
        .link = telling.link,
    };

    g_array_append_val(summary->findings, told);
    return TRUE;
}
