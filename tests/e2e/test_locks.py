"""tha locks, blame and path, against what the programs measure for themselves."""

from collections import Counter
from functools import cache

import pytest
from support import PROGRAMS, compile_program, one, record, table, tha


@cache
def scene(name, fold=1):
    return record(compile_program("blocking/waits.c"), name, env={"THA_FOLD": fold})


def spans(run, what):
    return [span for span in run.measured if span["what"] == what]


def length(span):
    return span["end"] - span["start"]


def measured_blame(run):
    """Each instant of each wait, shared equally by those who held the lock then; and the time that nobody did."""
    blame, unheld = Counter(), 0
    edges = sorted({span[edge] for span in run.measured for edge in ("start", "end")})
    for start, end in zip(edges, edges[1:]):
        holders = [hold for hold in spans(run, "hold") if hold["start"] <= start < hold["end"]]
        for wait in spans(run, "wait"):
            if wait["start"] <= start < wait["end"]:
                unheld += 0 if holders else end - start
                for hold in holders:
                    blame[wait["function"], hold["function"]] += (end - start) / len(holders)
    return blame, unheld


def sum_by(rows, key):
    sums = Counter()
    for row in rows:
        sums[row[key]] += row["wait"]
    return sums


def check_blame(run, lock):
    expected, unheld = measured_blame(run)
    found = {(row["waiter"], row["holder"]): row["wait"] for row in table("blame", run.trace, "--lock", lock)}
    assert len(expected) >= 2
    for pair in expected.keys() | found.keys():
        assert 0.95 * expected[pair] <= found.get(pair, 0) <= 1.05 * expected[pair] + unheld, pair


@pytest.mark.parametrize(("name", "lock"), [("queue", "lock"), ("readers", "rwlock")])
def test_every_holder_gets_its_part(name, lock):
    check_blame(scene(name), lock)


def test_a_trace_with_too_many_events_is_sampled():
    run = scene("deluge", fold=0)
    assert one(table("locks", run.trace), lock="barrier")["acquisitions"] == 2000000
    assert "~" in tha("locks", run.trace, "--lock", "barrier", "--columns", "p50_wait").stdout
    check_blame(run, "lock")


def test_lock_totals():
    run = scene("queue")
    row = one(table("locks", run.trace), lock="lock")
    waits = sorted(map(length, spans(run, "wait")))
    assert (row["kind"], row["acquisitions"], row["contended"]) == ("mutex", 4, 3)
    assert row["wait"] == pytest.approx(sum(waits), rel=0.03)
    assert row["max_wait"] == pytest.approx(waits[2], rel=0.03)
    assert row["p50_wait"] == pytest.approx(waits[1], rel=0.03)
    assert row["p99_wait"] == pytest.approx(waits[2], rel=0.03)
    assert row["hold"] == pytest.approx(sum(map(length, spans(run, "hold"))), rel=0.03)


def test_what_the_holder_ran():
    run = scene("queue")
    assert one(table("blame", run.trace), waiter="long_holder", holder="first_holder")["running"] == "compress"
    rows = table("blame", run.trace, "--by", "running")
    for span in spans(run, "run"):
        row = one(rows, waiter="long_holder", holder="first_holder", running=span["function"])
        assert row["wait"] == pytest.approx(length(span), rel=0.05)


def test_blame_by_thread():
    run = scene("readers")
    assert one(table("blame", run.trace), lock="rwlock", holder="quick_reader")["holder_thread"] == "1-5"
    rows = table("blame", run.trace, "--lock", "rwlock", "--by", "thread")
    pairs = sorted((row["waiter_thread"], row["holder_thread"]) for row in rows)
    assert pairs == [("waits", str(n)) for n in range(1, 7)]


