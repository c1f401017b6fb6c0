/* Loading: finding traces, joining processes, errors, and what a query names. */
#include "../support/trace-builder.h"
#include "trace/query.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define SECOND G_GUINT64_CONSTANT(1000000000)

static ThaBuilder *begin(const char *directory, guint32 pid, guint n_threads)
{
    const char *const symbols[] = {"main", "_Z4stepi", "_Z4stepd", "_ZN2ns4walkIiEEvT_"};
    ThaBuilder *builder = tha_builder_new(directory);

    tha_builder_get_header(builder)->pid = pid;
    for (guint i = 0; i < n_threads; i++) {
        ThaScript *script = tha_builder_add_thread(builder, 0);
        for (gsize symbol = 0; symbol < G_N_ELEMENTS(symbols); symbol++)
            tha_script_enter(script, symbols[symbol]);
        tha_script_run(script, SECOND);
    }
    return builder;
}

static void enter_empty_directory(void)
{
    g_assert_cmpint(g_mkdir_with_parents(g_get_user_cache_dir(), 0700), ==, 0);
    g_assert_cmpint(g_chdir(g_get_user_cache_dir()), ==, 0);
}

static void assert_error(GError *error, ThaError code, const char *pattern)
{
    g_assert_error(error, THA_ERROR, (gint)code);
    if (!g_pattern_match_simple(pattern, error->message))
        g_test_fail_printf("'%s' is not like '%s'", error->message, pattern);
    g_error_free(error);
}

static void assert_unreadable(const char *path, const char *pattern)
{
    GError *error = NULL;

    g_assert_null(tha_trace_load((const char *[]){path, NULL}, NULL, NULL, &error));
    assert_error(error, THA_ERROR_NO_TRACE, pattern);
}

static void test_errors(void)
{
    enter_empty_directory();
    assert_unreadable(NULL, "no trace here*-finstrument-functions*");
    assert_unreadable("missing", "missing: No such file*");
    assert_unreadable(".", ". is not a trace*");

    ThaBuilder *builder = begin("tha.1", 1, 1);
    tha_builder_get_header(builder)->version = THA_FORMAT_VERSION + 1;
    tha_builder_finish(builder);
    assert_unreadable("tha.1", "*newer trace format*");

    tha_builder_finish(begin("tha.2", 2, 1));
    g_autoptr(ThaTrace) trace = tha_builder_load(".");
    g_assert_cmpuint(trace->n_processes, ==, 1);
    g_assert_nonnull(strstr(trace->notes[0], "tha.1 is in a newer"));

    g_assert_cmpint(truncate("tha.2/trace", 100), ==, 0);
    assert_unreadable("tha.2", "*cut short*");
}

static void test_processes(void)
{
    enter_empty_directory();
    ThaBuilder *child = begin("tha.1/tha.2", 2, 1), *remote = begin("tha.3", 3, 1);

    /* On one host the monotonic clock wins over a wall clock that was set back; another host has only that. */
    tha_builder_get_header(child)->start_monotonic += 2 * SECOND;
    tha_builder_get_header(child)->start_realtime += SECOND;
    tha_builder_get_header(remote)->start_monotonic = 77;
    tha_builder_get_header(remote)->start_realtime += 30 * SECOND;
    g_strlcpy(tha_builder_get_header(remote)->host, "other", sizeof "other");
    tha_builder_finish(begin("tha.1", 1, 3));
    tha_builder_finish(child);
    tha_builder_finish(remote);
    g_assert_cmpint(symlink("..", "tha.1/tha.loop"), ==, 0);
    g_assert_cmpint(g_remove("tha.1/module-1.sym"), ==, 0);

    g_autoptr(ThaTrace) trace = tha_trace_load((const char *[]){"tha.1", ".", NULL}, NULL, NULL, NULL);
    g_assert_cmpuint(trace->n_processes, ==, 3);
    g_assert_cmpuint(trace->n_threads, ==, 5);
    g_assert_cmpuint(trace->threads[3]->start - trace->threads[0]->start, ==, 2 * SECOND);
    g_assert_cmpuint(trace->threads[4]->start, >=, 30 * SECOND);
    g_assert_cmpuint(trace->duration - trace->threads[4]->start, ==, SECOND);
    g_assert_cmpstr(trace->threads[0]->label, ==, "demo");
    g_assert_cmpstr(trace->threads[2]->label, ==, "2");
    g_assert_true(trace->threads[2]->creator == trace->threads[0]);
    g_assert_cmpstr(tha_thread_get_function(trace->threads[0], 1)->name, ==, "main");
    g_assert_true(tha_thread_get_function(trace->threads[0], 1) == tha_thread_get_function(trace->threads[4], 1));
    g_assert_cmpint(g_remove("tha.1/tha.loop"), ==, 0);
}

