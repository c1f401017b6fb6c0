"""Counts are exact, and times are what the program measures for itself."""

import re

import pytest
from support import one, record, run, table
from support.profiles import MS, assert_adds_up, assert_expected_waits, calls, functions, paths, threads, whole
from support.runtime import build, in_namespaces, json_lines, quiet

FORTIFIED = ["-D_FORTIFY_SOURCE=2"]
LARGE_FILES = ["-D_FILE_OFFSET_BITS=64"]


@pytest.mark.parametrize("fold", [1, 0])
def test_calls_and_parents_are_exact(toolchain, fold):
    trace = quiet(build("counts.c", toolchain), env={"THA_FOLD": fold}).trace
    assert calls(trace) == {
        "main": 1, "worker": 2, "outlined": 300_007, "leaf": 900_021, "fibonacci": 21_891, "is_even": 501, "is_odd": 500,
    }  # fmt: skip
    for thread, count in (1, 300_000), (2, 7):
        assert paths(trace, "--thread", thread) == {
            "worker": 1, "worker;leaf": count, "worker;outlined": count, "worker;outlined;leaf": 2 * count,
        }  # fmt: skip
    assert_adds_up(trace)


@pytest.mark.parametrize("flags", [[], FORTIFIED, FORTIFIED + LARGE_FILES], ids=["plain", "fortified", "64-bit"])
def test_operations_and_bytes_are_exact(toolchain, flags):
    profile = functions(quiet(build("transfers.c", toolchain, *flags)).trace)
    expected = {
        "use_file": [5, 130, 5, 150],
        "use_socket": [4, 93, 4, 93],
        "use_eventfd": [1, 8, 1, 8],
        "fail": [1, 0, 1, 0],
        "flood": [0, 0, 200_000, 600_000],
    }
    keys = "read_ops_incl", "read_bytes_incl", "write_ops_incl", "write_bytes_incl"
    assert {name: [profile[name][key] for key in keys] for name in expected} == expected
    assert profile["use_sendfile"]["write_bytes"] == 100


def test_every_wait_has_its_metric(toolchain):
    assert_expected_waits(quiet(build("waits.c", toolchain)), at_least=36)


def test_waits_of_the_cxx_library():
    assert_expected_waits(quiet(build("waits.cc", "g++", "-std=c++20", opt="-O0")), at_least=6)


def test_waits_of_glib():
    flags = run("pkg-config", "--cflags", "--libs", "glib-2.0").stdout.split()
    assert_expected_waits(quiet(build("glib-waits.c", "gcc", *flags)), at_least=2)


def test_waits_of_openmp(toolchain):
    recording = quiet(build("openmp.c", toolchain, "-fopenmp"), env={"OMP_WAIT_POLICY": "passive"})
    assert_expected_waits(recording, at_least=7)
    assert calls(recording.trace)["step"] == 1102
    mutexes = [row for row in table("locks", recording.trace) if row["kind"] == "mutex" and row["contended"]]
    assert sorted((row["acquisitions"], row["contended"]) for row in mutexes) == [(2, 1), (2, 1), (2, 1), (4, 1)]


def test_thousands_of_short_waits():
    recording = quiet(build("short-waits.c"))
    rows, measured = table("prof", recording.trace), json_lines(recording)
    metrics = {"pass_turn": "sem_wait", "pass_byte": "read_wait", "meet": "barrier_wait", "doze": "sleep"}
    assert len(measured) == 8
    for own in measured:
        assert one(rows, thread=own["thread"], function=own["function"])[metrics[own["function"]]] > 0
    for thread in 1, 2:
        cpu, off = (sum(own[key] for own in measured if own["thread"] == thread) for key in ("cpu", "off"))
        total = one(threads(recording.trace), thread=thread)
        repeat = one(rows, thread=thread, function="repeat")
        assert total["cpu"] == pytest.approx(cpu, rel=0.03)
        assert repeat["wall_incl"] - repeat["cpu_incl"] == pytest.approx(off, rel=0.03)


