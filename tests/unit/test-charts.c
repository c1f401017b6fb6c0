/* Where charts put things, and what they say about them, on traces in which every nanosecond is known. */
#include <math.h>

#include "../support/trace-builder.h"
#include "chart/flame.h"
#include "chart/glyphs.h"
#include "chart/graph.h"
#include "chart/histogram.h"
#include "chart/timeline.h"
#include "chart/words.h"

#define MS G_GUINT64_CONSTANT(1000000)
#define WIDTH 1000
#define HEIGHT 500

static void call(ThaScript *script, const char *symbol, guint64 cpu)
{
    tha_script_enter(script, symbol);
    tha_script_run(script, cpu);
    tha_script_exit(script);
}

static ThaTrace *finish(ThaBuilder *builder, const char *directory)
{
    tha_builder_finish(builder);
    return tha_builder_load(directory);
}

/* 100 ms long, with 100 ms of CPU time: 72 in the first thread, 20 in thread 1 and 8 in thread 2. */
static ThaTrace *build_three_threads(void)
{
    ThaBuilder *builder = tha_builder_new(g_get_user_cache_dir());
    ThaScript *script = tha_builder_add_thread(builder, 0);

    tha_script_enter(script, "main");
    call(script, "zeta", 50 * MS);
    call(script, "alpha", 8 * MS);
    call(script, "Beta", 14 * MS);
    tha_script_end_slice(script);
    tha_script_wait(script, THA_TALLY_MUTEX, 28 * MS, 28 * MS, 0);
    tha_script_exit(script);
    tha_script_end(script);
    for (guint i = 0; i < 2; i++) {
        script = tha_builder_add_thread(builder, 0);
        call(script, "work", i == 0 ? 20 * MS : 8 * MS);
        tha_script_end(script);
    }
    return finish(builder, g_get_user_cache_dir());
}

/* `count` calls of 100 ns in one of main, then one of 1 ms. */
static ThaTrace *build_many_calls(const char *directory, guint count)
{
    ThaBuilder *builder = tha_builder_new(directory);
    ThaScript *script = tha_builder_add_thread(builder, 0);

    tha_script_enter(script, "main");
    for (guint i = 0; i < count; i++)
        call(script, "tiny", 100);
    call(script, "slow", MS);
    tha_script_exit(script);
    tha_script_end(script);
    return finish(builder, directory);
}

static ThaChart *sized(ThaChart *chart)
{
    tha_chart_resize(chart, WIDTH, HEIGHT);
    return chart;
}

static ThaChart *new_glyphs(const ThaTrace *trace)
{
    g_autoptr(ThaProfile) profile = tha_profile_new(trace, &(ThaQuery){0}, NULL, NULL);

    return sized(tha_glyphs_new(profile, THA_NAME_SHORT));
}

static char *name_of(ThaChart *chart, const ThaItem *item)
{
    char *tooltip = tha_chart_tooltip(chart, item);

    tooltip[strcspn(tooltip, "\n")] = '\0';
    return tooltip;
}

static ThaItem find(ThaChart *chart, const char *wanted)
{
    g_autoptr(GArray) items = tha_chart_visible_items(chart);

    for (guint i = 0; i < items->len; i++) {
        g_autofree char *name = name_of(chart, &g_array_index(items, ThaItem, i));

        if (g_str_equal(name, wanted))
            return g_array_index(items, ThaItem, i);
    }
    g_error("nothing is named %s", wanted);
}

/* In the first lane. */
static ThaItem state_at(ThaChart *chart, guint64 time)
{
    ThaItem item;

    g_assert_true(tha_chart_item_at(chart, tha_chart_x_at(chart, time), 38, &item));
    g_assert_cmpint(item.kind, ==, THA_ITEM_STATE);
    return item;
}

static cairo_rectangle_t box_of(ThaChart *chart, const char *name)
{
    ThaItem item = find(chart, name);
    cairo_rectangle_t box;

    g_assert_true(tha_chart_item_box(chart, &item, &box));
    return box;
}

static void act(ThaChart *chart, const char *name, ThaAction action)
{
    ThaItem item = find(chart, name);

    g_assert_true(tha_chart_act(chart, &item, action));
}

static void assert_shown(ThaChart *chart, ThaItemKind kind, const char *expected)
{
    g_autoptr(GArray) items = tha_chart_visible_items(chart);
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < items->len; i++) {
        g_autofree char *name = name_of(chart, &g_array_index(items, ThaItem, i));

        if (g_array_index(items, ThaItem, i).kind == kind)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", name);
    }
    g_assert_cmpstr(names->str, ==, expected);
}

