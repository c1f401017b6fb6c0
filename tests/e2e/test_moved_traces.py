"""Record there, look here: a trace needs nothing else from the machine that made it."""

import shutil
from pathlib import Path

import pytest
from support import PROGRAMS, record, run, tha
from support.profiles import calls

REPORTS = ["prof", "gprof", "tree", "calls", "locks", "blame", "path", "io"]
EXPECTED_CALLS = {"main": 1, "parser": 1, "parse": 1, "renderer": 1, "render": 1, "step": 7}


def build_and_record(*flags, after_build=lambda program: None):
    """In "there", which the test then takes away."""
    there = Path("there").resolve()
    there.mkdir()
    shutil.copy(PROGRAMS / "tools/stages.c", there)
    tha("cc", "gcc", "-O2", *flags, f"-I{PROGRAMS}", there / "stages.c", "-o", there / "stages")
    after_build(there / "stages")
    return record(there / "stages", 5, 5, 20, cwd=there).trace


@pytest.mark.parametrize("flags", [[], ["-g"]], ids=["symbols", "dwarf"])
def test_a_copy_reads_the_same(flags):
    trace = build_and_record(*flags)
    before = {report: tha(report, trace, "--format", "json").stdout for report in REPORTS}
    run("tar", "-czf", "trace.tgz", "-C", trace.parent, trace.name)
    shutil.rmtree("there")
    here = Path("ici, à côté")
    here.mkdir()
    run("tar", "-xzf", "trace.tgz", "--touch", "-C", here)
    assert {report: tha(report, here, "--format", "json").stdout for report in REPORTS} == before
    assert calls(here) == EXPECTED_CALLS


def test_source_paths_are_remapped():
    trace = build_and_record("-g")
    here = Path("there").rename("here").resolve()
    text = tha("function", "--function", "parse", here / trace.name, "--source-map", f"{trace.parent}={here}").stdout
    assert f"{here}/stages.c" in text and str(trace.parent) not in text


def test_debuginfod_names_a_stripped_program(tmp_path):
    def publish_and_strip(program):
        build_id = run("readelf", "-n", program).stdout.split("Build ID: ")[1].split()[0]
        published = tmp_path / "server/buildid" / build_id
        published.mkdir(parents=True)
        run("objcopy", "--only-keep-debug", program, published / "debuginfo")
        run("strip", program)

    trace = build_and_record("-g", after_build=publish_and_strip)
    copy = shutil.copytree(trace, tmp_path / trace.name)
    shutil.rmtree("there")
    assert "parse" not in calls(copy)
    env = {"DEBUGINFOD_URLS": (tmp_path / "server").as_uri(), "DEBUGINFOD_CACHE_PATH": tmp_path / "cache"}
    names = tha("prof", copy, "--format", "csv", "--columns", "function", env=env).stdout.split()
    assert set(names) >= set(EXPECTED_CALLS)


@pytest.fixture
def decimal_comma(tmp_path):
    run("localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8")
    env = {"LOCPATH": tmp_path, "LC_ALL": "de_DE.UTF-8"}
    assert run("locale", "decimal_point", env=env).stdout == ",\n"
    return env


def test_files_for_other_programs_do_not_depend_on_the_locale(decimal_comma):
    trace = build_and_record()
    commands = [["export", "--format", name] for name in ("chrome", "callgrind", "folded")]
    commands += [["diff", trace, "--normalize", "throughput=1:1.5", "--format", name] for name in ("csv", "json")]
    for command in commands:
        assert tha(*command, trace, env=decimal_comma).stdout == tha(*command, trace).stdout
