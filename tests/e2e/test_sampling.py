"""CPU samples: their shares, their stacks, what they are taken from, and `tha tprof`."""

import random
import re
import shutil
import signal
import struct
import subprocess
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
from support import THA, compile_program, csv_rows, one, record, report, run, started, table, tha, traces_in, wait_until
from support.profiles import MS, assert_adds_up, functions, notes
from support.sampling import NOBODY, need_perf, own_cgroup, plain, public_dir, without_perf

SECTIONS = ["Process", "Process_Module", "Process_Module_Symbol", "Process_Thread", "Process_Thread_Module",
            "Process_Thread_Module_Symbol", "Module", "Module_Symbol"]  # fmt: skip
FOREVER = 1_000_000


@pytest.fixture(params=["perf", "ptrace"])
def means(request):
    if request.param == "perf":
        need_perf()
    return request.param


@cache
def sampled(means, program, *arguments):
    start = [THA] if means == "perf" else without_perf()
    trace = record(*start, "record", "--sample", "--", program, *arguments).trace
    assert ("ptrace" in notes(trace)) == (means == "ptrace")
    return trace


def section(name, *arguments):
    return [row for row in table("tprof", *arguments) if row["section"] == name]


def assert_three_to_one(trace):
    threads = section("Process_Thread", trace)
    ratio = one(threads, thread_name="three")["samples"] / one(threads, thread_name="one")["samples"]
    assert ratio == pytest.approx(3, rel=0.1)
    profile = functions(trace)
    assert profile["heavy"]["cpu_incl"] / profile["light"]["cpu_incl"] == pytest.approx(3, rel=0.1)
    assert profile["work"]["samples_incl"] >= profile["heavy"]["samples"] + profile["light"]["samples"]
    assert profile["heavy"]["calls"] is None
    assert_adds_up(trace)


def test_threads_are_sampled_in_proportion(means):
    trace = sampled(means, plain("ratio"), 25)
    assert_three_to_one(trace)
    assert functions(trace)["heavy"]["samples_incl"] == pytest.approx(750, rel=0.1)
    assert functions(trace)["heavy"]["cpu_incl"] == pytest.approx(750 * MS, rel=0.1)
    assert functions(trace)["work"]["barrier_wait"] > 0


def test_the_rate_can_be_chosen():
    need_perf()
    heavy = functions(record(THA, "record", "--rate", "4000", plain("ratio"), 8).trace)["heavy"]
    assert heavy["samples_incl"] == pytest.approx(4 * 240, rel=0.1)


@pytest.mark.parametrize(
    "stack",
    [
        r"main;through_libc;[^;]*(qsort|libc)[^;]*;(.*;)?compare;leaf",
        r"main;through_signal;.+;handler;leaf",
        r"main;realigned;leaf",
        r"main;(recurse;){200}leaf",
        r"\[unknown callers\];huge_frame;leaf",
        r"main;in_child;leaf",
    ],
    ids=["libc", "signal", "realigned", "recursion", "cut", "fork"],
)
def test_stacks_are_right_without_frame_pointers(means, stack):
    rows = [row for row in csv_rows("tree", sampled(means, plain("stacks"))) if row["function"] == "leaf"]
    assert len(rows) == 6
    (row,) = [row for row in rows if re.search(f"(^|;){stack}$", row["path"])]
    assert int(row["cpu_incl"]) == pytest.approx(100 * MS, rel=0.2)


def test_waits_and_samples_share_one_tree(means):
    rows = csv_rows("tree", sampled(means, plain("stacks")))
    parent = one(rows, function="nap")["process"]
    main = one(rows, function="main", process=parent)
    assert int(main["cpu_incl"]) >= 350 * MS
    assert int(main["sleep_incl"]) >= 99 * MS


def test_stack_memory_stays_out_of_the_trace(means):
    files = [path for path in sampled(means, plain("stacks")).rglob("*") if path.is_file() and path.suffix != ".elf"]
    assert "samples" in [path.name for path in files]
    assert not [path for path in files if b"swordfish" in path.read_bytes()]


def test_an_instrumented_program_keeps_its_counts():
    profile = functions(record(THA, "record", "--sample", compile_program("sampling/ratio.c"), 8).trace)
    assert (profile["heavy"]["calls"], profile["light"]["calls"]) == (8, 8)
    assert profile["heavy"]["samples"] == pytest.approx(240, rel=0.1)


