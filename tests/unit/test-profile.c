/* How measured time becomes the costs of functions. */
#include "../support/trace-builder.h"
#include "analysis/calls/calls.h"
#include "analysis/profile/profile.h"
#include "analysis/profile/series.h"

#define MS G_GUINT64_CONSTANT(1000000)

typedef struct {
    ThaBuilder *builder;
    ThaScript *script;
    ThaTrace *trace;
    ThaProfile *profile;
} Fixture;

static void set_up(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    f->builder = tha_builder_new(g_get_user_cache_dir());
    f->script = tha_builder_add_thread(f->builder, 0);
    tha_script_enter(f->script, "main");
}

static void tear_down(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    g_clear_pointer(&f->profile, tha_profile_unref);
    tha_trace_unref(f->trace);
}

static void measure(Fixture *f, guint64 from, guint64 to)
{
    if (!f->trace) {
        tha_builder_finish(f->builder);
        f->trace = tha_builder_load(g_get_user_cache_dir());
    }
    g_clear_pointer(&f->profile, tha_profile_unref);
    f->profile = tha_profile_new(f->trace, &(ThaQuery){.range = {from, to}}, NULL, NULL);
}

static ThaFunctionCosts find(const Fixture *f, const char *name)
{
    static const ThaCosts none;
    const ThaBreakdown *merged = tha_profile_get_merged(f->profile, NULL);

    for (guint i = 0; i < merged->n_functions; i++)
        if (g_str_equal(merged->functions[i].function->name, name))
            return merged->functions[i];
    return (ThaFunctionCosts){NULL, &none, &none};
}

#define assert_own(f, name, cost, expected) g_assert_cmpuint(find(f, name).own->value[cost], ==, expected)

static void test_ticks_divide_cpu(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    tha_script_run(f->script, 1000001);
    tha_script_fold(f->script, "hot", 5000, 300000);
    tha_script_fold(f->script, "warm", 700, 100000);
    tha_script_fold(f->script, "unseen", 9, 0);
    tha_script_fold(f->script, NULL, 0, 100000);
    tha_script_enter(f->script, "timed");
    tha_script_run(f->script, 77);
    measure(f, 0, 0);

    assert_own(f, "hot", THA_COST_CPU, 600000);
    assert_own(f, "warm", THA_COST_CPU, 200000);
    assert_own(f, "main", THA_COST_CPU, 200001);
    assert_own(f, "timed", THA_COST_CPU, 77);
    assert_own(f, "unseen", THA_COST_CALLS, 9);
    g_assert_true(find(f, "hot").own->estimated && find(f, "hot").incl->estimated &&
                  find(f, "main").own->estimated);
    g_assert_false(find(f, "main").incl->estimated || find(f, "timed").own->estimated ||
                   f->profile->total.estimated);
}

static void test_hooks_time_is_the_tracers(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    tha_builder_get_header(f->builder)->folded_call_ps = 3000;
    tha_script_run(f->script, 595 * MS);
    tha_script_fold(f->script, "empty", 30000000, 90 * MS);
    tha_script_probe(f->script, "empty", 30000, 0);
    tha_script_fold(f->script, "slow", 1000000, 503 * MS);
    tha_script_probe(f->script, "slow", 1000, 500);
    tha_script_fold(f->script, "hit_by_chance", 15000, MS);
    tha_script_probe(f->script, "hit_by_chance", 60, 0);
    tha_script_fold(f->script, "unprobed", 1000, MS);
    measure(f, 0, 0);

    g_assert_cmpuint(find(f, "empty").own->value[THA_COST_CPU], <, 15 * MS);
    g_assert_cmpfloat_with_epsilon(find(f, "slow").own->value[THA_COST_CPU], 500e6, 10e6);
    g_assert_cmpuint(find(f, "hit_by_chance").own->value[THA_COST_CPU], <, MS / 10);
    g_assert_cmpfloat_with_epsilon(find(f, "unprobed").own->value[THA_COST_CPU], 1e6, 1e5);
    g_assert_cmpuint(f->profile->total.value[THA_COST_CPU], ==, 595 * MS);
}

static void test_probes_correct_biased_ticks(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    tha_builder_get_header(f->builder)->folded_call_ps = 3000;
    tha_script_run(f->script, 593 * MS);
    tha_script_fold(f->script, "empty", 30000000, 213 * MS);
    tha_script_probe(f->script, "empty", 30000, 0);
    tha_script_fold(f->script, "slow", 1000000, 380 * MS);
    tha_script_probe(f->script, "slow", 6000, 500);
    measure(f, 0, 0);

    g_assert_cmpfloat_with_epsilon(find(f, "slow").own->value[THA_COST_CPU], 500e6, 75e6);
}

