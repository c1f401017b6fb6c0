"""What all commands share: help, errors, formats, terminals, and names that must stay text."""

import csv
import fcntl
import io
import json
import os
import pty
import re
import shlex
import shutil
import signal
import struct
import subprocess
import termios
import unicodedata
from functools import cache
from pathlib import Path

import pytest
from support import SOURCE, THA, clean_env, compile_program, one, record, run, scratch_dir, started, table, tha

COMMANDS = tha("--complete", "").stdout.split()
REPORTS = [name for name in COMMANDS if "--columns" in tha("--complete", name, "--").stdout]
ESCAPE = re.compile(r"\033\[[\d;]*[mK]")


@cache
def known():
    return record(compile_program("reports/known.c")).trace


@cache
def hostile():
    directory = scratch_dir() / "a dir é"
    directory.mkdir()
    return record(compile_program("reports/hostile.c", output="-prog \033[1m"), cwd=directory).trace


def call(name, trace):
    """The least that makes a report run."""
    return [name, trace, *{"diff": [trace], "function": ["--function", "main"]}.get(name, [])]


def width_of(line):
    return sum(2 if unicodedata.east_asian_width(character) == "W" else 1 for character in line)


def on_terminal(*args, columns, env=None):
    """What tha writes to a terminal of that width."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    env = clean_env({"TERM": "xterm"} | (env or {}))
    with subprocess.Popen([THA, *args], stdout=theirs, stderr=subprocess.DEVNULL, env=env) as process:
        os.close(theirs)
        output = b""
        try:
            while data := os.read(ours, 65536):
                output += data
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(ours)
    assert process.returncode == 0
    return output.decode().replace("\r\n", "\n")


def test_the_overview_fits_a_screen_and_names_every_command():
    text = tha("--help").stdout
    assert len(text.splitlines()) <= 40 and max(map(len, text.splitlines())) <= 80
    assert sorted(re.findall(r"^  (\w+)  ", text, re.M)) == sorted(COMMANDS)
    assert {"prof", "summary", "record"} <= set(COMMANDS)
    assert re.fullmatch(r"tha \d+\.\d+\.\d+\n", tha("--version").stdout)


@pytest.mark.parametrize("name", COMMANDS)
def test_help_fits_a_screen_and_its_examples_parse(name):
    text = tha(name, "--help").stdout
    assert text == tha("help", name).stdout
    assert len(text.splitlines()) <= 40 and max(map(len, text.splitlines())) <= 80
    examples = re.findall(rf"\btha {name}\b.*", text.partition("Example:")[2])
    assert examples
    for example in examples if name in REPORTS else []:
        tha(*shlex.split(example)[1:], "--help")


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_has_every_command_and_option(name):
    pages = [SOURCE / "man" / "tha.1.md", SOURCE / "man" / f"tha-{name}.1.md"]
    manual = "".join(page.read_text() for page in pages if page.exists())
    assert f"\n**{name}**\n: " in manual
    assert [option for option in tha("--complete", name, "--").stdout.split() if option not in manual] == []


def test_the_manual_has_every_metric():
    manual = (SOURCE / "man" / "tha-metrics.7.md").read_text()
    keys = tha("--complete", "graph", "--metric", "").stdout.split()
    assert len(keys) > 50
    assert [key for key in keys if f"`{re.sub('_incl|_rate', '', key)}`" not in manual] == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("porf", ["'porf'", "did you mean prof?"]),
        ("prof --treads 1", ["--treads", "did you mean --thread?"]),
        ("report", ["did you mean tha summary?"]),
        ("prof --top 5", ["did you mean --limit?"]),
        ("cc -O2 a.c", ["tha cc COMPILER"]),
        ("cc make all", ['CC="tha cc gcc"']),
        ("prof --limit", ["--limit needs a value"]),
        ("prof --merge-threads=yes", ["takes no value"]),
        ("prof --limit many", ["--limit", "'many'"]),
        ("prof --min-cpu -1", ["--min-cpu", "8%"]),
        ("prof --from 3parsecs", ["--from", "250ms"]),
        ("prof --from 1h", ["range"]),
        ("prof --level galaxy", ["'galaxy'", "thread", "program"]),
        ("prof --level thread --function work", ["--level function"]),
        ("prof --format xml", ["text, csv, json"]),
        ("prof --sort cpus", ["did you mean cpu?", "mutex_wait"]),
        ("prof --columns cpu,,calls", ["--columns"]),
        ("prof --thread 99", ["'99'", "busy"]),
        ("prof --function pars", ["'pars'", "parse"]),
        ("prof -o table.png", ["graph, timeline, flame"]),
        ("calls --columns nothing", ["'nothing'", "wall_incl"]),
        ("sorted --metric mutexwait", ["did you mean mutex_wait?", "sem_wait"]),
        ("tree --metric cpu,wall", ["one metric"]),
        ("graph --points 0", ["--points"]),
        ("function", ["--function", "work"]),
    ],
)
def test_a_wrong_call_gets_one_line(arguments, words):
    result = tha(*arguments.split(), status=2, cwd=known().parent)
    [line] = result.stderr.splitlines()
    assert result.stdout == "" and line.startswith("tha: ")
    assert [word for word in words if word not in line] == []


@pytest.mark.parametrize("name", REPORTS)
def test_nothing_to_read_gets_one_line(name, tmp_path):
    result = tha(*call(name, tmp_path / "absent"), status=1)
    [line] = result.stderr.splitlines()
    assert result.stdout == "" and "absent" in line


@pytest.mark.parametrize("name", REPORTS)
def test_csv_and_json_agree(name):
    rows = table(*call(name, known()))
    header, *lines = csv.reader(io.StringIO(tha(*call(name, known()), "--format", "csv").stdout))
    assert len(set(header)) == len(header) and len(lines) == len(rows)
    for row, line in zip(rows, lines, strict=True):
        assert list(row) == header
        assert list(row.values()) == [
            None if value is None and cell == "" else type(value)(cell)
            for value, cell in zip(row.values(), line, strict=True)
        ]


@pytest.mark.parametrize("name", REPORTS)
def test_names_stay_text(name):
    outputs = {}
    for form in ("text", "csv", "json"):
        result = tha(*call(name, hostile()), "--format", form)
        outputs[form] = result.stdout
        # Stray bytes come back as surrogates.
        assert not re.search("[\0-\t\v-\x1f\x7f-\x9f\ud800-\udfff]", result.stdout + result.stderr)
    rows = json.loads(outputs["json"])["rows"]
    assert len(outputs["csv"].splitlines()) == len(rows) + 1
    cells = [cell for line in csv.reader(io.StringIO(outputs["csv"])) for cell in line]
    assert [cell for cell in cells if re.match(r"[=+@]|-[^\d]", cell)] == []


def test_json_keeps_names_whole():
    threads = table("prof", "--level", "thread", hostile())
    names = [one(threads, thread=number)["thread_name"] for number in (1, 2, 3, 4)]
    assert names == ['\033[2J\r\n"a,b"', "=1+1", r"\xff\xfe<b>&", "日本語"]


@pytest.mark.parametrize("columns", [80, 120])
@pytest.mark.parametrize("name", REPORTS)
def test_text_fits_the_terminal(name, columns):
    for trace in (known(), hostile()):
        text = ESCAPE.sub("", on_terminal(*call(name, trace), columns=columns))
        # A command to copy is never broken.
        assert [line for line in text.splitlines() if width_of(line) > columns and "tha " not in line] == []


def test_colour_needs_a_terminal_and_no_objection():
    coloured = on_terminal("prof", known(), columns=100)
    plain = on_terminal("prof", known(), columns=100, env={"NO_COLOR": "1"})
    assert "\033" in coloured and "\033" not in plain
    assert ESCAPE.sub("", coloured).split() == plain.split()
    assert tha("prof", known(), env={"COLUMNS": 100}).stdout == plain


def test_long_work_shows_progress_and_then_erases_it(tmp_path):
    os.mkfifo("slow")  # tha cannot finish until this is read
    ours, theirs = pty.openpty()
    with started(THA, "prof", known(), "-o", "slow", stderr=theirs, env={"TERM": "xterm"}) as process:
        shown = b""
        while b"tha: working" not in shown:
            shown += os.read(ours, 4096)
        assert "work" in (tmp_path / "slow").read_text()
        assert process.wait() == 0
    os.write(theirs, b"$")
    while not shown.endswith(b"$"):
        shown += os.read(ours, 4096)
    assert shown.endswith(b"\r\033[K$")
    os.close(ours)
    os.close(theirs)


def test_numbers_do_not_depend_on_the_locale(tmp_path):
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    german = {"LOCPATH": tmp_path, "LC_ALL": "de_DE.UTF-8"}
    assert run("/usr/bin/printf", "%.1f", "1", env=german).stdout == "1,0"
    for form in ("text", "csv", "json"):
        expected = tha("prof", "--min-cpu", "0.5", "--format", form, known()).stdout
        for typed in ("0.5", "0,5"):
            assert tha("prof", "--min-cpu", typed, "--format", form, known(), env=german).stdout == expected


def test_a_file_takes_its_format_from_its_name(tmp_path):
    for form in ("csv", "json"):
        assert tha("prof", known(), "-o", f"out.{form}").stdout == ""
        assert (tmp_path / f"out.{form}").read_text() == tha("prof", known(), "--format", form).stdout
    tha("calls", known(), "--columns", "nothing", "-o", "out.csv", status=2)
    assert (tmp_path / "out.csv").read_text().startswith("process,")


@pytest.mark.parametrize("arguments", [["prof"], ["calls"], ["--help"], ["--version"]])
def test_a_failed_write_is_an_error(arguments):
    with open("/dev/full", "w") as full:
        [line] = tha(*arguments, status=1, stdout=full, cwd=known().parent).stderr.splitlines()
    assert "No space left" in line


@pytest.mark.parametrize(("restore_signals", "status"), [(True, -signal.SIGPIPE), (False, 0)])
def test_a_closed_pipe_ends_quietly(restore_signals, status):
    reader, writer = os.pipe()
    os.close(reader)
    assert tha("calls", known(), stdout=writer, restore_signals=restore_signals, status=status).stderr == ""
    os.close(writer)


def test_without_a_display_tha_gives_the_summary():
    program = compile_program("reports/known.c")
    summary = tha("summary", known()).stdout
    assert tha(known()).stdout == summary
    assert tha("-exec", program, known()).stdout == tha(known(), "-exec", program).stdout
    assert tha("-exec", program, "prof", known()).stdout == tha("prof", known(), "-exec", program).stdout
    assert tha(cwd=known().parent).stdout.splitlines()[1:5] == summary.splitlines()[1:5]


def test_the_command_may_follow_options_and_directories():
    expected = tha("prof", "--format", "csv", known()).stdout
    assert tha("--format", "csv", "prof", known()).stdout == expected
    assert tha(known(), "--format=csv", "prof").stdout == expected
    tha("-o", "io", known())
    assert "ran for" in Path("io").read_text()


def test_a_program_is_not_a_trace():
    assert "tha record" in tha(compile_program("reports/known.c"), status=1).stderr


def test_with_a_display_tha_starts_the_viewer_beside_it(tmp_path):
    copy = shutil.copy(THA, tmp_path)
    viewer = tmp_path / "tha-gui"
    viewer.write_text('#!/bin/sh\necho viewer "$@"\n')
    viewer.chmod(0o755)
    display = {"DISPLAY": "unused"}
    assert run(copy, "tha.1", "-exec", "prog", env=display).stdout == "viewer -exec prog tha.1\n"
    assert run(copy, known(), "--format", "json", env=display).stdout.startswith('{"rows"')
    viewer.unlink()
    assert run(copy, known(), env=display | {"PATH": tmp_path}).stdout == tha("summary", known()).stdout


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["gp"], ["gprof"]),
        (["tree", "--dep"], ["--depth"]),
        (["prof", "--level", "pro"], ["program", "process"]),
        (["prof", "--format", "=", "c"], ["csv"]),
        (["graph", "--metric", "cpu,mutex_wait_"], ["cpu,mutex_wait_incl"]),
        (["control", ""], ["pause", "resume"]),
        (["prof", "-o", ""], []),
        (["record", "-o", "out", "--sam"], ["--sample"]),
        (["record", "--", "ls", "--"], []),
        (["cc", "gcc", "-"], []),
    ],
)
def test_bash_completes(words, offered):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _tha "$1"; echo "${COMPREPLY[*]}" """
    assert run("bash", "-c", script, SOURCE / "libtha" / "cli" / "tha.bash", THA, *words).stdout.split() == offered
