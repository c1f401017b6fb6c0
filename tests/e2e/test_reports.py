"""prof, gprof, tree, function, metrics, sorted, graph and calls, on a program whose answers are known."""

import re
import shlex
from functools import cache
from itertools import pairwise

import pytest
from support import SOURCE, compile_program, compile_source, csv_rows, one, record, report, scratch_dir, table, tha

MS = 1_000_000
STATES = ["cpu", "sync_wait", "read_wait", "write_wait", "poll_wait", "sleep", "other_wait"]


@cache
def known():
    return record(compile_program("reports/known.c")).trace


def about(ms):
    """CPU time that the program burnt by its own clock."""
    return pytest.approx(ms * MS, rel=0.1, abs=MS)


def falling(rows, key):
    return all(a[key] >= b[key] for a, b in pairwise(rows))


def test_prof_has_a_row_for_each_thread_and_function_by_cpu():
    rows = table("prof", known())
    assert falling(rows, "cpu")
    assert (rows[0]["thread"], rows[0]["thread_name"], rows[0]["function"]) == ("1", "busy", "work")
    assert one(rows, thread="known", function="work")["calls"] == 4
    load = one(rows, function="load")
    assert (load["read_ops"], load["read_bytes"], load["calls_incl"]) == (7, 700, 4)
    assert load["cpu_incl"] == about(30)
    assert load["read_bytes_rate_incl"] == pytest.approx(700e9 / load["wall_incl"])
    assert one(rows, function="doze")["top_wait"] == "sleep"
    assert load["allocs"] is None
    assert sum(row["cpu_pct"] for row in rows) == pytest.approx(100, abs=0.001)


def test_levels_add_up():
    functions = table("prof", known())
    threads = table("prof", "--level", "thread", known())
    [process] = table("prof", "--level", "process", known())
    [program] = table("prof", "--level", "program", known())
    assert sorted(row["thread"] for row in threads) == ["1", "2", "known"]
    for thread in threads:
        assert sum(thread[key] for key in STATES) == thread["wall"]
        assert sum(row["cpu"] for row in functions if row["thread"] == thread["thread"]) == thread["cpu"]
    assert program["cpu"] == process["cpu"] == sum(row["cpu"] for row in threads)
    # Elapsed time: it spans the first thread's life, and is no sum.
    assert one(threads, thread="known")["wall"] <= program["wall"] < sum(row["wall"] for row in threads)


def test_merging_threads_sums_them():
    work = one(table("prof", "--merge-threads", known()), function="work")
    assert (work["calls"], work["cpu"]) == (5, about(214))
    assert "cpu_min" not in work


def test_min_cpu_keeps_what_just_reaches_it():
    threads = csv_rows("prof", "--level", "thread", known())
    assert csv_rows("prof", "--level", "thread", "--min-cpu", threads[1]["cpu_pct"], known()) == threads[:2]
    above = float(threads[1]["cpu_pct"]) + 0.001
    assert csv_rows("prof", "--level", "thread", "--min-cpu", f"{above}%", known()) == threads[:1]


def test_sort_columns_and_limit():
    rows = table("prof", "--sort", "Sleep", "--columns", "FUNCTION,calls", "--limit", "1", known())
    assert rows == [{"function": "doze", "calls": 5}]
    names = [row["function"] for row in table("prof", "--thread", "1", "--sort", "function", known())]
    assert names == sorted(names)
    assert falling(table("prof", "--sort", "cpu:asc", known())[::-1], "cpu")
    assert "Read ops" in tha("prof", "--columns", "+read_ops", known()).stdout.splitlines()[0]


def test_a_sign_gives_the_direction_of_a_sort():
    assert falling(table("prof", "--sort=-function", known()), "function")
    assert falling(table("prof", "--sort", "+cpu", known())[::-1], "cpu")


def test_the_file_in_a_trace_names_the_trace():
    assert table("prof", known() / "trace") == table("prof", known())


def test_merged_ranks_have_their_least_mean_and_most():
    program = compile_source("""
        #include <stdlib.h>
        __attribute__((noinline)) void step(void) { __asm__(""); }
        __attribute__((noinline)) void rare(void) { __asm__(""); }
        int main(int argc, char **argv) {
            for (int i = atoi(argv[1]); i > 0; i--) step();
            if (argc > 2) rare();
        }""")
    job = scratch_dir()
    for rank, arguments in enumerate([["2"], ["4", "rare"], ["9"]]):
        record(program, *arguments, cwd=job, env={"OMPI_COMM_WORLD_RANK": rank})
    rows = table("prof", "--merge-threads", job)
    step, rare = one(rows, function="step"), one(rows, function="rare")
    assert (step["calls"], step["calls_min"], step["calls_mean"], step["calls_max"]) == (15, 2, 5, 9)
    assert (rare["calls_min"], rare["calls_mean"], rare["calls_max"]) == (0, pytest.approx(1 / 3, abs=1e-6), 1)
    assert sorted(row["rank"] for row in table("prof", "--level", "process", job)) == [0, 1, 2]


