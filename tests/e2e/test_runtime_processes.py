"""fork, exec, daemons and every kind of death."""

import random
import signal
import struct
import time

import pytest
from support import compile_source, one, record, run, started, table, tha, traces_in, wait_until
from support.profiles import MS, assert_adds_up, calls, functions, paths
from support.runtime import build, quiet


def calls_by_process(trace, function):
    return {int(row["process"]): row["calls"] for row in table("prof", trace) if row["function"] == function}


@pytest.mark.parametrize("way", ["fork", "_Fork", "vfork", "posix_spawn", "system"])
def test_children_have_their_own_traces(toolchain, way):
    recording = quiet(build("forks.c", toolchain), way)
    parent = recording.measured["pid"]
    children = calls_by_process(recording.directory, "in_child")
    assert list(children.values()) == [5000] * 5
    assert parent not in children
    assert calls(recording.directory)["in_parent"] == recording.measured["in_parent"]
    if way in ("fork", "_Fork"):
        assert {path.name for path in traces_in(recording.trace)} == {f"tha.{child}" for child in children}


def test_a_child_returns_through_inherited_frames(toolchain):
    recording = quiet(build("fork-returns.c", toolchain))
    pids = recording.measured
    assert calls_by_process(recording.trace, "step") == {pids["parent"]: 100_001, pids["child"]: 50_000}
    assert paths(recording.trace) == {"main": 1, "main;split": 1, "main;step": 150_001}
    assert_adds_up(recording.trace)


def test_exec_leaves_two_whole_traces(toolchain):
    first, second = (build("exec.c", toolchain, f"-DWORK={name}") for name in ("before", "after"))
    older, newer = quiet(first, second, status=7).traces
    assert newer.name == older.name + ".2"
    assert paths(older) == {"main": 1, "main;before": 2000}
    assert paths(newer) == {"main": 1, "main;after": 2000}


@pytest.mark.parametrize("mode", ["stay", "detach"])
def test_daemon(mode):
    recording = quiet(build("daemon.c"), mode, env={"THA_FOLD": 0})
    assert recording.stdout == "ready\n"
    assert (recording.directory / "own-file").read_text() == "own bytes"
    assert calls(recording.trace) == {"main": 1, "serve": 20, "step": 2_000_002}


DEATHS = {
    "SIGINT": (signal.SIGINT.value, -signal.SIGINT),
    "SIGTERM": (signal.SIGTERM.value, -signal.SIGTERM),
    "SIGKILL": (signal.SIGKILL.value, -signal.SIGKILL),
    "abort": ("abort", -signal.SIGABRT),
    "overflow": ("overflow", -signal.SIGSEGV),
    "_exit": ("_exit", 3),
    "exit": ("exit", 4),
}


@pytest.mark.parametrize("death", DEATHS)
def test_death_loses_nothing(toolchain, death):
    argument, status = DEATHS[death]
    trace = quiet(build("deaths.c", toolchain), argument, status=status).trace
    tree = paths(trace)
    assert [tree[path] for path in ("main", "main;step", "main;die", "blocked")] == [1, 123_456, 1, 1]
    assert functions(trace)["blocked"]["mutex_wait"] > 100 * MS
    stacks = tha("stacks", trace).stdout
    assert all(word in stacks for word in ("die", "blocked", "first"))
    assert_adds_up(trace)


def test_a_deadlock_reads_while_it_hangs_and_after_a_kill(tmp_path):
    with started(build("deaths.c"), "deadlock") as process:
        assert process.stdout.readline() == "ready\n"
        [trace] = traces_in(tmp_path)
        wait_until(lambda: functions(trace)["die"]["mutex_wait"] > 300 * MS)
        assert "deadlock" in tha("stacks", trace).stdout.lower()
    assert "deadlock" in tha("stacks", trace).stdout.lower()
    assert calls(trace)["step"] == 123_456
    assert_adds_up(trace)


@pytest.mark.parametrize("fold", [1, 0])
@pytest.mark.parametrize("seed", range(3))
def test_counts_are_exact_at_a_sigkill(toolchain, seed, fold, tmp_path):
    with started(build("until-killed.c", toolchain), env={"THA_FOLD": fold}) as process:
        assert process.stdout.readline() == "ready\n"
        time.sleep(random.Random(seed).uniform(0, 0.05))
    rows = table("prof", *traces_in(tmp_path))
    for thread, counted in enumerate(struct.unpack_from("q120xq", (tmp_path / "counts").read_bytes()), 1):
        # The last call may have been entered and not yet have counted itself.
        assert one(rows, thread=thread, function="step")["calls"] - counted in (0, 1)


NAMESPACES = """
    #define _GNU_SOURCE
    #include <sched.h>
    #include <stdio.h>
    static void afterwards(void) {}
    int main(int argc, char **argv)
    {
        printf("%d\\n", unshare(argc > 1 ? CLONE_NEWUSER | CLONE_NEWPID : CLONE_NEWUSER));
        afterwards();
    }
"""


@pytest.mark.parametrize("arguments", [[], ["and-pid"]])
def test_a_new_namespace_needs_a_single_thread_and_gets_one(arguments):
    plain = run(compile_source(NAMESPACES, instrument=False, link=False), *arguments)
    traced = record(compile_source(NAMESPACES), *arguments)
    assert (traced.stdout, traced.stderr) == (plain.stdout, "")
    assert one(table("prof", traced.trace), function="afterwards")["calls"] == 1
