"""Where traces go, who may read them, pausing, and counting allocations."""

import os
import shutil
import stat
from pathlib import Path

import pytest
from support import one, record, table, tha, traces_in
from support.profiles import MS, assert_adds_up, calls, functions, notes, paths, whole
from support.runtime import build, quiet

NOBODY = 65534
needs_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")


def test_tha_dir(tmp_path):
    recording = quiet(build("simple.c"), env={"THA_DIR": tmp_path})
    assert recording.traces == []
    assert calls(*traces_in(tmp_path))["step"] == 1000


def test_tha_disable():
    recording = quiet(build("waits.c"), env={"THA_DISABLE": 1, "THA_ALLOC": 1})
    assert list(recording.directory.iterdir()) == []


def test_a_bad_setting_gets_one_line():
    recording = record(build("simple.c"), env={"THA_MAX_SIZE": "plenty"})
    [line] = recording.stderr.splitlines()
    assert "THA_MAX_SIZE" in line
    assert recording.stdout == "done\n"


def test_a_trace_is_private_and_holds_no_data():
    options = {"env": {"TOKEN": "hush-environment"}, "input": "hush-input\n", "umask": 0}
    trace = quiet(build("secrets.c"), "hush-argument", **options).trace
    assert stat.S_IMODE(trace.stat().st_mode) == 0o700
    assert whole(trace)["read_bytes"] == len("hush-input\n")
    assert not any(b"hush-" in path.read_bytes() for path in trace.iterdir())


def test_a_link_in_place_of_the_trace_is_not_followed(tmp_path):
    recording = quiet("sh", "-c", 'ln -s "$1" tha.$$ && exec "$0"', build("simple.c"), tmp_path)
    [trace] = [path for path in recording.traces if not path.is_symlink()]
    assert list(tmp_path.iterdir()) == []
    assert calls(trace)["step"] == 1000


@needs_root
def test_someone_elses_link_in_tha_dir_is_not_followed(tmp_path):
    Path("target").mkdir()
    Path("link").symlink_to("target")
    os.lchown("link", NOBODY, NOBODY)
    recording = record(build("simple.c"), env={"THA_DIR": tmp_path / "link"})
    assert list(Path("target").iterdir()) == []
    assert recording.stdout == "done\n"
    assert len(recording.stderr.splitlines()) == 1


@needs_root
def test_a_privileged_program_records_nothing(tmp_path):
    program = shutil.copy(build("secrets.c"), tmp_path)
    os.chown(program, 0, NOBODY)
    os.chmod(program, stat.S_ISGID | 0o755)
    recording = record(program, "text", input="line\n")
    if recording.stdout == "0\n":
        pytest.skip("set-id bits have no effect here")
    assert recording.traces == []


def test_stacks_stay_right_across_a_pause(toolchain):
    trace = quiet(build("pauses.c", toolchain)).trace
    tree = paths(trace)
    assert "unseen" not in calls(trace)
    assert tree["main;pause_here;seen"] == tree["main;seen"] == 1
    assert tree["main;entered_while_paused;resume_here;seen"] == 100_000
    assert [count for path, count in tree.items() if path.endswith("follower;seen")] == [1000]
    assert whole(trace)["cpu"] < 150 * MS
    assert "second half" in tha("export", "--format", "chrome", trace).stdout
    assert_adds_up(trace)


def test_waits_and_holds_leave_out_pauses():
    trace = quiet(build("paused-waits.c")).trace
    profile, gate = functions(trace), one(table("locks", trace), lock="gate")
    # A busy machine lengthens the naps, but not by a pause's 600 ms.
    for time in profile["waiter"]["mutex_wait"], gate["max_wait"], gate["hold"]:
        assert 195 * MS < time < 600 * MS
    assert 95 * MS < profile["idler"]["sem_wait"] < 500 * MS
    listed = [row for row in table("calls", trace, "--min-time", "50ms") if row["function"] in ("[mutex]", "[semaphore]")]
    assert len(listed) == 2
    for wait in listed:
        assert 95 * MS < wait["wall_incl"] < 500 * MS
        assert wait["cpu_incl"] < 10 * MS
    assert_adds_up(trace)


def test_starting_paused():
    assert calls(quiet(build("pauses.c"), env={"THA_PAUSED": 1}).trace) == {"seen": 101_001}


ALLOCATIONS = {
    "plain": (100_000, 2_400_000),
    "zeroed": (1, 300),
    "resized": (3, 100_300),
    "aligned": (4, 6228),
    "inside_libc": (1, 8),
    "with_new": (4, 240),
    "refused": (0, 0),
    "on_thread": (10, 70),
}
JEMALLOC = "-Wl,--no-as-needed", "-ljemalloc"


def assert_allocations(trace):
    profile = functions(trace)
    assert {name: (profile[name]["allocs"], profile[name]["alloc_bytes"]) for name in ALLOCATIONS} == ALLOCATIONS


def test_allocations_are_exact(cxx_toolchain):
    assert_allocations(quiet(build("allocations.cc", cxx_toolchain, "-std=c++17"), env={"THA_ALLOC": 1}).trace)


@pytest.mark.parametrize(
    "flags",
    [JEMALLOC, ("-ltha", *JEMALLOC), ("-fno-plt", "-Wl,-z,now"), ("-fno-pic", "-no-pie")],
    ids=["jemalloc first", "jemalloc last", "bound at load", "not position-independent"],
)
def test_allocations_however_the_allocator_is_linked(flags):
    assert_allocations(quiet(build("allocations.cc", "g++", *flags), env={"THA_ALLOC": 1}).trace)


def test_allocations_are_not_counted_unasked():
    assert not whole(quiet(build("allocations.cc", "g++", *JEMALLOC)).trace).get("allocs")


@pytest.mark.parametrize("count", [0, 1])
def test_the_programs_own_allocator(cxx_toolchain, count):
    plain = quiet(build("own-allocator.cc", cxx_toolchain, link=False))
    recording = quiet(build("own-allocator.cc", cxx_toolchain), env={"THA_ALLOC": count})
    counts = calls(recording.trace)
    assert (counts["allocate"], counts["operator new"]) == (2, 2000)
    assert paths(recording.trace)["allocate;malloc;take"] == 2000
    assert recording.stdout == plain.stdout
    assert ("own malloc" in notes(recording.trace)) == bool(count)