static void assert_says(ThaChart *chart, ThaItem item, const char *words)
{
    g_autofree char *description = tha_chart_describe(chart, &item);

    if (!strstr(description, words))
        g_error("'%s' lacks '%s'", description, words);
}

static void assert_moves_to(ThaChart *chart, ThaMove move, const char *expected)
{
    g_assert_true(tha_chart_move(chart, move));

    g_autofree char *name = name_of(chart, tha_chart_selected(chart));
    g_assert_cmpstr(name, ==, expected);
}

static void test_glyphs_form_a_tree(void)
{
    g_autoptr(ThaTrace) trace = build_three_threads();
    g_autoptr(ThaChart) chart = new_glyphs(trace);
    cairo_rectangle_t program = box_of(chart, "demo"), middle = box_of(chart, "thread 1");
    ThaItem hit;

    assert_shown(chart, THA_ITEM_THREAD, "thread demo, thread 1, thread 2");
    g_assert_cmpfloat(middle.y, >, program.y + program.height);
    g_assert_cmpfloat_with_epsilon(middle.x + middle.width / 2, program.x + program.width / 2, 1.5);
    g_assert_true(tha_chart_item_at(chart, middle.x + 40, middle.y + 40, &hit));
    g_assert_true(hit.thread == trace->threads[1]);
    assert_says(chart, hit, "20.0% of the program's CPU time");
    assert_says(chart, find(chart, "thread demo"), "Mutex wait: 28.0 ms (28.0%)");

    act(chart, "thread demo", THA_ACTION_TOGGLE);
    assert_shown(chart, THA_ITEM_FUNCTION, "alpha, Beta, main, zeta");
    tha_glyphs_set_order(chart, THA_GLYPHS_BY_CPU);
    assert_shown(chart, THA_ITEM_FUNCTION, "zeta, Beta, alpha, main");
    act(chart, "demo", THA_ACTION_TOGGLE);
    assert_shown(chart, THA_ITEM_THREAD, "");
}

static void test_glyph_filters_keep_what_reaches_them(void)
{
    g_autoptr(ThaTrace) trace = build_three_threads();
    g_autoptr(ThaChart) chart = new_glyphs(trace);

    act(chart, "thread demo", THA_ACTION_TOGGLE);
    tha_glyphs_set_filters(chart, 8, 14);
    assert_shown(chart, THA_ITEM_THREAD, "thread demo, thread 1, thread 2");
    assert_shown(chart, THA_ITEM_FUNCTION, "Beta, zeta");
    tha_glyphs_set_filters(chart, 8.001, 14.001);
    assert_shown(chart, THA_ITEM_THREAD, "thread demo, thread 1");
    assert_shown(chart, THA_ITEM_FUNCTION, "zeta");
}

static void test_glyphs_keep_their_view_over_a_reload(void)
{
    g_autoptr(ThaTrace) trace = build_three_threads();
    g_autoptr(ThaTrace) again = tha_builder_load(g_get_user_cache_dir());
    g_autoptr(ThaChart) old = new_glyphs(trace);
    g_autoptr(ThaChart) chart = new_glyphs(again);

    act(old, "thread 1", THA_ACTION_HIDE);
    assert_moves_to(old, THA_MOVE_DOWN, "thread demo");
    assert_moves_to(old, THA_MOVE_RIGHT, "thread 2");
    g_assert_false(tha_chart_move(old, THA_MOVE_RIGHT));
    act(old, "thread 2", THA_ACTION_TOGGLE);
    assert_moves_to(old, THA_MOVE_DOWN, "work");

    tha_chart_inherit(chart, old);
    assert_shown(chart, THA_ITEM_THREAD, "thread demo, thread 2");
    g_assert_true(tha_chart_selected(chart)->thread == again->threads[2]);
    g_assert_cmpuint(tha_glyphs_count_hidden(chart), ==, 1);
    tha_glyphs_show_hidden(chart);
    assert_shown(chart, THA_ITEM_THREAD, "thread demo, thread 1, thread 2");
    act(chart, "thread 2", THA_ACTION_TOGGLE);
    g_assert_cmpint(tha_chart_selected(chart)->kind, ==, THA_ITEM_THREAD);
}