@pytest.mark.parametrize("parts", [1, 30])
def test_a_pause_also_pauses_samples(means, parts):
    profile = functions(sampled(means, compile_program("sampling/paused.c", instrument=False), parts))
    assert profile["recorded"]["cpu_incl"] == pytest.approx(300 * MS, rel=0.1)
    assert "unrecorded" not in profile


def test_a_program_that_starts_paused_has_no_samples_of_its_start():
    need_perf()
    command = THA, "record", "--rate", "10000", "--", compile_program("sampling/paused.c", instrument=False), 30
    profile = functions(record(*command, env={"THA_PAUSED": 1}).trace)
    assert profile["recorded"]["cpu_incl"] == pytest.approx(300 * MS, rel=0.1)
    assert not {"_dl_start", "unrecorded"} & profile.keys()


def test_cpu_time_that_gave_no_samples_is_noted():
    need_perf()
    trace = record(THA, "record", "--rate", "100", plain("brief")).trace
    assert int(re.search(r"(\d+)% of the CPU time gave no samples", notes(trace))[1]) > 30
    assert "no samples" not in notes(sampled("perf", plain("ratio"), 25))


def test_top_symbols_and_size_against_perf(tmp_path):
    need_perf()
    source = Path(__file__).resolve().parents[1] / "bench/programs/image.c"
    command = [compile_program(source, flags=["-lm"], instrument=False, link=False), 1700]
    trace = sampled("perf", *command)
    run(*"perf record -e cpu-clock -F 1009 --call-graph dwarf --no-buildid-cache -o perf.data".split(), *command)
    theirs = Counter(line.split()[1] for line in run("perf", "script", "-G", "-F", "ip,sym").stdout.splitlines())
    ours = {row["symbol"]: row["pct"] for row in section("Module_Symbol", trace)}

    for symbol, count in theirs.most_common(3):
        assert ours[symbol] == pytest.approx(100 * count / theirs.total(), abs=7)
    assert (trace / "samples").stat().st_size * 10 < (tmp_path / "perf.data").stat().st_size


# ---- What already runs ----


@contextmanager
def burning(program=None, **options):
    with started(program or plain("ratio"), FOREVER, **options) as process:
        assert process.stdout.readline() == "started\n"
        yield process


@contextmanager
def attached(*arguments):
    need_perf()
    with started(THA, "record", *arguments, stderr=subprocess.PIPE) as recorder:
        assert "Enter or Ctrl-C" in recorder.stderr.readline()
        yield recorder


def await_samples(count):
    def enough():
        result = tha("tprof", "--format", "csv", "--columns", "samples", "--limit", 1, status=None)
        return int(("0 " + result.stdout.removeprefix("samples")).split()[-1]) >= count

    wait_until(enough)


def assert_finishes(recorder):
    assert recorder.wait() == 0
    (trace,) = traces_in(Path.cwd())
    assert recorder.stderr.read().endswith(f"the trace is in {trace.name}\n")
    assert "cut short" not in notes(trace)
    return trace


def test_attach_names_a_deleted_program_and_stops_on_enter(tmp_path):
    program = Path(shutil.copy(plain("ratio"), tmp_path))
    with burning(program) as process:
        program.unlink()
        with attached("-p", process.pid) as recorder:
            await_samples(1000)
            recorder.stdin.write("\n")
            recorder.stdin.flush()
            trace = assert_finishes(recorder)
        assert process.poll() is None
    assert trace.name == f"tha.{process.pid}"
    assert_three_to_one(trace)


@pytest.mark.parametrize("ending", ["ctrl-c", "exit"])
def test_attach_ends_with_ctrl_c_or_the_process(ending):
    with burning() as process, attached("-p", process.pid) as recorder:
        recorder.stdin.close()
        await_samples(100)
        if ending == "ctrl-c":
            recorder.send_signal(signal.SIGINT)
        else:
            process.kill()
        assert functions(assert_finishes(recorder))["heavy"]["samples"] > 0


