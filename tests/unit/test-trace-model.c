/* Random traces against a model that remembers every step: profiles, ranges, series and calls must be exact. */
#include "../support/trace-builder.h"
#include "analysis/calls/calls.h"
#include "analysis/profile/profile.h"
#include "analysis/profile/series.h"

#define SEEDS 60
#define THREADS 3
#define STEPS 400
#define MAX_DEPTH 12

static const char *const names[] = {"a", "b", "c", "d", "e"};
#define NAMES G_N_ELEMENTS(names)
#define ROOT NAMES

/* A call at `start`, or time in one state from there to `end`. */
typedef struct {
    guint thread;
    ThaCost cost;
    guint64 start, end;
    guint stack[MAX_DEPTH];
    guint depth;
} Step;

typedef struct {
    guint thread;
    guint name;
    guint depth;
    enum tha_tally_kind wait;
    guint64 start, wall, cpu;
} Call;

typedef struct {
    GRand *random;
    GArray *steps;
    GArray *calls; /* in order of start within each thread */
    ThaTrace *trace;
} Model;

static guint64 random_length(GRand *random)
{
    return g_rand_int_range(random, 1, 2 << g_rand_int_range(random, 1, 18));
}

static void spend(Model *model, Step *step, const guint *open_calls, ThaCost cost, guint64 length)
{
    step->cost = cost;
    step->end = step->start + length;
    g_array_append_val(model->steps, *step);
    step->start = step->end;
    for (guint i = 0; i < step->depth; i++) {
        g_array_index(model->calls, Call, open_calls[i]).wall += length;
        g_array_index(model->calls, Call, open_calls[i]).cpu += cost == THA_COST_CPU ? length : 0;
    }
}

static void script_thread(Model *model, ThaScript *script, guint thread)
{
    Step step = {thread, .start = tha_script_get_time(script)};
    guint open_calls[MAX_DEPTH];

    for (guint i = 0; i < STEPS || step.depth; i++) {
        gint choice = i < STEPS ? g_rand_int_range(model->random, 0, 10) : 4;
        guint64 length = random_length(model->random);
        Call call = {thread, step.depth ? step.stack[step.depth - 1] : ROOT, step.depth, .start = step.start};

        if (choice < 4 && step.depth < MAX_DEPTH) {
            call.name = g_rand_int_range(model->random, 0, NAMES);
            tha_script_enter(script, names[call.name]);
            open_calls[step.depth] = model->calls->len;
            step.stack[step.depth++] = call.name;
            g_array_append_val(model->calls, call);
            spend(model, &step, open_calls, THA_COST_CALLS, 0);
        } else if (choice < 8 && step.depth) {
            tha_script_exit(script);
            step.depth--;
        } else if (choice == 8) {
            call.wait = g_rand_boolean(model->random) ? THA_TALLY_MUTEX : THA_TALLY_SLEEP;
            call.wall = length;
            tha_script_wait(script, call.wait, length, length, 0);
            g_array_append_val(model->calls, call);
            spend(model, &step, open_calls, call.wait == THA_TALLY_MUTEX ? THA_COST_MUTEX_WAIT : THA_COST_SLEEP,
                  length);
        }
        length = random_length(model->random);
        tha_script_run(script, length);
        spend(model, &step, open_calls, THA_COST_CPU, length);
        if (g_rand_int_range(model->random, 0, 30) == 0)
            tha_script_end_slice(script);
    }
    tha_script_end(script);
}

static void model_init(Model *model, guint32 seed)
{
    g_autofree char *directory = g_strdup_printf("%s/tha.%u", g_get_user_cache_dir(), seed);
    ThaBuilder *builder = tha_builder_new(directory);

    *model = (Model){g_rand_new_with_seed(seed), g_array_new(FALSE, FALSE, sizeof(Step)),
                     g_array_new(FALSE, FALSE, sizeof(Call)), NULL};
    for (guint i = 0; i < THREADS; i++)
        script_thread(model, tha_builder_add_thread(builder, i ? 10 * random_length(model->random) : 0), i);
    tha_builder_finish(builder);
    model->trace = tha_builder_load(directory);
    g_assert_null(model->trace->notes[0]);
}