def test_the_mutex_inside_a_condition_wait():
    run = scene("condition")
    (wait,), (signal,), (hold,) = spans(run, "wait"), spans(run, "signal"), spans(run, "hold")
    rows = table("blame", run.trace, "--lock", "changed")
    assert one(rows, holder="signaller")["wait"] == pytest.approx(signal["start"] - wait["start"], rel=0.05)
    retaking = one(rows, holder="condition")
    assert retaking["mutex"] == "lock"
    assert retaking["wait"] == pytest.approx(wait["end"] - signal["start"], rel=0.05)
    # The sleeper does not hold the mutex while it waits, and takes it once more to wake.
    mutex = one(table("locks", run.trace), lock="lock")
    assert mutex["acquisitions"] == 3
    assert mutex["hold"] == pytest.approx(length(hold), rel=0.05)


@pytest.mark.parametrize(
    ("kind", "holder"),
    [("semaphore", "poster"), ("join", "poster"), ("barrier", "latecomer"), ("condition", "[timeout]")],
)
def test_who_ended_the_wait(kind, holder):
    run = scene("wakers")
    (span,) = spans(run, kind)
    row = one(table("blame", run.trace), kind=kind, waiter="wakers", holder=holder)
    assert row["wait"] == pytest.approx(length(span), rel=0.05)


@pytest.mark.parametrize("options", [(), ("--from", "50ms", "--to", "150ms"), ("--thread", "2")], ids=" ".join)
@pytest.mark.parametrize("name", ["queue", "readers", "condition", "wakers", "flood"])
def test_blame_adds_up_to_the_locks(name, options):
    trace = scene(name).trace
    if "--from" in options and one(table("prof", "--level", "program", trace))["wall"] <= 50e6:
        options = ("--from", "1ms")
    blame = sum_by(table("blame", trace, *options), "lock")
    del blame["[join]"]
    assert blame == +sum_by(table("locks", trace, *options), "lock")


@pytest.mark.parametrize("budget", ["1M", "1G"])
def test_a_thinned_flood_adds_up(budget):
    trace = record(compile_program("blocking/waits.c"), "rally", env={"THA_MAX_SIZE": budget}).trace
    rows = table("blame", trace)
    for lock, waiter, holder in [("posted", "rally", "returner"), ("returned", "returner", "rally")]:
        totals = one(table("locks", trace), lock=lock)
        assert totals["acquisitions"] == 40000
        assert sum_by(rows, "lock")[lock] == totals["wait"]
        assert one(rows, lock=lock, waiter=waiter, holder=holder)["wait"] >= 0.9 * totals["wait"]


def test_a_flood_has_exact_counts_and_the_right_holder():
    trace = scene("flood").trace
    row = one(table("locks", trace), lock="lock")
    assert row["acquisitions"] == 3 * 2 * 20000
    assert row["wait"] == one(table("prof", "--level", "program", trace))["mutex_wait"]
    blame = sum_by(table("blame", trace, "--lock", "lock"), "holder")
    assert blame["heavy"] > blame["light"]


@pytest.mark.parametrize("fold", [0, 1])
def test_blame_in_a_flood_is_what_the_program_measures(fold):
    run = record(compile_program("blocking/flood.c"), env={"THA_FOLD": fold})
    blame = sum_by(table("blame", run.trace, "--lock", "lock"), "holder")
    for holder, time in run.measured.items():
        assert blame[holder] / blame.total() == pytest.approx(time / sum(run.measured.values()), abs=0.05), holder


@pytest.mark.parametrize("name", ["queue", "condition", "wakers", "flood", "rally"])
def test_time_on_the_path_is_part_of_the_wait(name):
    rows = table("locks", scene(name).trace)
    assert [row for row in rows if row["on_path"] > row["wait"]] == []


def test_a_flood_that_is_all_on_the_path_shows_so():
    # Two threads take turns. As batch jobs neither preempts the other, so each really waits for its turn.
    trace = record("chrt", "--batch", "0", compile_program("blocking/waits.c"), "rally").trace
    for row in table("locks", trace):
        assert row["on_path"] == pytest.approx(row["wait"], rel=0.1)


