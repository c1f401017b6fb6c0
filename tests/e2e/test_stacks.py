"""tha stacks on programs that hang, while they do and after they are killed."""

from contextlib import contextmanager

import pytest
from support import compile_program, one, record, report, scratch_dir, started, table, tha, traces_in, wait_until


def states(trace):
    result = tha("stacks", trace, "--columns", "state,waited", "--format", "csv", status=None)
    rows = [line.split(",") for line in result.stdout.splitlines()[1:]]
    return [state for state, waited in rows if waited and int(waited) > 200e6]


@contextmanager
def hanging(scene, waits, killed):
    """Gives the trace once the threads have settled in those waits."""
    directory = scratch_dir()
    with started(compile_program("blocking/hangs.c"), scene, cwd=directory) as process:
        (trace,) = wait_until(lambda: traces_in(directory))
        wait_until(lambda: states(trace) == waits)
        if killed:
            process.kill()
            process.wait()
        yield trace


def findings(trace):
    return [row["kind"] for row in table("summary", trace) if row["section"] == "finding"]


@pytest.mark.parametrize("killed", [False, True], ids=["running", "killed"])
def test_a_ring_is_a_deadlock(killed):
    with hanging("ring", ["join_wait"] + 3 * ["mutex_wait"], killed) as trace:
        rows = table("stacks", trace)
        text = " ".join(tha("stacks", trace).stdout.split())
        assert findings(trace) == ["deadlock"]
    assert text.startswith("Deadlock")
    for seat in range(3):
        thread, neighbour = seat + 1, (seat + 1) % 3
        assert [row["function"] for row in rows if row["thread"] == str(thread)] == ["take_second", "diner"]
        top = one(rows, thread=thread, frame=0)
        assert (top["waits_for"], top["cycle"]) == (f"locks[{neighbour}]", 1)
        assert top["holds"] == f"locks[{seat}] from take_first"
        assert (
            f"thread {thread} (diner) waits in take_second for locks[{neighbour}], "
            f"which thread {neighbour + 1} (diner) took in take_first"
        ) in text
    main = one(rows, thread="hangs", frame=0)
    assert (main["cycle"], main["deadlock"]) == (None, "stuck behind a deadlock")


@pytest.mark.parametrize(
    ("scene", "waits", "words"),
    [
        ("relock", ["mutex_wait"], "for locks[1], which it itself took in take_first"),
        ("join_sleeper", ["join_wait", "cond_wait"], "waits in join_sleeper to join thread 1 (sleeper)"),
        ("join_writer", ["join_wait", "wrlock_wait"], "waits in join_writer to join thread 1 (writer)"),
    ],
)
def test_other_cycles(scene, waits, words):
    with hanging(scene, waits, killed=True) as trace:
        rows = [row for row in table("stacks", trace) if row["state"]]
    assert [row["cycle"] for row in rows] == [1] * len(waits)
    assert words in rows[0]["deadlock"]


def test_a_slow_holder_is_no_deadlock():
    with hanging("slow_holder", ["sleep", "mutex_wait"], killed=False) as trace:
        result = tha("stacks", trace)
        assert "deadlock" not in findings(trace)
        assert one(table("blame", trace), lock="locks[1]", waiter="take_second")["holder"] == "take_first"
    assert "deadlock" not in (result.stdout + result.stderr).lower()
    assert "held by thread hangs in take_first" in result.stdout


def test_a_wait_that_nobody_can_end_is_noted():
    with hanging("never_posted", ["sem_wait"], killed=True) as trace:
        stacks = report("stacks", trace)
        assert findings(trace) == ["deadlock"]
    assert one(stacks["rows"], frame=0)["waits_for"] == "never"
    assert any("deadlock" in note for note in stacks["notes"])


@pytest.mark.parametrize(("killed", "state"), [(False, "running"), (True, "killed")])
def test_a_thread_runs_only_while_its_process_does(killed, state):
    with hanging("busy", ["sleep"], killed) as trace:
        assert one(table("stacks", trace), function="spinner")["state"] == state


def test_a_thread_ends_with_its_process():
    trace = record(compile_program("blocking/hangs.c"), "leave_busy").trace
    assert [row["state"] for row in table("stacks", trace) if row["state"]] == ["ended", "ended"]
    assert "running" not in tha("stacks", trace).stdout
