"""Calls that never return, or that interrupt others: jumps, exceptions, thread ends, fibers and signals."""

import pytest
from support import one, table
from support.profiles import MS, assert_adds_up, calls, functions, paths
from support.runtime import build, quiet


@pytest.mark.parametrize("flags", [[], ["-D_FORTIFY_SOURCE=2"]], ids=["plain", "fortified"])
def test_longjmp(toolchain, flags):
    trace = quiet(build("jumps.c", toolchain, *flags)).trace
    tree = paths(trace)
    assert calls(trace) == {"main": 1, "a": 101_000, "b": 101_000, "c": 100_000, "d": 1000, "setter": 7000}
    assert [tree[path] for path in ("main;a;b", "main;c", "main;d")] == [100_000, 100_000, 1000]
    assert_adds_up(trace)


@pytest.mark.parametrize("way", ["setcontext", "builtin", "fault", "vfork"])
@pytest.mark.parametrize("opt", ["-O0", "-O2"])
def test_other_ways_to_leave_frames(way, opt):
    tree = paths(quiet(build("odd-exits.c", opt=opt), way).trace)
    assert tree["main;afterwards"] == 100
    assert tree.keys() <= {"main", "main;afterwards", "main;outer", "main;outer;inner"}


def test_exceptions(cxx_toolchain):
    trace = quiet(build("exceptions.cc", cxx_toolchain)).trace
    once_a_round = """
        catcher;guarded  catcher;guarded;middle  catcher;guarded;middle;thrower  catcher;guarded;Guard::~Guard
        catcher;rethrower  catcher;rethrower;middle  catcher;rethrower;middle;thrower  catcher;rethrower;recover
        middle  middle;thrower  recover  inlined_thrower  after  past_a_bystander
    """
    expected = {"main": 1, "main;catcher": 2000, "main;catcher;recover": 2000, "main;loop_past_a_bystander": 1}
    for catcher in "past_a_bystander", "loop_past_a_bystander":
        expected |= {f"main;{catcher};bystander{tail}": 1000 for tail in ("", ";middle", ";middle;thrower")}
    assert paths(trace) == expected | {f"main;{path}": 1000 for path in once_a_round.split()}
    assert_adds_up(trace)


@pytest.mark.parametrize("flags", [[], ["-fexceptions"]], ids=["plain", "unwinding"])
def test_threads_that_exit_or_are_cancelled(toolchain, flags):
    recording = quiet(build("thread-ends.c", toolchain, *flags))
    assert recording.stdout == "survived\n"
    waits = {"in_condition": "cond_wait", "in_read": "read_wait", "in_semaphore": "sem_wait"}
    expected = {"main": 1, "main;cancel": 3, "exiter": 1, "exiter;outer": 1, "exiter;outer;inner": 1}
    expected |= {"survivor": 1, "survivor;late_work": 1000}
    # clang sometimes inlines, and so instruments, the helper in <pthread.h> that calls a handler.
    tree = {path.replace(";__pthread_cleanup_routine", ""): count for path, count in paths(recording.trace).items()}
    assert tree == expected | {name + tail: 1 for name in waits for tail in ("", ";clean_up")}
    profile = functions(recording.trace)
    for name, metric in waits.items():
        assert profile[name][metric] > 100 * MS
    assert one(table("locks", recording.trace), lock="other")["acquisitions"] == 3
    assert_adds_up(recording.trace)


def test_fibers(toolchain):
    trace = quiet(build("fibers.c", toolchain)).trace
    steps = 3 * 19_999
    assert calls(trace) == {
        "main": 1, "schedule": 2, "between": 60_000, "fiber_main": 3, "step": steps, "yield": steps, "leaf": 2 * steps,
    }  # fmt: skip
    parents = {tuple(path.split(";")[-2:]) for path in paths(trace) if path.endswith(("leaf", "between", "step"))}
    assert parents == {("step", "leaf"), ("schedule", "between"), ("fiber_main", "step")}
    assert len(paths(trace)) < 20
    assert_adds_up(trace)


@pytest.mark.parametrize("fold", [1, 0])
@pytest.mark.parametrize("mode", ["plain", "altstack", "jump"])
def test_signal_handlers(toolchain, mode, fold):
    recording = quiet(build("signals.c", toolchain), mode, env={"THA_FOLD": fold})
    handled, steps = recording.measured["handled"], recording.measured["steps"]
    profile, tree = functions(recording.trace), paths(recording.trace)
    assert profile["handler"]["calls"] == profile["in_handler"]["calls"] == profile["in_handler"]["write_ops"] == handled
    # A jump can leave a call that has been entered and has not yet counted itself.
    assert steps <= profile["step"]["calls"] <= steps + (handled if mode == "jump" else 0)
    assert tree["main;hot_loop;step"] == profile["step"]["calls"]
    assert tree["main;afterwards"] == 1
    assert_adds_up(recording.trace)


def test_the_runtime_takes_and_sends_no_signal():
    recording = quiet(build("signals.c"), "sigwait")
    assert calls(recording.trace)["step"] == recording.measured["steps"]


@pytest.mark.parametrize("fold", [1, 0])
def test_errno_is_left_alone(toolchain, fold):
    assert calls(quiet(build("errno.c", toolchain), env={"THA_FOLD": fold}).trace)["set_errno"] == 600_000


def test_locks_return_what_they_do_untraced():
    plain = quiet(build("lock-semantics.c", instrument=False, link=False))
    assert quiet(build("lock-semantics.c")).stdout == plain.stdout
    assert "shared->count = 200000" in plain.stdout


def test_locks_that_the_only_thread_took_hold_against_a_second():
    rows = table("locks", quiet(build("lone-locker.c")).trace)
    assert {row["lock"]: (row["acquisitions"], row["contended"]) for row in rows} == {
        "plain": (200_001, 1),
        "recursive": (400_002, 0),
        "semaphore": (200_001, 0),
    }


def test_calls_before_and_after_main(cxx_toolchain):
    library = build("early-library.c", "gcc", "-shared", "-fPIC", link=False, output="libearly.so")
    recording = quiet(build("before-and-after.cc", cxx_toolchain, library))
    tree = paths(recording.trace)
    assert recording.stdout == "flushed last"
    for path in "library_start;library_work", "main;library_work", "library_end;library_work", "at_exit":
        assert tree[path] == 1
    for caller in "Static::Static", "Static::~Static", "PerThread::~PerThread":
        assert [count for path, count in tree.items() if path.endswith(f"{caller};work")] == [1]
    assert tree["key_destructor;work"] == 4
    assert tree["detached;during_exit"] == 1000
    assert one(table("locks", recording.trace), lock="library_mutex")["acquisitions"] == 3
    assert sum(row["write_bytes"] for row in functions(recording.trace).values()) == len("flushed last")
