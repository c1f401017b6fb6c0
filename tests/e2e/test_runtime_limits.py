"""Too many threads, calls and contexts, and too little room."""

import resource
import shlex

import pytest
from support import record, table
from support.profiles import assert_adds_up, calls, functions, notes, paths, threads, whole
from support.runtime import build, in_namespaces, quiet

MB = 1 << 20


def size_of(trace):
    """A hard link to a module takes no room."""
    return sum(path.stat().st_size for path in trace.rglob("*") if path.stat().st_nlink == 1)


def limited(which, value):
    return {"preexec_fn": lambda: resource.setrlimit(which, (value, value))}


@pytest.mark.parametrize(("count", "at_once"), [(10_000, 20), (2000, 2000)])
def test_many_threads_stay_apart_and_in_order(count, at_once):
    trace = quiet(build("many-threads.c"), count, at_once, **limited(resource.RLIMIT_NOFILE, 1024)).trace
    steps = {int(row["thread"]): row["calls"] for row in table("prof", trace, "--function", "step")}
    assert steps == {number: number % 7 + 1 for number in range(1, count + 1)}


def test_threads_with_a_reused_id_stay_apart():
    trace = quiet(*in_namespaces("--pid", "--fork", "--mount-proc"), build("reused-ids.c")).trace
    assert {str(row["thread"]): row["calls"] for row in threads(trace) if row["tid"] == 100} == dict.fromkeys("12345", 1)


def test_threads_that_libc_makes():
    assert paths(quiet(build("timer-thread.c", "gcc", "-lrt")).trace) == {"main": 1, "on_timer": 3}


def test_a_million_frames(toolchain):
    trace = quiet(build("extremes.c", toolchain), "deep").trace
    assert calls(trace)["descend"] == 1_000_000
    assert paths(trace)["deep;afterwards"] == 1
    assert size_of(trace) < 128 * MB
    assert_adds_up(trace)


def test_recursion_is_counted_once():
    recording = quiet(build("extremes.c"), "slow")
    descend = functions(recording.trace)["descend"]
    assert descend["calls"] == 11
    assert descend["cpu_incl"] == pytest.approx(recording.measured["spent"], rel=0.03)


def test_millions_of_contexts():
    recording = quiet(build("extremes.c"), "wide")
    each = sum(16**depth for depth in range(6))
    assert calls(recording.trace) == {"main": 1} | {f"{letter}{digit}": each for letter in "bc" for digit in range(8)}
    assert recording.measured["memory"] < 512 * MB
    assert size_of(recording.trace) < 512 * MB
    assert "context" in notes(recording.trace)


def test_a_billion_calls():
    recording = quiet(build("extremes.c"), "long")
    assert calls(recording.trace) == {"main": 1, "step": 1_000_000_000}
    assert size_of(recording.trace) < 8 * MB


@pytest.mark.parametrize("fold", [1, 0])
def test_the_size_budget_coarsens_and_keeps_the_totals(fold):
    recording = quiet(build("growing.c"), 2000, env={"THA_MAX_SIZE": "2M", "THA_FOLD": fold})
    assert size_of(recording.trace) <= 2 * MB
    assert calls(recording.trace) == {"main": 1, "worker": 2000, "step": 20_000_000}
    totals = whole(recording.trace)
    assert totals["write_bytes"] == 80_000 + len(recording.stdout)
    assert totals["cpu"] == pytest.approx(recording.measured["cpu"], rel=0.05)
    assert "THA_MAX_SIZE" in notes(recording.trace)


def assert_ran_on(recording, reason):
    assert recording.measured["cpu"] > 0
    [line] = recording.stderr.splitlines()
    assert line.startswith("tha: ")
    assert reason in line


def on_small_disk(options):
    """Records onto a file system of its own, and copies out what was written."""
    script = f"""
        mkdir disk && mount -t tmpfs -o {options} none disk &&
        THA_DIR=disk THA_FOLD=0 {shlex.quote(str(build("growing.c")))} 500 && cp -r disk/. .
    """
    return record(*in_namespaces("--mount"), "sh", "-c", script)


def test_a_full_disk():
    recording = on_small_disk("size=4m")
    assert_ran_on(recording, "no space left")
    assert calls(recording.trace)["step"] > 10_000
    assert notes(recording.trace)


@pytest.mark.parametrize(("options", "reason"), [("ro", "read-only"), ("size=4k", "no space left")])
def test_no_room_from_the_start(options, reason):
    assert_ran_on(on_small_disk(options), reason)


def test_a_limit_on_file_size():
    recording = record(build("growing.c"), 500, env={"THA_FOLD": 0}, **limited(resource.RLIMIT_FSIZE, 4 * MB))
    assert_ran_on(recording, "ulimit -f")
    assert calls(recording.trace)["step"] > 10_000


@pytest.mark.parametrize("megabytes", [24, 64, 256])
def test_a_limit_on_address_space(megabytes):
    recording = record(build("growing.c"), 1500, env={"THA_FOLD": 0}, **limited(resource.RLIMIT_AS, megabytes * MB))
    steps = calls(recording.trace)["step"]
    assert steps > 0
    if steps != 15_000_000:
        assert_ran_on(recording, "memory")