static void test_range_uses_its_own_ticks(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    const char *const phases[] = {"early", "late"};

    for (guint i = 0; i < 2; i++) {
        tha_script_run(f->script, 10 * MS);
        tha_script_fold(f->script, phases[i], 1000, 10 * MS);
        tha_script_end_slice(f->script);
    }
    tha_script_run(f->script, 1000);
    measure(f, 8 * MS, 15 * MS);
    assert_own(f, "early", THA_COST_CPU, 2 * MS);
    assert_own(f, "early", THA_COST_CALLS, 200);
    assert_own(f, "late", THA_COST_CPU, 5 * MS);

    measure(f, 20 * MS, 0); /* no tick fell here */
    assert_own(f, "early", THA_COST_CPU, 500);
    assert_own(f, "late", THA_COST_CPU, 500);
}

static void test_flood_lies_between_recorded_waits(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    tha_script_wait(f->script, THA_TALLY_SLEEP, 10 * MS, 10 * MS, 0);
    tha_script_run(f->script, 6 * MS);
    tha_script_tally(f->script, THA_TALLY_MUTEX, 400, 4 * MS, 4 * MS);
    measure(f, 5 * MS, 15 * MS);

    assert_own(f, "main", THA_COST_SLEEP, 5 * MS);
    assert_own(f, "main", THA_COST_MUTEX_WAIT, 2 * MS);
    assert_own(f, "main", THA_COST_CPU, 3 * MS);
    const ThaTally *flood = &tha_breakdown_get_tallies(f->profile->threads[0])[2];
    g_assert_cmpuint(flood->kind, ==, THA_TALLY_MUTEX);
    g_assert_cmpuint(flood->count, ==, 200);
}

static void test_series_of_a_large_slice(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    tha_script_run(f->script, 20 * MS);
    for (guint i = 0; i < 1000; i++) {
        g_autofree char *name = g_strdup_printf("f%u", i);
        tha_script_fold(f->script, name, 20, 20000);
    }
    measure(f, 0, 0);

    g_autoptr(ThaSeries) series = tha_series_new(f->trace, &(ThaQuery){0}, FALSE, 20, NULL, NULL);
    for (guint i = 0; i < 20; i++) {
        g_assert_cmpuint(series->buckets[i].value[THA_COST_CPU], ==, MS);
        g_assert_cmpuint(series->buckets[i].value[THA_COST_CALLS], ==, 1000 + (i == 0)); /* and main */
    }
}

static void test_states(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    tha_script_wait(f->script, THA_TALLY_READ, 100, 70, 4096);
    tha_script_wait(f->script, THA_TALLY_SPIN, 1000, 200, 0);
    tha_script_preempt(f->script, 5);
    tha_script_tally(f->script, THA_TALLY_TRACER, 0, 40, 0);
    tha_script_tally(f->script, THA_TALLY_PAUSED, 0, 9000, 0);
    measure(f, 0, 0);

    assert_own(f, "main", THA_COST_CPU, 830);
    assert_own(f, "main", THA_COST_READ_WAIT, 70);
    assert_own(f, "main", THA_COST_READ_BYTES, 4096);
    assert_own(f, "main", THA_COST_READ_OPS, 1);
    assert_own(f, "main", THA_COST_OTHER_WAIT, 205);
    assert_own(f, "[tracer]", THA_COST_CPU, 40);
    g_assert_cmpuint(f->profile->threads[0]->total->value[THA_COST_WALL], ==, 1145);
    g_assert_cmpuint(f->profile->total.value[THA_COST_WALL], ==, 1145);
}

static void test_no_thread_outlasts_its_process(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    ThaScript *worker = tha_builder_add_thread(f->builder, 0);

    tha_script_tally(f->script, THA_TALLY_PAUSED, 0, 900, 0);
    tha_script_run(f->script, 100);
    tha_script_tally(worker, THA_TALLY_PAUSED, 0, 300, 0);
    tha_script_run(worker, 700);
    measure(f, 0, 0);
    g_assert_cmpuint(f->profile->total.value[THA_COST_WALL], ==, 700);
}