static void test_only_what_is_in_view_is_laid_out(void)
{
    ThaBuilder *builder = tha_builder_new(g_get_user_cache_dir());

    for (guint i = 0; i < 500; i++) {
        ThaScript *script = tha_builder_add_thread(builder, 0);

        call(script, "work", MS);
        tha_script_end(script);
    }

    g_autoptr(ThaTrace) trace = finish(builder, g_get_user_cache_dir());
    g_autoptr(ThaChart) glyphs = new_glyphs(trace);
    g_autoptr(ThaChart) timeline = sized(tha_timeline_new(trace, &(ThaQuery){0}, NULL, NULL));
    tha_chart_scroll_to(glyphs, THA_AXIS_X, INFINITY);
    tha_chart_scroll_to(timeline, THA_AXIS_Y, INFINITY);

    g_autoptr(GArray) cards = tha_chart_visible_items(glyphs);
    g_autoptr(GArray) lanes = tha_chart_visible_items(timeline);
    g_assert_cmpuint(cards->len, <, 12);
    g_assert_cmpuint(lanes->len, <, 40);
    g_assert_cmpfloat(box_of(glyphs, "thread 499").x, >, WIDTH - 200);
    g_assert_cmpfloat(box_of(glyphs, "demo").width, >, 200);
    g_assert_cmpfloat(box_of(timeline, "thread 499").y, >, HEIGHT - 80);
}

static void test_flame_widths_are_shares(void)
{
    g_autoptr(ThaTrace) trace = build_three_threads();
    g_autoptr(ThaProfile) profile = tha_profile_new(trace, &(ThaQuery){0}, NULL, NULL);
    g_autoptr(ThaChart) chart = sized(tha_flame_new(profile, tha_metric_find("cpu", NULL), FALSE, THA_NAME_SHORT));
    cairo_rectangle_t all = box_of(chart, "demo");

    assert_shown(chart, THA_ITEM_FUNCTION, "main, work, zeta, Beta, alpha");
    g_assert_cmpfloat_with_epsilon(box_of(chart, "work").width, 0.28 * all.width, 1);
    g_assert_cmpfloat_with_epsilon(box_of(chart, "Beta").x, all.x + 0.5 * all.width, 1);
    assert_says(chart, find(chart, "main"), "CPU: 72.0 ms (72.0%) · Without callees: 0");

    act(chart, "Beta", THA_ACTION_FOCUS);
    assert_shown(chart, THA_ITEM_FUNCTION, "main, Beta");
    g_assert_cmpfloat(box_of(chart, "Beta").width, ==, all.width);
}

static void test_flame_follows_its_frame_to_another_metric(void)
{
    g_autoptr(ThaTrace) trace = build_three_threads();
    g_autoptr(ThaProfile) profile = tha_profile_new(trace, &(ThaQuery){0}, NULL, NULL);
    g_autoptr(ThaChart) cpu = sized(tha_flame_new(profile, tha_metric_find("cpu", NULL), FALSE, THA_NAME_SHORT));
    g_autoptr(ThaChart) calls = tha_flame_new(profile, tha_metric_find("calls", NULL), FALSE, THA_NAME_SHORT);
    g_autoptr(ThaChart) waits = tha_flame_new(profile, tha_metric_find("mutex_wait", NULL), FALSE, THA_NAME_SHORT);

    act(cpu, "Beta", THA_ACTION_FOCUS);
    tha_chart_inherit(calls, cpu);
    assert_shown(calls, THA_ITEM_FUNCTION, "main, Beta");
    g_assert_cmpfloat(box_of(calls, "Beta").width, ==, box_of(cpu, "Beta").width);
    tha_chart_inherit(waits, cpu);
    assert_shown(waits, THA_ITEM_FUNCTION, "main");
}

static void test_a_short_name_keeps_the_function_around_a_lambda(void)
{
    static const char *const cases[][3] = {
        {"parse", "parse", "parse"},
        {"a::Map<b::c>::find", "Map<b::c>::find", "find"},
        {"a::Key::operator<", "Key::operator<", "operator<"},
        {"a::Pool::run()::{lambda()#1}::operator()", "Pool::run()::{lambda()#1}::operator()",
         "run()::{lambda()#1}::operator()"},
    };

    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *tails[2];

        tha_find_tails(cases[i][0], tails);
        g_assert_cmpstr(tails[0], ==, cases[i][1]);
        g_assert_cmpstr(tails[1], ==, cases[i][2]);
    }
}