def test_metrics_takes_its_level_from_what_is_named():
    [program] = table("metrics", "--metric", "read_bytes,calls", known())
    assert program["read_bytes"] == 700 and "cpu" not in program
    [thread] = table("metrics", "--thread", "sleepy", "--metric", "calls", known())
    assert (thread["thread"], thread["calls"]) == ("2", 6)
    [function] = table("metrics", "--thread", "main", "--function", "work", known())
    assert (function["calls"], function["cpu"]) == (4, about(64))
    assert re.search(r"^read_bytes +700 B$", tha("metrics", "--function", "load", known()).stdout, re.M)


def test_a_metric_that_was_not_recorded_is_blank_and_explained():
    result = report("metrics", "--metric", "allocs", known())
    assert result["rows"][0]["allocs"] is None
    assert any("THA_ALLOC=1" in note for note in result["notes"])


def test_sorted_gives_shares_of_the_level():
    rows = table("sorted", "--metric", "sleep", known())
    assert (rows[0]["function"], rows[0]["pct"]) == ("doze", 100)
    assert rows[0]["sleep"] >= 300 * MS
    for level in ("program", "process", "thread", "function"):
        rows = table("sorted", "--metric", "wall", "--level", level, known())
        assert falling(rows, "wall")
        assert sum(row["pct"] for row in rows) == pytest.approx(100, abs=0.001)


def gprof_entry(name):
    """The lines of an entry of the first thread, each as (calls, name), with a star on the entry's own."""
    text = tha("gprof", "--thread", "main", known()).stdout
    [block] = [part for part in re.split(r"^-+$", text, flags=re.M) if re.search(rf"^\[.*\d +{name} ", part, re.M)]
    lines = re.findall(r"^(\[)?.* ([\d+/]+)  +([a-z_<].*) \[\d+\]$", block, re.M)
    return [(calls, "*" * len(own) + function) for own, calls, function in lines]


def test_gprof_has_callers_above_and_callees_below():
    assert gprof_entry("load") == [("1/1", "main"), ("1", "*load"), ("3/3", "parse")]
    assert gprof_entry("work") == [("2/4", "cheap_caller"), ("2/4", "dear_caller"), ("4", "*work")]


def test_gprof_shows_recursion_and_cycles():
    assert gprof_entry("count_down") == [
        ("4", "count_down"), ("1/1", "main"), ("1+4", "*count_down"), ("4", "count_down"),
    ]  # fmt: skip
    assert gprof_entry("<cycle 1 as a whole>") == [
        ("1/1", "main"), ("1+6", "*<cycle 1 as a whole>"),
        ("4", "even <cycle 1>"), ("3", "odd <cycle 1>"), ("4/4", "light"),
    ]  # fmt: skip


def test_gprof_measures_each_arc():
    rows = table("gprof", "--thread", "main", known())
    assert one(rows, entry="work", function="cheap_caller")["cpu"] == about(4)
    assert one(rows, entry="work", function="dear_caller")["cpu"] == about(60)
    assert one(rows, role="function", function="load")["children"] == about(30)
    assert one(rows, role="cycle")["cpu_incl"] == about(3)
    limited = table("gprof", "--limit", "2", known())
    assert sum(row["role"] == "function" for row in limited) == 3 * 2


def test_tree_has_paths_in_preorder():
    rows = table("tree", "--thread", "main", known())
    parse = one(rows, path="main;load;parse")
    assert (parse["depth"], parse["calls"], parse["cpu"]) == (3, 3, about(30))
    assert rows[rows.index(parse) - 1]["path"] == "main;load"
    assert falling([row for row in rows if row["depth"] == 2], "wall_incl")
    assert rows[0]["total_pct"] == 100
    assert sum(row["net_pct"] for row in rows) == pytest.approx(100, abs=0.001)
    assert len(re.findall("^Thread ", tha("tree", known()).stdout, re.M)) == 3


