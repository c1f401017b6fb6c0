"""tha diff, on runs whose differences are set by their arguments."""

from xml.etree import ElementTree

import pytest
from support import compile_program, compile_source, one, record, table, tha
from support.profiles import MS, whole


def stages(*args, toolchain="gcc", output="stages", extra=None):
    flags = [f"-DEXTRA={extra}"] if extra else []
    return record(compile_program("tools/stages.c", toolchain, flags=flags, output=output), *args)


@pytest.fixture(scope="module")
def base():
    return stages(40, 100, 50, output="old-build", extra="retired")


@pytest.fixture(scope="module")
def slower():
    """Another compiler and another name, with parse four times as slow."""
    return stages(160, 100, 400, toolchain="clang", output="new-build", extra="added")


def diff(first, second, *options):
    return table("diff", first.trace, second.trace, *options)


def test_amounts_are_what_the_programs_measured(base, slower):
    rows = diff(base, slower)
    for name in ("parse", "render"):
        row = one(rows, function=name)
        assert row["base"] == pytest.approx(base.measured[name], rel=0.03)
        assert row["new"] == pytest.approx(slower.measured[name], rel=0.03)
        assert row["delta"] == row["new"] - row["base"]

    base_total, new_total = whole(base.trace)["cpu"], whole(slower.trace)["cpu"]
    assert sum(row["delta"] for row in rows) == new_total - base_total
    parse = one(rows, function="parse")
    assert parse["delta_pct"] == pytest.approx(100 * parse["delta"] / base_total, abs=0.01)
    assert parse["change_pct"] == pytest.approx(100 * parse["delta"] / (new_total - base_total), abs=0.01)


def test_rows_of_one_run_are_kept(base, slower):
    rows = diff(base, slower, "--metric", "calls")
    keys = ("base", "new", "delta", "only_in")
    assert [one(rows, function="retired")[key] for key in keys] == [1, 0, -1, "base"]
    assert [one(rows, function="added")[key] for key in keys] == [0, 1, 1, "new"]
    assert [one(rows, function="step")[key] for key in keys] == [7, 7, 0, None]
    assert [row["function"] for row in diff(base, slower, "--function", "retired")] == ["retired"]


@pytest.mark.parametrize("way", ["time", "total", "throughput=100:250"])
def test_the_slowdown_is_first_under_each_normalisation(base, way):
    slow = stages(800, 100, 50, output="old-build", extra="retired")
    before, after = whole(base.trace), whole(slow.trace)
    factor = {"time": before["wall"] / after["wall"], "total": before["cpu"] / after["cpu"]}.get(way, 0.4)
    plain, scaled = diff(base, slow)[0], diff(base, slow, "--normalize", way)[0]
    assert plain["function"] == scaled["function"] == "parse"
    assert scaled["base"] == plain["base"]
    assert scaled["new"] == pytest.approx(plain["new"] * factor, abs=1)


def test_by_thread(base, slower):
    rows = diff(base, slower, "--by", "thread")
    assert [row["only_in"] for row in rows] == [None] * 3
    assert rows[0]["thread_name"] == "parser"
    assert rows[0]["delta"] == pytest.approx(slower.measured["parse"] - base.measured["parse"], rel=0.03)


def test_by_module(base, slower):
    row = one(diff(base, slower, "--by", "module", "--metric", "calls"), module="new-build")
    assert (row["base"], row["new"]) == (13, 13)


def test_by_lock(base, slower):
    row = one(diff(base, slower, "--by", "lock"), lock="ledger")
    waits = [one(table("locks", run.trace), lock="ledger")["wait"] for run in (base, slower)]
    assert [row["base"], row["new"]] == waits
    assert row["new"] > 200 * MS
    row = one(diff(base, slower, "--by", "lock", "--metric", "acquisitions"), lock="ledger")
    assert (row["base"], row["new"]) == (8, 8)


def test_overloads_match_their_own_kind():
    source = """
        void put(int) {}
        void put(double) {}
        int main() {
            for (int i = 0; i < DOUBLES; i++) put(1.0);
            for (int i = 0; i < 3; i++) put(1);
        }
    """
    runs = [record(compile_source(source, name="put.cc", flags=[f"-DDOUBLES={count}"])) for count in (0, 5)]
    rows = diff(*runs, "--metric", "calls", "--signatures")
    assert [(row["function"], row["base"], row["new"]) for row in rows if "put" in row["function"]] == [
        ("put(double)", 0, 5),
        ("put(int)", 3, 3),
    ]


@pytest.mark.parametrize(
    "options, status",
    [
        (["--fail-over", "20"], 3),
        (["--fail-over", "500%"], 0),
        (["--fail-over", "20", "--function", "render"], 0),
        (["--fail-over", "200", "--function", "parse"], 3),
        (["--fail-over", "15", "--normalize", "total"], 3),
        (["--fail-over", "20", "--normalize", "throughput=1:4"], 0),
    ],
)
def test_fail_over(base, slower, options, status):
    result = tha("diff", base.trace, slower.trace, *options, status=status)
    assert "cpu went from" in result.stdout
    assert ("regression" in result.stderr) == (status != 0)


def test_an_improvement_or_no_change_never_fails(base, slower):
    assert "down" in tha("diff", slower.trace, base.trace, "--fail-over", "0").stdout
    assert {row["delta"] for row in diff(base, base, "--fail-over", "0")} == {0}


def test_picture(base, slower, tmp_path):
    tha("diff", base.trace, slower.trace, "-o", "change.svg", "--size", "800x300")
    assert ElementTree.parse(tmp_path / "change.svg").getroot().get("viewBox") == "0 0 800 300"


@pytest.mark.parametrize(
    "options, mention",
    [
        (["--by", "file"], "module"),
        (["--metric", "speed"], "cpu"),
        (["--metric", "cpu,wall"], "one metric"),
        (["--by", "lock", "--metric", "cpu"], "acquisitions"),
        (["--normalize", "size"], "throughput"),
        (["--normalize", "throughput"], "throughput=1000:1250"),
        (["--normalize", "throughput=0:5"], "above zero"),
        (["--fail-over", "much"], "percentage"),
        (["third"], "two runs"),
    ],
)
def test_a_wrong_call_gets_one_line(base, options, mention):
    result = tha("diff", base.trace, base.trace, *options, status=2)
    assert result.stdout == "" and result.stderr.count("\n") == 1 and mention in result.stderr


def test_runs_with_nothing_in_common(base):
    stranger = record(compile_source("void other(void) {} int main(void) { other(); }"))
    result = tha("diff", base.trace, stranger.trace, status=1)
    assert result.stderr.count("\n") == 1 and "nothing in common" in result.stderr