static void test_differential_flame_matches_by_name(void)
{
    g_autoptr(ThaTrace) base = build_many_calls(g_get_user_cache_dir(), 5000);
    g_autoptr(ThaTrace) other = build_many_calls(g_get_user_data_dir(), 0);
    g_autoptr(ThaProfile) before = tha_profile_new(base, &(ThaQuery){0}, NULL, NULL);
    g_autoptr(ThaProfile) after = tha_profile_new(other, &(ThaQuery){0}, NULL, NULL);
    g_autoptr(ThaChart) chart =
        sized(tha_flame_new_differential(before, after, tha_metric_find("cpu", NULL), 2, THA_NAME_SHORT));

    assert_shown(chart, THA_ITEM_FUNCTION, "main, slow, tiny");
    assert_says(chart, find(chart, "slow"), "1.00 ms → 2.00 ms (+100.0%)");
    assert_says(chart, find(chart, "tiny"), "(−100.0%)");
    g_assert_null(find(chart, "tiny").function);
}

static void test_timeline_puts_things_at_their_times(void)
{
    g_autoptr(ThaTrace) trace = build_three_threads();
    g_autoptr(ThaChart) chart = sized(tha_timeline_new(trace, &(ThaQuery){0}, NULL, NULL));
    cairo_rectangle_t alpha = box_of(chart, "alpha");
    ThaItem wait = state_at(chart, 80 * MS);

    g_assert_cmpfloat_with_epsilon(alpha.x, tha_chart_x_at(chart, 50 * MS), 1);
    g_assert_cmpfloat_with_epsilon(alpha.x + alpha.width, tha_chart_x_at(chart, 58 * MS), 1);
    g_assert_cmpfloat(alpha.y, >, box_of(chart, "main").y);
    assert_says(chart, wait, "Mutex wait");
    g_assert_cmpuint(wait.range.from, ==, 72 * MS);
    g_assert_cmpuint(wait.range.to, ==, 100 * MS);

    guint64 under_pointer = tha_chart_time_at(chart, 600);
    tha_chart_zoom(chart, 1000, 600, 0);
    g_assert_cmpfloat_with_epsilon((double)tha_chart_time_at(chart, 600), (double)under_pointer, 2);
    tha_chart_zoom_reset(chart);
    act(chart, "thread demo", THA_ACTION_TOGGLE);
    assert_shown(chart, THA_ITEM_CALL, "work, work");
}

static void test_timeline_spreads_waits_that_have_no_events(void)
{
    ThaBuilder *builder = tha_builder_new(g_get_user_cache_dir());
    ThaScript *script = tha_builder_add_thread(builder, 0);

    tha_script_run(script, 10 * MS);
    tha_script_tally(script, THA_TALLY_MUTEX, 9000, 30 * MS, 30 * MS);
    tha_script_wait(script, THA_TALLY_SLEEP, 60 * MS, 60 * MS, 0);
    tha_script_end(script);

    g_autoptr(ThaTrace) trace = finish(builder, g_get_user_cache_dir());
    g_autoptr(ThaChart) chart = sized(tha_timeline_new(trace, &(ThaQuery){0}, NULL, NULL));
    assert_says(chart, state_at(chart, 41 * MS), "Sleep");
    assert_says(chart, state_at(chart, 39 * MS), "Mutex wait: ~30.0 ms (75.0%) · Running: ~10.0 ms (25.0%)");
}

static void count_repaint(gpointer count)
{
    ++*(guint *)count;
}

static void settle(ThaChart *chart)
{
    for (g_array_unref(tha_chart_visible_items(chart)); tha_chart_is_loading(chart);
         g_array_unref(tha_chart_visible_items(chart)))
        g_main_context_iteration(NULL, TRUE);
}

static void test_timeline_gains_detail_as_it_zooms(void)
{
    g_autoptr(ThaTrace) trace = build_many_calls(g_get_user_cache_dir(), 20000);
    g_autoptr(ThaChart) chart = sized(tha_timeline_new(trace, &(ThaQuery){0}, NULL, NULL));
    guint repaints = 0;

    tha_chart_set_repaint_func(chart, count_repaint, &repaints);
    settle(chart);
    g_assert_cmpuint(repaints, >, 0);
    assert_shown(chart, THA_ITEM_CALL, "main, tiny × 20,000, slow");
    assert_says(chart, find(chart, "tiny × 20,000"), "2.00 ms in all");

    tha_timeline_reveal(chart, trace->threads[0], find(chart, "tiny × 20,000").function, (ThaRange){MS, MS + 100});
    settle(chart);
    assert_shown(chart, THA_ITEM_CALL, "main, tiny, tiny, tiny");
    g_assert_cmpuint(tha_chart_selected(chart)->range.from, ==, MS);
    g_assert_cmpuint(find(chart, "main").range.from, ==, 0);
    g_assert_cmpuint(find(chart, "main").range.to, ==, 3 * MS);
    assert_moves_to(chart, THA_MOVE_UP, "main");
}