static void test_missing_names(void)
{
    enter_empty_directory();
    tha_builder_finish(begin("tha.1", 1, 1));
    g_assert_cmpint(truncate("tha.1/module-1.sym", 40), ==, 0);

    ThaLoadOptions options = {.executable = "/proc/self/exe"};
    g_autoptr(ThaTrace) trace = tha_trace_load(NULL, &options, NULL, NULL);
    g_assert_cmpstr(tha_thread_get_function(trace->threads[0], 1)->name, ==, "demo+0x10");
    g_assert_nonnull(strstr(trace->notes[0], "not the build that was traced"));
    g_assert_nonnull(strstr(trace->notes[1], "no symbols"));
}

static void test_impossible_count(void)
{
    ThaBuilder *builder = tha_builder_new(g_get_user_cache_dir());

    tha_script_fold(tha_builder_add_thread(builder, 0), "f", 1000 * SECOND, 0);
    tha_builder_finish(builder);

    g_autoptr(ThaTrace) trace = tha_builder_load(g_get_user_cache_dir());
    g_assert_cmpuint(trace->threads[0]->nodes[1].calls, ==, 0);
    g_assert_nonnull(strstr(trace->notes[0], "damaged"));
}

static void assert_threads(const ThaTrace *trace, const char *names, const char *expected)
{
    g_auto(ThaQuery) query = {.threads = g_strsplit(names, ",", -1)};
    g_autoptr(GPtrArray) threads = tha_query_select_threads(&query, trace, NULL);
    g_autoptr(GString) indexes = g_string_new(NULL);

    for (guint i = 0; i < threads->len; i++)
        g_string_append_printf(indexes, "%u", ((const ThaThread *)threads->pdata[i])->index);
    g_assert_cmpstr(indexes->str, ==, expected);
}

static void assert_functions(const ThaTrace *trace, const char *pattern, const char *expected)
{
    g_autofree guint8 *marks = tha_query_select_functions(&(ThaQuery){.function = (char *)pattern}, trace, NULL);
    g_autoptr(GString) names = g_string_new(NULL);

    for (guint i = 0; i < trace->n_functions; i++)
        if (marks[i])
            g_string_append_printf(names, "%s;", tha_function_get_name(trace->functions[i], THA_NAME_UNIQUE));
    g_assert_cmpstr(names->str, ==, expected);
}

static void test_query(void)
{
    GError *error = NULL;
    ThaRange range;

    enter_empty_directory();
    tha_builder_finish(begin("tha.1", 1, 3));
    tha_builder_finish(begin("tha.50", 50, 2));
    g_autoptr(ThaTrace) trace = tha_builder_load(".");

    assert_threads(trace, "1", "14"); /* not the thread whose tid is 1 */
    assert_threads(trace, "demo", "03");
    assert_threads(trace, "50/1,1/main", "04");
    assert_threads(trace, "51,#2", "24");
    assert_functions(trace, "step", "step(int);step(double);");
    assert_functions(trace, "step(double)", "step(double);");
    assert_functions(trace, "ns::walk<int>", "ns::walk<int>;");
    assert_functions(trace, "walk", "ns::walk<int>;");
    assert_functions(trace, "m*", "main;");
    assert_functions(trace, "[thread]", "[thread];");

    g_assert_null(tha_query_select_threads(&(ThaQuery){.threads = (char *[]){(char *)"9", NULL}}, trace, &error));
    assert_error(g_steal_pointer(&error), THA_ERROR_USAGE, "no thread '9'; the threads are 1/demo, 1/1*");
    g_assert_null(tha_query_select_functions(&(ThaQuery){.function = (char *)"stepp"}, trace, &error));
    assert_error(g_steal_pointer(&error), THA_ERROR_USAGE, "no function 'stepp'; similar ones are step");
    g_assert_false(tha_query_get_range(&(ThaQuery){.range.from = 2 * SECOND}, trace, &range, &error));
    assert_error(error, THA_ERROR_USAGE, "*from 0 to 1s");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/trace/errors", test_errors);
    g_test_add_func("/trace/processes", test_processes);
    g_test_add_func("/trace/missing-names", test_missing_names);
    g_test_add_func("/trace/impossible-count", test_impossible_count);
    g_test_add_func("/trace/query", test_query);
    return g_test_run();
}
