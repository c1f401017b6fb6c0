#include "analysis/profile/comparison.h"

#include <string.h>

#include "analysis/blocking/locks.h"

#define KEY_PARTS 4

/* The executable and its first thread go by the program's name, which may differ between the runs. */
#define MAIN_KEY "\1"

/* Parts match by keys[0]. Where that is ambiguous in either run, each later key is added until it is not. */
typedef struct {
    ThaComparedPart part;
    ThaRun run;
    const char *keys[KEY_PARTS]; /* a NULL one is empty */
    const char *identity;        /* the keys in use, joined */
} Candidate;

typedef struct {
    const ThaQuery *query;
    GCancellable *cancellable;
    GArray *candidates;
    GStringChunk *strings;
} Matcher;

static const char *keep(Matcher *matcher, char *text)
{
    const char *kept = g_string_chunk_insert(matcher->strings, text);
    g_free(text);
    return kept;
}

static Candidate *add_candidate(Matcher *matcher, ThaRun run, const char *name)
{
    Candidate candidate = {.part.name = name, .run = run};
    g_array_append_val(matcher->candidates, candidate);
    return &g_array_index(matcher->candidates, Candidate, matcher->candidates->len - 1);
}

/* How many times `key` has been seen, this one included. */
static guint count_occurrence(GHashTable *counts, const char *key)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, (gpointer)key, GUINT_TO_POINTER(count));
    return count;
}

/* ---- The parts of one run ---- */

static void collect_functions(Matcher *matcher, ThaRun run, const ThaProfile *profile)
{
    const ThaBreakdown *merged = tha_profile_get_merged(profile, NULL);
    for (guint i = 0; i < merged->n_functions; i++) {
        const ThaFunctionCosts *costs = &merged->functions[i];
        const ThaFunction *function = costs->function;
        Candidate *candidate = add_candidate(matcher, run, tha_function_get_name(function, matcher->query->names));
        candidate->part.function = function;
        candidate->part.own = *costs->own;
        candidate->part.incl = *costs->incl;
        candidate->keys[0] = tha_function_get_name(function, THA_NAME_FULL);
        candidate->keys[1] = tha_function_get_name(function, THA_NAME_SIGNATURE);
        candidate->keys[2] = function->unit;
        candidate->keys[3] = function->module ? function->module->name : NULL;
    }
}

/* Threads of one name pair up in order of creation, and so do processes. */
static void collect_threads(Matcher *matcher, ThaRun run, const ThaProfile *profile)
{
    g_autoptr(GHashTable) programs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint p = 0; p < profile->n_processes; p++) {
        const ThaProcessCosts *process = &profile->processes[p];
        guint place = count_occurrence(programs, process->process->name);
        g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint t = 0; t < process->n_threads; t++) {
            const ThaThread *thread = process->threads[t]->thread;
            Candidate *candidate = add_candidate(matcher, run, thread->label);
            candidate->part.thread = thread;
            candidate->part.own = candidate->part.incl = *process->threads[t]->total;
            candidate->keys[0] = thread->number == 0 ? MAIN_KEY : thread->name;
            candidate->keys[1] = keep(matcher, g_strdup_printf("%u", count_occurrence(names, candidate->keys[0])));
            candidate->keys[2] = keep(matcher, g_strdup_printf("%u", place));
            candidate->keys[3] = process->process->name;
        }
    }
}

/* [thread] and [tracer] have no module, and stand for themselves so that the total is whole. */
static guint find_module(Matcher *matcher, ThaRun run, GHashTable *places, GHashTable *programs,
                         const ThaFunction *function)
{
    const char *name = function->module ? function->module->name : function->name;
    gpointer place = NULL;
    if (!g_hash_table_lookup_extended(places, name, NULL, &place)) {
        place = GUINT_TO_POINTER(matcher->candidates->len);
        g_hash_table_insert(places, (gpointer)name, place);
        Candidate *candidate = add_candidate(matcher, run, name);
        candidate->keys[0] = g_hash_table_contains(programs, name) ? MAIN_KEY : name;
        candidate->keys[1] = name;
    }
    return GPOINTER_TO_UINT(place);
}