def test_tree_can_be_cut_down():
    def paths(*options):
        return {row["path"] for row in table("tree", *options, known())} - {"[thread]", "[tracer]"}

    assert paths("--depth", "1") == {"main", "busy", "sleepy"}
    assert paths("--function", "load") == {"main", "main;load", "main;load;parse"}
    assert paths("--thread", "main", "--metric", "cpu", "--min-time", "45ms") == {
        "main", "main;dear_caller", "main;dear_caller;work",
    }  # fmt: skip


def test_a_hidden_frame_leaves_its_children_and_gives_its_time_to_its_parent():
    before = table("tree", "--thread", "main", known())
    after = table("tree", "--thread", "main", "--hide", "load", known())
    assert one(after, function="parse")["path"] == "main;parse"
    assert one(after, path="main")["wall"] == one(before, path="main")["wall"] + one(before, path="main;load")["wall"]


def test_a_pattern_that_hides_nothing_gets_a_note():
    notes = report("tree", "--hide", "lo*,laod", known())["notes"]
    assert [note.split()[0] for note in notes if "hides nothing" in note] == ["'laod'"]


def test_function_has_all_its_sections():
    rows = table("function", "--function", "work", known())
    overview = one(rows, section="overview")
    assert overview["calls"] == 5 and re.search(r"reports/known\.c:\d+$", overview["source"])
    assert {row["function"]: row["calls"] for row in rows if row["section"] == "caller"} == {
        "busy": 1, "cheap_caller": 2, "dear_caller": 2,
    }  # fmt: skip
    assert one(rows, section="stack", path="main;dear_caller;work")["cpu"] == about(60)
    slowest = [row for row in rows if row["section"] == "slowest"]
    durations = one(rows, section="durations")
    assert len(slowest) == durations["timed_calls"] == 5 and falling(slowest, "wall_incl")
    assert (durations["max"], durations["min"]) == (slowest[0]["wall_incl"], slowest[4]["wall_incl"])
    assert durations["median"] == pytest.approx(slowest[2]["wall_incl"], rel=0.01)
    for bar in (row for row in rows if row["section"] == "spread"):
        assert bar["timed_calls"] == sum(bar["from"] <= call["wall_incl"] < bar["to"] for call in slowest)
    assert one(table("function", "--function", "load", known()), section="callee")["function"] == "parse"


def test_source_paths_can_be_remapped():
    source = one(table("function", "--function", "work", known()), section="overview")["source"]
    prefix, _, rest = source.rpartition("/reports/")
    moved = table("function", "--function", "work", "--source-map", f"{prefix}=/elsewhere", known())
    assert one(moved, section="overview")["source"] == f"/elsewhere/reports/{rest}"


def test_a_graph_adds_up_to_the_totals():
    [program] = table("prof", "--level", "program", known())
    rows = table("graph", "--metric", "cpu,sleep,read_bytes", "--points", "50", known())
    interval = program["wall"] / 50
    assert list(rows[0]) == ["time", "cpu", "sleep", "read_bytes"] and len(rows) == 50
    assert rows[1]["time"] == pytest.approx(interval, abs=1)
    assert sum(row["cpu"] for row in rows) / 100 * interval == pytest.approx(program["cpu"], rel=0.001)
    assert sum(row["read_bytes"] for row in rows) * interval / 1e9 == pytest.approx(700, rel=0.001)
    assert max(row["sleep"] for row in rows) == pytest.approx(100, abs=1)


def test_a_plot_has_a_panel_for_each_metric():
    text = tha("graph", "--metric", "sleep,mutex_wait", "--thread", "2", known()).stdout
    assert re.match(r"sleep: mean [\d.]+%, peak (100|99)\.\d%\n +100% ┤.*█", text)
    assert text.endswith("mutex_wait: none\n")


def test_calls_and_waits_are_in_order_of_time():
    rows = table("calls", "--thread", "2", known())
    assert [row["function"] for row in rows] == ["sleepy"] + ["doze", "[sleep]"] * 5
    assert falling(rows[::-1], "start")
    assert (rows[-1]["waiter"], rows[-1]["depth"]) == ("doze", 3) and rows[-1]["wall_incl"] >= 300 * MS
    assert [row["cpu_incl"] for row in table("calls", "--function", "parse", known())] == [about(10)] * 3
    assert [row["object"] for row in table("calls", "--function", "load", known())] == [None] + ["/dev/zero"] * 7
    long = table("calls", "--min-time", "100ms", known())
    assert long == [row for row in table("calls", known()) if row["wall_incl"] >= 100 * MS]