static void model_clear(Model *model)
{
    g_rand_free(model->random);
    g_array_unref(model->steps);
    g_array_unref(model->calls);
    tha_trace_unref(model->trace);
}

/* The whole trace one time in four, else a stretch of any length; one of the functions hidden half the time. */
static guint choose_query(Model *model, ThaQuery *query)
{
    guint hidden = g_rand_int_range(model->random, 0, 2 * NAMES);

    *query = (ThaQuery){.range = {0, model->trace->duration}};
    if (g_rand_int_range(model->random, 0, 4)) {
        query->range.from = g_rand_int_range(model->random, 0, (gint32)model->trace->duration);
        guint64 to = query->range.from + 20 * random_length(model->random);
        query->range.to = MIN(to, model->trace->duration);
    }
    if (hidden < NAMES)
        query->hide = g_strsplit(names[hidden], ",", -1);
    return hidden < NAMES ? hidden : G_MAXUINT;
}

static gboolean counts_for(const Step *step, guint name, guint hidden, gboolean inclusive)
{
    if (step->cost == THA_COST_CALLS && step->stack[step->depth - 1] == hidden)
        return FALSE;
    for (guint i = step->depth; i-- > 0;) {
        if (step->stack[i] != hidden && (step->stack[i] == name || !inclusive))
            return step->stack[i] == name;
    }
    return name == ROOT;
}

/* `thread` may be THREADS, for all. */
static ThaCosts expect(const Model *model, ThaRange range, guint thread, guint name, guint hidden,
                       gboolean inclusive)
{
    ThaCosts costs = {0};

    for (guint i = 0; i < model->steps->len; i++) {
        const Step *step = &g_array_index(model->steps, Step, i);
        guint64 start = MAX(step->start, range.from), end = MIN(step->end, range.to);

        if ((thread != THREADS && step->thread != thread) || !counts_for(step, name, hidden, inclusive))
            continue;
        if (step->cost == THA_COST_CALLS) {
            costs.value[THA_COST_CALLS] += step->start >= range.from && step->start < range.to;
        } else if (start < end) {
            costs.value[step->cost] += end - start;
            costs.value[THA_COST_WALL] += end - start;
        }
    }
    return costs;
}

static void assert_costs(const ThaCosts *actual, ThaCosts expected)
{
    for (guint cost = 0; cost < THA_COSTS; cost++)
        g_assert_cmpuint(actual ? actual->value[cost] : 0, ==, expected.value[cost]);
}

static const char *get_name(guint name)
{
    return name == ROOT ? "[thread]" : names[name];
}

static void check_breakdown(const Model *model, const ThaBreakdown *breakdown, ThaRange range, guint thread,
                            guint hidden)
{
    assert_costs(breakdown ? breakdown->total : NULL, expect(model, range, thread, ROOT, hidden, TRUE));
    for (guint name = 0; breakdown && name <= ROOT; name++) {
        ThaFunctionCosts found = {0};
        for (guint i = 0; i < breakdown->n_functions; i++)
            if (g_str_equal(breakdown->functions[i].function->name, get_name(name)))
                found = breakdown->functions[i];
        assert_costs(found.own, expect(model, range, thread, name, hidden, FALSE));
        assert_costs(found.incl, expect(model, range, thread, name, hidden, TRUE));
    }
}

static void check_profile(Model *model)
{
    g_auto(ThaQuery) query = {0};
    guint hidden = choose_query(model, &query);
    g_autoptr(ThaProfile) profile = tha_profile_new(model->trace, &query, NULL, NULL);

    for (guint i = 0; i < THREADS; i++)
        check_breakdown(model, tha_profile_get_thread(profile, model->trace->threads[i]), query.range, i, hidden);
    check_breakdown(model, tha_profile_get_merged(profile, NULL), query.range, THREADS, hidden);
    g_assert_cmpuint(profile->program_cpu, ==,
                     expect(model, query.range, THREADS, ROOT, hidden, TRUE).value[THA_COST_CPU]);
}

