"""`tha record` around a program: its waits, children, status and signals. And `tha control`."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from support import THA, compile_program, csv_rows, one, record, run, started, table, tha, traces_in
from support.profiles import MS, calls
from support.sampling import NOBODY, plain, public_dir, without_perf


@pytest.fixture(params=["waits", "samples", "samples without perf"])
def recorder(request):
    start = without_perf() if request.param == "samples without perf" else [THA]
    return [*start, "record", *([] if request.param == "waits" else ["--sample"]), "--"]


def only_line(result):
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    return line


def test_a_wait_is_charged_to_its_caller_with_its_stack():
    recording = record(THA, "record", plain("stacks"))
    row = one(csv_rows("tree", recording.trace), function="nap")
    assert row["path"].endswith("main;nap")
    assert int(one(table("prof", recording.trace), function="nap")["sleep"]) >= 99 * MS
    assert row["calls"] == ""


def test_children_are_in_the_one_private_directory_that_the_last_line_names(recorder):
    recording = record(*recorder, "sh", "-c", "echo $$; echo warning >&2; sleep 0.05; cd /; sleep 0.05; true")
    assert recording.trace.name == f"tha.{recording.stdout.strip()}"
    assert recording.stderr.splitlines()[0] == "warning"
    assert recording.stderr.splitlines()[1].endswith(f"the trace is in {recording.trace.name}")
    assert recording.trace.stat().st_mode & 0o777 == 0o700
    sleepers = [row for row in table("prof", "--level", "thread", cwd=recording.directory) if row["sleep"] > 40 * MS]
    assert [row["thread"] for row in sleepers] == ["sleep", "sleep"]


def test_processes_share_one_copy_of_each_files_symbols():
    def count_copies(runs):
        trace = record(THA, "record", "sh", "-c", runs * "cat /etc/passwd >/dev/null; " + "true").trace
        assert one(table("io", trace), file="/etc/passwd")["read_bytes"] == runs * Path("/etc/passwd").stat().st_size
        assert all(entry.name.startswith("tha.") for entry in trace.iterdir())
        return len({file.stat().st_ino for file in trace.rglob("*.sym")})

    assert count_copies(20) == count_copies(2)


@pytest.mark.parametrize(("script", "status"), [("exit 7", 7), ("kill -TERM $$", -15), ("kill -KILL $$", -9)])
def test_the_status_passes_through(recorder, script, status):
    recording = record(*recorder, "sh", "-c", script, status=status)
    assert recording.stderr.endswith(f"{recording.trace.name}\n")


def test_the_program_inherits_what_it_would_have(recorder):
    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    command = ["grep", "-hE", "^(SigBlk|SigIgn|Max open files)", "/proc/self/status", "/proc/self/limits"]
    assert record(*recorder, *command, preexec_fn=prepare).stdout == run(*command, preexec_fn=prepare).stdout


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(recorder, send):
    with started(*recorder, plain("obey"), start_new_session=True) as process:
        assert process.stdout.readline() == "ready\n"
        send(process.pid, signal.SIGRTMIN)
        process.send_signal(signal.SIGRTMAX)
        assert process.stdout.readline() == "1\n"
        process.terminate()
        assert process.wait() == -signal.SIGTERM


def test_delicate_system_calls_are_unharmed(recorder):
    assert record(*recorder, plain("delicate")).stdout == "done\n"


def test_a_program_with_address_sanitizer_runs():
    assert record(THA, "record", plain("ratio", "-fsanitize=address"), 1).stdout == "started\n"


def test_output_is_made_if_missing_and_holds_each_run(tmp_path):
    for _ in range(2):
        tha("record", "-o", "new/my runs", "true")
    assert len(traces_in(tmp_path / "new/my runs")) == 2


def test_after_the_duration_the_program_runs_on_unrecorded():
    program = compile_program("sampling/obey.c", link=False)
    with started(THA, "record", "--duration", "2s", program, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == "ready\n"
        assert "runs on" in process.stderr.readline()
        assert process.communicate("a\n")[0] == "ready\n"
        assert process.returncode == 0
    assert "on_a" not in calls()


def test_a_static_program_gives_samples_or_says_that_it_gave_nothing():
    program = plain("ratio", "-static")
    recording = record(THA, "record", program, 1)
    assert "static" in recording.stderr
    assert recording.traces == []
    assert table("prof", record(THA, "record", "--sample", program, 3).trace)[0]["function"] == "heavy"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["--", "./missing"], 127, "cannot run ./missing: No such file"),
        (["--sample", "--", "./missing"], 127, "cannot run ./missing: No such file"),
        (["--", "/dev/null"], 126, "cannot run /dev/null: Permission denied"),
        (["-o", "/dev/null/below", "true"], 1, "cannot make a trace in /dev/null/below"),
        (["-p", "2147483647"], 1, "no process 2147483647"),
        (["-p", "firefox"], 2, "'firefox' is not a PID"),
        (["-p", "0"], 2, "'0' is not a PID"),
        ([], 2, "exactly one of"),
        (["-p", "2147483647", "true"], 2, "exactly one of"),
        (["--rate", "0", "true"], 2, "from 1 to"),
        (["--duration", "soon", "true"], 2, "soon"),
        (["--duration", "0", "true"], 2, "more than 0"),
    ],
)
def test_a_wrong_call_gets_one_line_and_leaves_nothing(tmp_path, arguments, status, words):
    assert words in only_line(tha("record", *arguments, status=status))
    assert list(tmp_path.iterdir()) == []


def tell(process, line):
    process.stdin.write(line + "\n")
    process.stdin.flush()
    assert process.stdout.readline() == "ready\n"


def test_control_switches_recording():
    with started(compile_program("sampling/obey.c"), env={"THA_PAUSED": 1}) as process:
        assert process.stdout.readline() == "ready\n"
        for action, line in ("pause", "b"), ("resume", "a"), ("resume", "a"), ("PAUSE", "b"), ("resume", "a"):
            assert tha("control", action, process.pid).stderr == ""
            tell(process, line)
    assert calls()["on_a"] == 3
    assert "on_other" not in calls()


def test_control_says_what_is_wrong():
    with started(plain("obey")) as process:
        assert "is not recording" in only_line(tha("control", "pause", process.pid, status=1))
        assert "pause" in only_line(tha("control", "stop", process.pid, status=2))
    assert "no process" in only_line(tha("control", "pause", process.pid, status=1))
    assert "then a PID" in only_line(tha("control", "pause", status=2))


def test_only_the_same_user_can_control():
    directory = public_dir()
    with started(compile_program("sampling/obey.c")) as ours:
        assert ours.stdout.readline() == "ready\n"
        result = run(directory / "cli/tha", "control", "pause", ours.pid, status=1, cwd=directory, **NOBODY)
        assert "belongs to another user" in only_line(result)
        tell(ours, "a")
    assert calls()["on_a"] == 1

    program = Path(shutil.copy(plain("obey"), directory))
    with started(program, env={"LD_PRELOAD": directory / "runtime/libtha.so.0"}, cwd=directory, **NOBODY) as theirs:
        assert theirs.stdout.readline() == "ready\n"
        assert "belongs to another user" in only_line(tha("control", "pause", theirs.pid, status=1))