ROUNDS = 20_000
MANY_CALLS = f"""
    #include <pthread.h>
    __attribute__((noinline)) void inner(void) {{ __asm__(""); }}
    __attribute__((noinline)) void outer(void) {{ inner(); inner(); }}
    void *work(void *unused) {{ for (int i = 0; i < {ROUNDS}; i++) outer(); return unused; }}
    int main(void) {{
        pthread_t threads[2];
        for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, work, 0);
        for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
    }}"""


def many_calls():
    return record(compile_source(MANY_CALLS), env={"THA_FOLD": 0}).trace


def test_many_calls_come_whole_and_in_order_in_each_format():
    trace = many_calls()
    chosen = ["--thread", "1,2", "--columns", "thread,start,function,wall_incl,depth", trace]
    rows = table("calls", *chosen)
    assert falling(rows[::-1], "start")
    for thread in "1", "2":
        calls = [(row["function"], row["depth"]) for row in rows if row["thread"] == thread]
        assert calls == [("work", 1)] + [("outer", 2), ("inner", 3), ("inner", 3)] * ROUNDS

    assert tha("calls", "--format", "csv", *chosen).stdout.splitlines()[1:] == [
        ",".join(map(str, row.values())) for row in rows
    ]
    blocks = [block.splitlines() for block in tha("calls", *chosen).stdout.split("\n\n")]
    assert all(len({len(line) for line in block}) == 1 for block in blocks)
    words = [line.split() for block in blocks for line in block[1:]]
    assert [(each[0], each[3]) for each in words] == [(row["thread"], row["function"]) for row in rows]


@pytest.mark.parametrize("key, reverse", [("wall_incl", True), ("cpu_incl:asc", False), ("function", False)])
def test_the_first_of_many_calls_are_those_of_a_full_sort(key, reverse):
    chosen = ["--columns", "start,thread,function,wall_incl,cpu_incl", many_calls()]
    ranked = sorted(table("calls", *chosen), key=lambda row: row[key.split(":")[0]], reverse=reverse)
    assert table("calls", "--sort", key, "--limit", "20", *chosen) == ranked[:20]


def test_a_full_disk_ends_a_long_table_with_one_line():
    refusal = tha("calls", "-o", "/dev/full", many_calls(), status=1).stderr
    assert refusal == "tha: cannot write /dev/full: No space left on device\n"


def test_template_arguments_are_folded_only_in_text():
    program = compile_source(
        """
        template <class T> struct Box { __attribute__((noinline)) T get(int) { return T(); } };
        int main() { return Box<int>().get(1); }""",
        name="box.cc",
    )
    trace = record(program).trace
    assert "Box<>::get\n" in tha("prof", trace).stdout
    assert "Box<int>::get\n" in tha("prof", "--templates", trace).stdout
    assert "Box<int>::get(int)\n" in tha("prof", "--signatures", trace).stdout
    assert one(table("prof", trace), function="Box<int>::get")["calls"] == 1


def test_long_names_are_offered_by_number():
    program = compile_source(
        """
        #include <map>
        #include <string>
        template <class T, int N> __attribute__((noinline)) void step() { if constexpr (N > 0) step<T, N - 1>(); }
        int main() { step<std::map<std::string, std::string>, 9>(); }""",
        name="steps.cc",
        flags=["-std=c++17"],
    )
    trace = record(program).trace
    refusal = tha("function", "--function", "step", trace, status=2).stderr
    numbers = re.findall(r"'(#\d+)' for step<", refusal)
    assert len(numbers) == 8 and len(refusal) < 1000
    assert one(table("function", "--function", numbers[0], trace), section="overview")["calls"] == 1


def test_estimates_are_marked_and_explained():
    program = compile_source("""
        #include <time.h>
        __attribute__((noinline)) void hot(void) { for (volatile int i = 0; i < 20; i++) continue; }
        int main(void) { while (clock() < CLOCKS_PER_SEC / 5) for (int i = 0; i < 100000; i++) hot(); }""")
    trace = record(program).trace
    text = tha("prof", trace).stdout
    assert re.search(r"~\d.* hot$", text, re.M) and "~ is an estimate" in text
    assert one(table("prof", trace), function="hot")["estimated"] == 1
    assert "~" not in tha("prof", "--function", "doze", known()).stdout


def examples(*pages):
    text = "".join((SOURCE / "man" / page).read_text() for page in pages)
    return re.findall(r"^    tha (.*)", text, re.MULTILINE)


@pytest.mark.parametrize("example", examples("tha.1.md", "tha-metrics.7.md"))
def test_the_manual_shows_commands_that_give_rows(example):
    assert tha(*shlex.split(example), known()).stdout.count("\n") > 2