static void collect_modules(Matcher *matcher, ThaRun run, const ThaProfile *profile)
{
    g_autoptr(GHashTable) programs = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < profile->n_processes; i++)
        g_hash_table_add(programs, (gpointer)profile->processes[i].process->name);

    const ThaBreakdown *merged = tha_profile_get_merged(profile, NULL);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    /* Contexts before a module's entry here lie below one that its inclusive costs already hold. */
    g_autofree guint32 *covered = g_new0(guint32, matcher->candidates->len + merged->n_functions);
    for (guint i = 0; i < merged->n_contexts; i++) {
        const ThaContextCosts *context = &merged->contexts[i];
        guint place = find_module(matcher, run, places, programs, context->function);
        ThaComparedPart *part = &g_array_index(matcher->candidates, Candidate, place).part;
        tha_costs_add(&part->own, context->own);
        if (i >= covered[place]) {
            tha_costs_add(&part->incl, context->incl);
            covered[place] = context->end;
        }
    }
}

/* A lock that is named by its place keeps its identity when code moves. */
static char *without_position(const char *name)
{
    g_autoptr(GRegex) position = g_regex_new(":[0-9]+|\\+0x[0-9a-f]+", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(position, name, -1, 0, "", 0, NULL);
}

static gboolean collect_locks(Matcher *matcher, ThaRun run, const ThaProfile *profile, GError **error)
{
    g_autoptr(ThaBlocking) blocking = tha_blocking_new(profile->trace, matcher->query, matcher->cancellable, error);
    if (!blocking)
        return FALSE;
    guint first = matcher->candidates->len;
    g_autoptr(GArray) locks = tha_locks_list(blocking);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < locks->len; i++) {
        const ThaLockTotals *totals = &g_array_index(locks, ThaLockTotals, i);
        Candidate *candidate =
            add_candidate(matcher, run, g_string_chunk_insert(matcher->strings, totals->lock->name));
        candidate->keys[0] = keep(matcher, without_position(totals->lock->name));
        candidate->keys[1] = tha_object_kind_get_name(totals->lock->kind);
        candidate->keys[2] = candidate->part.name;
        candidate->part.lock[THA_LOCK_AMOUNT_WAIT] = totals->wait;
        candidate->part.lock[THA_LOCK_AMOUNT_HOLD] = totals->hold;
        candidate->part.lock[THA_LOCK_AMOUNT_ACQUISITIONS] = totals->acquisitions;
        candidate->part.lock[THA_LOCK_AMOUNT_CONTENDED] = totals->contended;
        candidate->part.own.estimated = totals->hold_estimated;
        g_hash_table_insert(places, (gpointer)totals->lock, GUINT_TO_POINTER(first + i));
    }
    for (guint i = 0; i < blocking->accounts->items->len; i++) {
        ThaAccount *account = blocking->accounts->items->pdata[i];
        gpointer place = NULL;
        if (g_hash_table_lookup_extended(places, tha_account_get_lock(account, blocking), NULL, &place)) {
            ThaCosts *waits = &g_array_index(matcher->candidates, Candidate, GPOINTER_TO_UINT(place)).part.own;
            waits->value[tha_cost_for_tally_kind(account->key.kind)] += (guint64)account->total.time;
        }
    }
    return TRUE;
}

/* ---- Matching ---- */

static void settle_identities(Matcher *matcher)
{
    Candidate *candidates = (Candidate *)matcher->candidates->data;
    for (guint i = 0; i < matcher->candidates->len; i++)
        candidates[i].identity = candidates[i].keys[0];

    for (guint key = 1; key < KEY_PARTS; key++) {
        g_autoptr(GHashTable) base_counts = g_hash_table_new(g_str_hash, g_str_equal);
        g_autoptr(GHashTable) new_counts = g_hash_table_new(g_str_hash, g_str_equal);
        g_autoptr(GHashTable) ambiguous = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < matcher->candidates->len; i++) {
            GHashTable *counts = candidates[i].run == THA_RUN_BASE ? base_counts : new_counts;
            if (count_occurrence(counts, candidates[i].identity) > 1)
                g_hash_table_add(ambiguous, (gpointer)candidates[i].identity);
        }
        for (guint i = 0; i < matcher->candidates->len; i++) {
            Candidate *candidate = &candidates[i];
            if (g_hash_table_contains(ambiguous, candidate->identity))
                candidate->identity =
                    keep(matcher, g_strconcat(candidate->identity, "\n", candidate->keys[key], NULL));
        }
    }
}