def test_attach_ends_with_the_duration_and_overwrites_nothing(tmp_path):
    need_perf()
    with started(plain("obey")) as idle:
        for _ in range(2):
            tha("record", "-p", idle.pid, "--duration", "200ms")
    assert [trace.name for trace in traces_in(tmp_path)] == [f"tha.{idle.pid}", f"tha.{idle.pid}.2"]
    assert one(table("prof", "--level", "thread"), tid=idle.pid)["wall"] >= 200 * MS


def test_samples_outlive_a_kill_of_the_recorder():
    with burning() as process, attached("-p", process.pid) as recorder:
        await_samples(100)
        recorder.kill()
        recorder.wait()
    assert "cut short" in notes()
    assert functions()["work"]["samples_incl"] >= 90


def test_a_cgroup_confines_machine_wide_sampling():
    with own_cgroup() as cgroup, burning() as inside, burning():
        (cgroup / "cgroup.procs").write_text(str(inside.pid))
        with attached("-a", "--cgroup", cgroup) as recorder:
            await_samples(1000)
            recorder.terminate()
            trace = assert_finishes(recorder)
    assert [(row["process"], row["program"]) for row in section("Process", trace)] == [(inside.pid, "ratio")]
    assert_three_to_one(trace)
    assert one(table("prof", "--level", "thread", trace), thread="ratio")["tid"] == inside.pid


def test_kernel_time_shows_for_root():
    need_perf()
    public_dir()
    trace = sampled("perf", "dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=60")
    assert section("Module", trace)[0]["module"] == "[kernel]"
    assert functions(trace)["vfs_read"]["samples_incl"] > 0


def test_an_ordinary_user_can_sample():
    directory = public_dir()
    program = shutil.copy(plain("ratio"), directory)
    run(directory / "cli/tha", "record", "--sample", "-o", "sampled", program, 25, cwd=directory, **NOBODY)
    assert_three_to_one(directory / "sampled")


def test_refusals_name_their_cause(tmp_path):
    need_perf()
    directory = public_dir()

    def refusal(*command, **options):
        (line,) = run(*command, "--duration", "1s", status=1, **options).stderr.splitlines()
        return line

    as_nobody = {"cwd": directory, **NOBODY}
    level = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    with own_cgroup() as cgroup, started(plain("obey")) as process:
        assert "seccomp" in refusal(*without_perf(), "record", "-p", process.pid)
        assert "seccomp" in refusal(*without_perf(), "record", "-a", "--cgroup", cgroup)
        assert "is not a cgroup" in refusal(THA, "record", "-a", "--cgroup", cgroup / "missing")
        foreign = refusal(directory / "cli/tha", "record", "-p", process.pid, **as_nobody)
        assert ("another user" if level <= 2 else "perf_event_paranoid") in foreign
        if level > 0:
            line = refusal(directory / "cli/tha", "record", "-a", "--cgroup", cgroup, **as_nobody)
            assert f"kernel.perf_event_paranoid is {level}" in line
    assert traces_in(tmp_path) == []


# ---- A file of samples written by hand ----


def entry(*fields):
    """See libtha/format/samples.h."""
    encoded = bytearray()
    for field in fields:
        number = len(field) if isinstance(field, str) else field
        while number >= 0x80:
            encoded.append(number & 0x7F | 0x80)
            number >>= 7
        encoded.append(number)
        encoded += field.encode() if isinstance(field, str) else b""
    return bytes(encoded)


def write_samples(directory, edit=lambda data: data):
    """Process 300 has threads 300 and 427, with 30 hits in parse, 10 in scan and 9 in a stripped library; the kernel
    has 1 and the processor is idle for 50."""
    module, symbol, frame, process, thread, name, _, hit, _, checkpoint = range(1, 11)
    entries = [
        (module, 0, 0, 0, "/bin/server", "a"), (module, 0, 0, 0, "/lib/libz.so", "b"), (module, 2, 0, 0, "[kernel]", ""),
        (symbol, 1, 0x100, 16, "parse"), (symbol, 1, 0x200, 16, "scan"), (symbol, 3, 0x900, 16, "schedule"),
        (frame, 0, 1, 0x100), (frame, 2, 1, 0x200), (frame, 3, 2, 0x40), (frame, 4, 2, 0x80), (frame, 0, 3, 0x904),
        (process, 0, 300, 1, "/bin/server"), (process, 0, 0, 0, "[idle]"),
        (thread, 0, 1, 300), (thread, 0, 1, 427), (thread, 0, 2, 0), (name, 2, "worker"),
        *[(hit, 1000, 1, 2)] * 30, *[(hit, 1000, 2, 3)] * 10, *[(hit, 1000, 2, 4)] * 4, *[(hit, 1000, 2, 5)] * 5,
        (hit, 1000, 2, 6), *[(hit, 1000, 3, 6)] * 50, (checkpoint, 101 * MS, 1),
    ]  # fmt: skip
    header = struct.pack("<8sIIQQII64s", b"THASAMPL", 1, 0, 10**9, 10**18, MS, 1, b"host")
    directory.mkdir(exist_ok=True)
    (directory / "samples").write_bytes(edit(header + b"".join(entry(*fields) for fields in entries)))
    return directory