/* A slice much shorter than a bucket is prorated, so the buckets here are short. */
static void check_series(Model *model)
{
    g_auto(ThaQuery) query = {0};
    guint hidden = choose_query(model, &query), name = g_rand_int_range(model->random, 0, NAMES + 1);
    gboolean inclusive = name == ROOT || g_rand_boolean(model->random);

    query.range.to = MIN(query.range.to, query.range.from + 400000);
    query.function = name == ROOT ? NULL : g_strdup(names[name]);
    g_autoptr(ThaSeries) series = tha_series_new(model->trace, &query, inclusive, 37, NULL, NULL);
    for (guint i = 0; i < series->n_buckets; i++) {
        ThaRange bucket = {tha_series_get_time(series, i), tha_series_get_time(series, i + 1)};
        assert_costs(&series->buckets[i], expect(model, bucket, THREADS, name, hidden, inclusive));
    }
}

static gint compare_starts(gconstpointer first, gconstpointer second)
{
    const Call *a = first, *b = second;

    return (a->start > b->start) - (a->start < b->start);
}

static void add_walls(const ThaCall *calls, guint n_calls, guint worker, gpointer sums)
{
    for (guint i = 0; i < n_calls; i++)
        ((guint64 *)sums)[worker] += calls[i].wall;
}

static void check_calls(Model *model)
{
    g_auto(ThaQuery) query = {0};
    g_autofree guint64 *scanned = g_new0(guint64, g_get_num_processors());
    guint64 wall = 0;
    guint count = 0;

    choose_query(model, &query);
    g_clear_pointer(&query.hide, g_strfreev);
    query.min_time = g_rand_boolean(model->random) ? random_length(model->random) : 0;
    g_autoptr(ThaCallCursor) cursor = tha_call_cursor_new(model->trace, &query, NULL, NULL);
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(ThaCall));
    tha_call_cursor_read(cursor, calls, G_MAXUINT);
    g_array_sort(model->calls, compare_starts);
    for (guint i = 0; i < model->calls->len; i++) {
        const Call *call = &g_array_index(model->calls, Call, i);
        if (call->wall < query.min_time || call->start >= query.range.to ||
            call->start + call->wall <= query.range.from)
            continue;
        g_assert_cmpuint(count, <, calls->len);
        const ThaCall *found = &g_array_index(calls, ThaCall, count++);
        g_assert_cmpuint(found->start, ==, call->start);
        g_assert_cmpuint(found->thread->number, ==, call->thread);
        g_assert_cmpstr(found->function->name, ==, get_name(call->name));
        g_assert_cmpuint(found->wall, ==, call->wall);
        g_assert_cmpuint(found->cpu, ==, call->cpu);
        g_assert_cmpuint(found->depth, ==, call->depth);
        g_assert_cmpuint(found->wait, ==, call->wait);
        wall += call->wall;
    }
    g_assert_cmpuint(calls->len, ==, count);

    g_assert_true(tha_calls_scan(model->trace, &query, add_walls, scanned, NULL, NULL));
    for (guint i = 0; i < g_get_num_processors(); i++)
        wall -= scanned[i];
    g_assert_cmpuint(wall, ==, 0);
}

typedef struct {
    const char *path;
    void (*check)(Model *model);
} Property;

static void test_property(gconstpointer property)
{
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        Model model;

        model_init(&model, seed);
        for (guint round = 0; round < 8; round++)
            ((const Property *)property)->check(&model);
        model_clear(&model);
    }
}

int main(int argc, char **argv)
{
    static const Property properties[] = {
        {"/model/profile", check_profile}, {"/model/series", check_series}, {"/model/calls", check_calls}};

    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(properties); i++)
        g_test_add_data_func(properties[i].path, &properties[i], test_property);
    return g_test_run();
}