static void pair_clear(gpointer data)
{
    ThaComparedPair *pair = data;
    for (ThaRun run = THA_RUN_BASE; run < THA_RUNS; run++)
        g_free((char *)pair->parts[run].name);
}

/* Parts of one run that no key tells apart, such as one function in two builds of a program, are summed. */
static GArray *pair_up(Matcher *matcher)
{
    settle_identities(matcher);
    GArray *pairs = g_array_new(FALSE, TRUE, sizeof(ThaComparedPair));
    g_array_set_clear_func(pairs, pair_clear);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < matcher->candidates->len; i++) {
        const Candidate *candidate = &g_array_index(matcher->candidates, Candidate, i);
        gpointer place = NULL;
        if (!g_hash_table_lookup_extended(places, candidate->identity, NULL, &place)) {
            place = GUINT_TO_POINTER(pairs->len);
            g_hash_table_insert(places, (gpointer)candidate->identity, place);
            g_array_set_size(pairs, pairs->len + 1);
        }
        ThaComparedPart *part =
            &g_array_index(pairs, ThaComparedPair, GPOINTER_TO_UINT(place)).parts[candidate->run];
        if (part->name) {
            tha_costs_add(&part->own, &candidate->part.own);
            tha_costs_add(&part->incl, &candidate->part.incl);
        } else {
            *part = candidate->part;
            part->name = g_strdup(part->name);
        }
    }
    return pairs;
}

static gboolean is_distinctive(const ThaFunction *function)
{
    return function->kind == THA_FUNCTION_CODE && !g_str_equal(function->name, "main");
}

/* Any two programs have a main, so that counts only where they have no other function. */
static gboolean are_related(const ThaTrace *base, const ThaTrace *other)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < base->n_functions; i++) {
        if (is_distinctive(base->functions[i]))
            g_hash_table_add(names, (gpointer)base->functions[i]->name);
    }
    gboolean has_functions = g_hash_table_size(names) > 0;
    for (guint i = 0; i < other->n_functions; i++) {
        if (g_hash_table_contains(names, other->functions[i]->name))
            return TRUE;
        has_functions |= is_distinctive(other->functions[i]);
    }
    return !has_functions || g_str_equal(base->name, other->name);
}

GArray *tha_comparison_match(const ThaProfile *const profiles[THA_RUNS], ThaCompareBy by, const ThaQuery *query,
                             GCancellable *cancellable, GError **error)
{
    const ThaTrace *base = profiles[THA_RUN_BASE]->trace;
    const ThaTrace *other = profiles[THA_RUN_NEW]->trace;
    if (!are_related(base, other)) {
        g_set_error(error, THA_ERROR, THA_ERROR_NO_TRACE,
                    "the runs of %s and %s have nothing in common but main; compare two runs of one program",
                    base->name, other->name);
        return NULL;
    }

    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_autoptr(GStringChunk) strings = g_string_chunk_new(4096);
    Matcher matcher = {query, cancellable, candidates, strings};
    for (ThaRun run = THA_RUN_BASE; run < THA_RUNS; run++) {
        if (by == THA_COMPARE_FUNCTIONS)
            collect_functions(&matcher, run, profiles[run]);
        else if (by == THA_COMPARE_THREADS)
            collect_threads(&matcher, run, profiles[run]);
        else if (by == THA_COMPARE_MODULES)
            collect_modules(&matcher, run, profiles[run]);
        else if (!collect_locks(&matcher, run, profiles[run], error))
            return NULL;
    }
    return pair_up(&matcher);
}