def test_only_a_wait_that_delays_the_end_is_on_the_path():
    run = scene("wakers")
    rows = table("locks", run.trace)
    (span,) = spans(run, "barrier")
    assert one(rows, lock="barrier")["on_path"] == pytest.approx(length(span), rel=0.05)
    # After the post, the waiter joins the poster, which an earlier post would not have ended sooner.
    assert one(rows, lock="posted")["on_path"] == 0


@pytest.mark.parametrize("fold", [0, 1])
def test_the_path_follows_the_hand_overs(fold):
    run = scene("relay", fold)
    rows = table("path", run.trace)
    threads = {"prepare": "waits", "stage_one": "2", "stage_two": "3", "stage_three": "4"}
    stages = spans(run, "path")
    # What lies between the stages is the time that a thread took to start or wake.
    between = stages[-1]["end"] - stages[0]["start"] - sum(map(length, stages))
    for span in stages:
        time = one(rows, function=span["function"], thread=threads[span["function"]])["time"]
        assert 0.95 * length(span) <= time <= 1.05 * length(span) + between
    assert "spinner" not in {row["function"] for row in rows}
    wall = one(table("prof", "--level", "thread", run.trace), thread="waits")["wall"]
    assert sum(row["time"] for row in rows) == pytest.approx(wall, rel=0.01)


@pytest.mark.parametrize("fold", [0, 1])
def test_a_path_through_a_thinned_flood_says_so(fold):
    budget = "1M" if fold else "1G"
    run = record(compile_program("blocking/waits.c"), "rally", env={"THA_FOLD": fold, "THA_MAX_SIZE": budget})
    assert ("flood of short waits" in tha("path", run.trace).stderr) == bool(fold)


def test_a_thread_that_is_told_to_stop_is_not_on_the_path():
    run = scene("farewell")
    rows = table("path", run.trace)
    assert one(rows, function="prepare")["time"] == pytest.approx(sum(map(length, spans(run, "path"))), rel=0.05)
    assert {row["thread"] for row in rows} == {"waits"}


def line_of(comment):
    lines = (PROGRAMS / "blocking/names.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line)


def test_locks_are_named_from_dwarf(toolchain):
    rows = table("locks", record(compile_program("blocking/names.c", toolchain)).trace)
    assert {row["lock"]: (row["kind"], row["acquisitions"], row["instances"]) for row in rows} == {
        "plain": ("mutex", 1000000, 1),
        "grid[1][2]": ("mutex", 2, 1),
        "table.shards[3].lock": ("mutex", 3, 1),
        ("main.local" if toolchain.compiler == "clang" else "local"): ("mutex", 4, 1),
        "table.resize": ("rwlock", 1, 1),
        "spin": ("spinlock", 1, 1),
        f"open_accounts (names.c:{line_of('account')})": ("mutex", 3000, 3000),
        f"open_ledger (names.c:{line_of('ledger')})": ("mutex", 7, 1),
    }


def test_locks_are_named_from_symbols():
    rows = table("locks", record(compile_program("blocking/names.c", opt="-O0", flags=["-g0"])).trace)
    names = {row["acquisitions"]: row["lock"] for row in rows}
    assert (names[1000000], names[2], names[3]) == ("plain", f"grid+{5 * 40}", f"table+{8 + 3 * 64 + 24}")
    assert names[3000].startswith("open_accounts+0x")


def test_wrappers_are_skipped(cxx_toolchain):
    trace = record(compile_program("blocking/guards.cc", cxx_toolchain, flags=["-std=c++17"])).trace
    row = one(table("blame", trace), lock="bank::vault.doors[1]")
    assert (row["waiter"], row["holder"], row["running"]) == ("bank::withdraw", "bank::audit", "bank::count_gold")
    assert one(table("locks", trace), function="bank::open_box")["lock"].startswith("bank::open_box")


@pytest.mark.parametrize("command", ["locks", "blame"])
def test_an_unknown_lock_names_the_choices(command):
    result = tha(command, "--lock", "nothing", scene("condition").trace, status=2)
    assert result.stderr.count("\n") == 1
    assert "'nothing'" in result.stderr and "changed" in result.stderr