static void test_sharing(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    g_autoptr(GCancellable) cancelled = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    const ThaQuery early = {.range = {0, 400}};

    tha_script_run(f->script, 1000);
    measure(f, 0, 0);
    g_autoptr(ThaProfile) same = tha_profile_new(f->trace, &(ThaQuery){.limit = 5}, NULL, NULL);
    g_assert_true(same == f->profile);

    g_cancellable_cancel(cancelled);
    g_assert_null(tha_profile_new(f->trace, &early, cancelled, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    g_autoptr(ThaProfile) other = tha_profile_new(f->trace, &early, NULL, NULL);
    g_assert_cmpuint(other->program_cpu, ==, 400);
}

static void test_killed(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    ThaScript *spinner = tha_builder_add_thread(f->builder, 0);

    tha_builder_get_header(f->builder)->ending = THA_ENDING_NONE;
    tha_builder_get_header(f->builder)->alive = 1010 * MS;
    tha_script_run(f->script, 10 * MS);
    tha_script_hang(f->script, THA_TALLY_JOIN);
    tha_script_enter(spinner, "spin");
    tha_script_run(spinner, 10 * MS);
    tha_script_fold(spinner, "before", 100, 10 * MS);
    tha_script_spin(spinner, 800 * MS, 400 * MS);
    measure(f, 0, 0);

    assert_own(f, "main", THA_COST_JOIN_WAIT, 1000 * MS);
    assert_own(f, "spin", THA_COST_CPU, 500 * MS);
    assert_own(f, "spin", THA_COST_OTHER_WAIT, 500 * MS);
    assert_own(f, "before", THA_COST_CPU, 10 * MS);
    g_assert_nonnull(strstr(f->trace->notes[0], "killed"));

    g_autoptr(ThaCallCursor) cursor = tha_call_cursor_new(f->trace, &(ThaQuery){0}, NULL, NULL);
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(ThaCall));
    tha_call_cursor_read(cursor, calls, G_MAXUINT);
    const ThaCall *call = (ThaCall *)calls->data;
    g_assert_cmpuint(calls->len, ==, 3);
    g_assert_cmpuint(call[0].cpu, ==, 10 * MS);
    g_assert_cmpuint(call[1].cpu, ==, 510 * MS);
    g_assert_cmpuint(call[2].wait, ==, THA_TALLY_JOIN);
    g_assert_cmpuint(call[2].wall, ==, 1000 * MS);
    g_assert_cmpuint(call[0].flags & call[1].flags & call[2].flags, ==, THA_CALL_OPEN);
}

/* main > a > a > b > a > b, with 10 ns in each. */
static void test_arcs_in_recursion(Fixture *f, gconstpointer data G_GNUC_UNUSED)
{
    static const struct {
        const char *caller, *callee;
        guint64 calls, own, incl;
    } expected[] = {
        {"[thread]", "main", 1, 0, 50}, {"main", "a", 1, 20, 50}, {"a", "a", 1, 0, 0},
        {"a", "b", 2, 20, 30},          {"b", "a", 1, 10, 20},
    };
    guint n_arcs;

    for (const char *name = "aabab"; *name; name++) {
        tha_script_enter(f->script, *name == 'a' ? "a" : "b");
        tha_script_run(f->script, 10);
    }
    measure(f, 0, 0);

    const ThaBreakdown *merged = tha_profile_get_merged(f->profile, NULL);
    const ThaArcCosts *arcs = tha_breakdown_get_arcs(merged, &n_arcs);
    g_assert_cmpuint(n_arcs, ==, G_N_ELEMENTS(expected));
    for (guint i = 0; i < n_arcs; i++) {
        g_assert_cmpstr(merged->functions[arcs[i].caller].function->name, ==, expected[i].caller);
        g_assert_cmpstr(merged->functions[arcs[i].callee].function->name, ==, expected[i].callee);
        g_assert_cmpuint(arcs[i].calls, ==, expected[i].calls);
        g_assert_cmpuint(arcs[i].own->value[THA_COST_CPU], ==, expected[i].own);
        g_assert_cmpuint(arcs[i].incl->value[THA_COST_CPU], ==, expected[i].incl);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add("/profile/ticks", Fixture, NULL, set_up, test_ticks_divide_cpu, tear_down);
    g_test_add("/profile/hooks", Fixture, NULL, set_up, test_hooks_time_is_the_tracers, tear_down);
    g_test_add("/profile/biased-ticks", Fixture, NULL, set_up, test_probes_correct_biased_ticks, tear_down);
    g_test_add("/profile/range-ticks", Fixture, NULL, set_up, test_range_uses_its_own_ticks, tear_down);
    g_test_add("/profile/flood", Fixture, NULL, set_up, test_flood_lies_between_recorded_waits, tear_down);
    g_test_add("/profile/large-slice", Fixture, NULL, set_up, test_series_of_a_large_slice, tear_down);
    g_test_add("/profile/states", Fixture, NULL, set_up, test_states, tear_down);
    g_test_add("/profile/uneven-pauses", Fixture, NULL, set_up, test_no_thread_outlasts_its_process, tear_down);
    g_test_add("/profile/sharing", Fixture, NULL, set_up, test_sharing, tear_down);
    g_test_add("/profile/killed", Fixture, NULL, set_up, test_killed, tear_down);
    g_test_add("/profile/arcs", Fixture, NULL, set_up, test_arcs_in_recursion, tear_down);
    return g_test_run();
}