def test_tprof_has_eight_sections_that_each_add_up(tmp_path):
    rows = table("tprof", write_samples(tmp_path / "tha.1"))
    assert list(dict.fromkeys(row["section"] for row in rows)) == SECTIONS
    for name in SECTIONS:
        assert sum(row["samples"] for row in rows if row["section"] == name) == 100
    assert [(row["module"], row["symbol"], row["samples"], row["pct"]) for row in section("Module_Symbol")] == [
        ("[idle]", "[idle]", 50, 50),
        ("server", "parse", 30, 30),
        ("server", "scan", 10, 10),
        ("libz.so", "[libz.so]", 9, 9),
        ("[kernel]", "schedule", 1, 1),
    ]


def test_tprof_text_nests_and_gives_thread_ids_in_hex(tmp_path):
    text = tha("tprof", write_samples(tmp_path / "tha.1"), "--min-cpu", "10").stdout
    lines = text.partition("\nProcess_Thread_Module_Symbol\n")[2].partition("\n\n")[0].splitlines()
    assert [line.partition("%")[2] for line in lines[1:9]] == [
        "  PID 300 server",
        "    TID 300 (0x12c) server",
        "      MOD server",
        "        SYM parse",
        "    TID 427 (0x1ab) worker",
        "      MOD server",
        "        SYM scan",
        "  PID 0 [idle]",
    ]


def test_tprof_takes_a_thread_and_a_range(tmp_path):
    write_samples(tmp_path / "tha.1")
    assert [row["samples"] for row in section("Process", "--thread", "worker")] == [20]
    assert [row["samples"] for row in section("Process", "--from", "40.5ms", "--to", "54.5ms")] == [10, 4]


def test_idle_time_is_nobodys_cpu_time(tmp_path):
    profile = functions(write_samples(tmp_path / "tha.1"))
    assert sum(row["cpu"] for row in profile.values()) == 50 * MS
    assert (profile["parse"]["samples"], profile["parse"]["samples_incl"]) == (30, 49)


def test_tprof_counts_milliseconds_in_an_instrumented_trace():
    rows = section("Module_Symbol", record(compile_program("sampling/ratio.c"), 5).trace)
    assert [(row["module"], row["symbol"]) for row in rows[:2]] == [("ratio", "heavy"), ("ratio", "light")]
    assert [row["samples"] for row in rows[:2]] == pytest.approx([150, 50], rel=0.1)


def test_a_cut_file_gives_what_it_holds(tmp_path):
    write_samples(tmp_path / "tha.1", lambda data: data[:-258])
    assert "cut short" in "".join(report("tprof")["notes"])
    assert [row["samples"] for row in section("Process")] == [49]


def test_a_newer_format_says_so(tmp_path):
    write_samples(tmp_path / "tha.1", lambda data: data[:8] + b"\x02" + data[9:])
    assert "newer format" in tha("tprof", status=1).stderr


@pytest.mark.parametrize("command", ["tprof", "tree"])
def test_damage_never_crashes_the_reader(tmp_path, command):
    generator = random.Random(command)

    def damage(data):
        place = generator.randrange(320)
        return data[:place] + generator.choice([generator.randbytes(2), b"\xff" * 9, b"\0"]) + data[place + 1 :]

    for _ in range(60):
        assert tha(command, write_samples(tmp_path / "tha.1", damage), status=None).returncode in (0, 1)