static void test_graph_gives_percent_of_time(void)
{
    g_autoptr(ThaTrace) trace = build_three_threads();
    g_autoptr(GPtrArray) metrics = tha_metric_select(&(ThaQuery){0}, "cpu,mutex_wait", NULL);
    g_autoptr(ThaChart) chart = sized(tha_graph_new(trace, &(ThaQuery){0}, metrics, NULL, NULL));
    ThaItem item;

    tha_chart_item_at(chart, tha_chart_x_at(chart, 4 * MS), HEIGHT / 2.0, &item);
    assert_says(chart, item, "CPU: 300.0% · Mutex wait: 0.0%");
    tha_chart_item_at(chart, tha_chart_x_at(chart, 90 * MS), HEIGHT / 2.0, &item);
    assert_says(chart, item, "CPU: 0.0% · Mutex wait: 100.0%");
    g_assert_true(item.range.from <= 90 * MS && item.range.to >= 90 * MS);
}

static void test_histogram_shows_the_one_slow_call(void)
{
    g_autoptr(ThaTrace) trace = build_many_calls(g_get_user_cache_dir(), 9999);
    g_autofree char *pattern = g_strdup("????");
    ThaQuery query = {.function = pattern};
    g_autoptr(ThaChart) chart = sized(tha_histogram_new(trace, &query, NULL, NULL));

    assert_says(chart, find(chart, "100 ns up to 130 ns"), "Calls: 9,999 ");
    assert_says(chart, find(chart, "1.00 ms up to 1.30 ms"), "Calls: 1 ");
}

static void test_any_size_paints(void)
{
    g_autoptr(ThaTrace) trace = build_three_threads();
    g_autoptr(ThaProfile) profile = tha_profile_new(trace, &(ThaQuery){0}, NULL, NULL);
    g_autoptr(GPtrArray) metrics = tha_metric_select(&(ThaQuery){0}, "cpu,calls,io_bytes", NULL);
    ThaChart *charts[] = {
        tha_glyphs_new(profile, THA_NAME_SHORT),
        tha_flame_new(profile, metrics->pdata[2], TRUE, THA_NAME_SHORT),
        tha_graph_new(trace, &(ThaQuery){0}, metrics, NULL, NULL),
        tha_timeline_new(trace, &(ThaQuery){0}, NULL, NULL),
        tha_histogram_new(trace, &(ThaQuery){0}, NULL, NULL),
    };
    cairo_surface_t *surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, 200, 200);
    cairo_t *cr = cairo_create(surface);

    for (guint i = 0; i < G_N_ELEMENTS(charts); i++) {
        for (guint size = 0; size < 200; size += 13) {
            tha_chart_resize(charts[i], size, 200 - size);
            tha_chart_zoom(charts[i], 7, size, 0);
            tha_chart_move(charts[i], size % 4);
            tha_chart_paint(charts[i], cr, size % 2);
            g_assert_cmpint(cairo_status(cr), ==, CAIRO_STATUS_SUCCESS);
        }
        tha_chart_free(charts[i]);
    }
    cairo_destroy(cr);
    cairo_surface_destroy(surface);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/glyphs/tree", test_glyphs_form_a_tree);
    g_test_add_func("/glyphs/filters", test_glyph_filters_keep_what_reaches_them);
    g_test_add_func("/glyphs/reload", test_glyphs_keep_their_view_over_a_reload);
    g_test_add_func("/flame/shares", test_flame_widths_are_shares);
    g_test_add_func("/flame/inherit", test_flame_follows_its_frame_to_another_metric);
    g_test_add_func("/charts/names", test_a_short_name_keeps_the_function_around_a_lambda);
    g_test_add_func("/flame/differential", test_differential_flame_matches_by_name);
    g_test_add_func("/timeline/times", test_timeline_puts_things_at_their_times);
    g_test_add_func("/timeline/floods", test_timeline_spreads_waits_that_have_no_events);
    g_test_add_func("/timeline/detail", test_timeline_gains_detail_as_it_zooms);
    g_test_add_func("/graph/percent", test_graph_gives_percent_of_time);
    g_test_add_func("/histogram/slow-call", test_histogram_shows_the_one_slow_call);
    g_test_add_func("/charts/viewport", test_only_what_is_in_view_is_laid_out);
    g_test_add_func("/charts/sizes", test_any_size_paints);
    return g_test_run();
}