def test_times_hold_with_more_threads_than_cores():
    recording = quiet(build("crowd.c"))
    rows, totals = table("prof", recording.trace), threads(recording.trace)
    measured = json_lines(recording)
    assert len(measured) == 6
    for own in measured:
        for name in "light", "heavy":
            assert one(rows, thread=own["thread"], function=name)["cpu"] == pytest.approx(own[name], rel=0.03)
        assert one(totals, thread=own["thread"])["cpu"] == pytest.approx(own["cpu"], rel=0.03)
        assert one(rows, thread=own["thread"], function="worker")["other_wait_incl"] == pytest.approx(own["off"], rel=0.03)
    assert_adds_up(recording.trace)


@pytest.mark.parametrize("metric", ["cpu", "sleep"])
@pytest.mark.parametrize(("slow", "innocent"), [("callee", "caller"), ("caller", "callee")])
def test_a_rare_delay_is_charged_where_it_happened(slow, innocent, metric):
    trace = quiet(build("rare-delay.c"), slow, metric).trace
    profile = functions(trace)
    assert profile["callee"]["calls"] == 1_000_000
    assert profile[slow][metric] >= 291 * MS
    assert profile[innocent][metric] < 60 * MS
    listed = [row for row in table("calls", trace, "--min-time", "280ms") if row["function"] == "callee"]
    assert bool(listed) == (slow == "callee")


def test_the_hooks_time_is_told_from_the_programs():
    recording = quiet(build("hot-mixture.c"))
    cpu = {name: row["cpu"] for name, row in functions(recording.trace).items()}
    measured = {own["function"]: own["value"] for own in json_lines(recording)}
    # These are estimates, from about a thousand ticks.
    assert cpu["seldom_slow"] == pytest.approx(measured["seldom_slow"], rel=0.25)
    assert cpu["little"] == pytest.approx(measured["little"], rel=0.25)
    assert cpu["nothing"] < cpu["[tracer]"] / 2
    assert_adds_up(recording.trace)


def strace_totals(program):
    """{(file, "read" or "write"): [operations, bytes]} for the *.data files."""
    log = record("strace", "-y", "-s0", "-e", "trace=read,write,writev", program).stderr
    totals = {}
    for direction, name, size in re.findall(r"^(read|write)v?\(\d+<.*/(\w+\.data)>.* = (\d+)$", log, re.MULTILINE):
        total = totals.setdefault((name, direction), [0, 0])
        total[0] += 1
        total[1] += int(size)
    return totals


@pytest.mark.parametrize(("source", "files"), [("stdio.c", 5), ("iostream.cc", 3)])
def test_buffered_io_is_what_strace_sees(source, files):
    expected = strace_totals(build(source, instrument=False, link=False))
    trace = quiet(build(source)).trace
    rows = {row["file"].rpartition("/")[2]: row for row in table("io", trace)}
    assert len(expected) == files
    assert {(name, way): [rows[name][f"{way}_ops"], rows[name][f"{way}_bytes"]] for name, way in expected} == expected
    assert whole(trace)["io_bytes"] == sum(size for _, size in expected.values())


def without_steady_counter():
    """A command prefix under which the kernel seems to trust no cycle counter."""
    script = 'mount --bind /dev/null /sys/devices/system/clocksource/clocksource0/available_clocksource && exec "$0"'
    return [*in_namespaces("--mount"), "sh", "-c", script]


@pytest.mark.parametrize("prefix", [list, without_steady_counter], ids=["cycles", "kernel clock"])
def test_time_never_runs_backwards_between_cores(prefix):
    recording = quiet(*prefix(), build("wanderer.c"), env={"THA_FOLD": 0})
    moves = [row for row in table("calls", recording.trace) if row["function"] == "move_to"]
    assert len(moves) == 200
    for move, following in zip(moves, moves[1:]):
        assert move["start"] < move["start"] + move["wall_incl"] <= following["start"]
    assert functions(recording.trace)["wander"]["wall_incl"] == pytest.approx(recording.measured, rel=0.03)
