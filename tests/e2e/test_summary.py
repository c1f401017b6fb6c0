"""tha summary's findings, the examples that show them, and tha io."""

import os
import shlex
from functools import cache

import pytest
from support import BUILD, compile_program, csv_rows, one, record, table, tha

EXAMPLES = {
    "philosophers": ("lock", ["forks[*]", "take_forks", "think"]),
    "pipeline": ("tiny_io", ["store_block", "1,048,576"]),
    "cache": ("lock", ["cache.lock", "refresh", "ask_server"]),
}


@cache
def example(name, *options):
    return record(BUILD / "examples" / name, *options, env={"THA_ALLOC": 1}).trace


@cache
def scene(name):
    return record(compile_program("blocking/troubles.c"), name).trace


def findings(trace):
    return [row for row in table("summary", trace) if row["section"] == "finding"]


def check_first_finding(trace, kind, words):
    first = findings(trace)[0]
    assert first["kind"] == kind
    for word in words:
        assert word in first["name"] + " " + first["text"]
    program, *arguments = shlex.split(first["command"])
    assert program == "tha"
    assert table(*arguments)
    return first


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_shows_its_problem(name):
    check_first_finding(example(name), *EXAMPLES[name])


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_fixed_example_does_not(name):
    assert EXAMPLES[name][0] not in [row["kind"] for row in findings(example(name, "--fixed"))]


def test_the_examples_move_every_metric():
    totals = [one(table("prof", "--level", "program", example(name))) for name in EXAMPLES]
    keys = """calls cpu mutex_wait join_wait sem_wait cond_wait rdlock_wait wrlock_wait barrier_wait futex_wait
              read_wait write_wait poll_wait sleep other_wait read_bytes read_ops write_bytes write_ops
              allocs alloc_bytes"""
    assert [key for key in keys.split() if not any(total[key] for total in totals)] == []


def test_imbalance():
    first = check_first_finding(scene("uneven"), "imbalance", ["step_done", "thread 2", "relax"])
    # Five rounds of 10, 80 and 10 ms would take the mean of those if they were even.
    assert first["time"] == pytest.approx(5 * (80e6 - 100e6 / 3), rel=0.15)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core leaves nothing idle")
def test_a_serial_stretch():
    check_first_finding(scene("serial"), "serial", ["merge", "thread troubles"])


def openmp_steps(serial, uneven, policy):
    program = compile_program("blocking/steps.c", flags=["-fopenmp"])
    return record(program, serial, uneven, env={"OMP_WAIT_POLICY": policy})


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core leaves nothing idle")
def test_many_short_serial_steps():
    run = openmp_steps(4, 0, "passive")
    check_first_finding(run.trace, "serial", ["update_bounds", "thread steps"])
    rows = table("locks", run.trace)
    # On a busy machine the worker is late to leave the region's last barrier.
    assert one(rows, lock="[OpenMP idle]")["wait"] + one(rows, kind="barrier")["wait"] >= 0.95 * run.measured["serial"]


def test_spinning_at_a_barrier_is_waiting():
    run = openmp_steps(0, 2, "active")
    # The barrier that ends each region comes on top, and is short unless the machine is busy.
    assert one(table("locks", run.trace), kind="barrier")["wait"] >= 0.95 * run.measured["at_barriers"]
    rows = table("blame", run.trace, "--by", "running")
    assert max(row["wait"] for row in rows if row["running"] == "solve") >= 0.9 * 100 * 1e6


def test_too_many_threads():
    core = min(os.sched_getaffinity(0))
    run = record("taskset", "-c", core, compile_program("blocking/troubles.c"), "crowd")
    check_first_finding(run.trace, "cores", ["1 core"])


def test_contention_in_a_run_of_set_length():
    check_first_finding(scene("timed_quarrel"), "lock", ["contender", "relax"])


def test_paused_time_is_no_part_of_the_run():
    trace = scene("paused_quarrel")
    check_first_finding(trace, "lock", ["quarreller", "relax"])
    recorded = one(table("prof", "--level", "thread", trace), thread="troubles")["wall"]
    assert sum(row["time"] for row in table("path", trace)) == pytest.approx(recorded, rel=0.05)


def test_many_short_pauses_are_no_part_of_the_path():
    trace = scene("flicker")
    path = table("path", trace)
    assert sum(row["time"] for row in path) == pytest.approx(one(table("prof", "--level", "program", trace))["wall"], rel=0.01)
    worked = one(table("prof", trace), function="work_briefly")["wall"]
    assert one(path, function="work_briefly")["time"] == pytest.approx(worked, rel=0.05)
    assert "of it paused" in tha("summary", trace).stdout


def test_a_semaphore_used_as_a_lock():
    check_first_finding(scene("semaphore_lock"), "lock", ["gate", "gate_user"])


@pytest.mark.parametrize("name", ["even", "idle_pool", "alone", "harmless_quarrel", "files"])
def test_a_healthy_program_has_no_finding(name):
    assert findings(scene(name)) == []
    assert "No findings" in tha("summary", scene(name)).stdout


def test_the_figures_are_those_of_prof():
    trace = example("cache")
    rows = table("summary", trace)
    program = one(table("prof", "--level", "program", trace))
    assert one(rows, section="run", name="threads")["value"] == 6
    assert one(rows, name="cores_used")["value"] == pytest.approx(program["cpu"] / program["wall"], abs=0.01)
    assert one(rows, section="state", name="rdlock_wait")["time"] == program["rdlock_wait"]
    top = table("prof", "--merge-threads", trace)[0]
    assert one(rows, section="function", name=top["function"])["time"] == top["cpu"]


@pytest.mark.parametrize("width", [40, 80, 200])
def test_it_fits_one_screen(width):
    traces = [example(name) for name in EXAMPLES] + [scene("uneven"), scene("semaphore_lock")]
    assert tha("summary", *traces, env={"COLUMNS": width}).stdout.count("\n") <= 50


def test_io_by_file():
    rows = table("io", scene("files"))
    keys = ("write_ops", "write_bytes", "read_ops", "read_bytes")
    (file,) = [row for row in rows if row["file"].endswith("/=out put.txt")]
    assert [file[key] for key in keys] == [101, 1003, 1, 40]
    assert sorted(file["function"].split(", ")) == ["add_footer", "load", "save"]
    assert [one(rows, kind="pipe", write_ops=100)[key] for key in keys] == [100, 1000, 1, 25]
    assert [one(rows, kind="socket")[key] for key in keys] == [1, 3, 0, 0]


def test_io_by_function():
    rows = csv_rows("io", "--by", "function", scene("files"))
    assert one(rows, kind="file", function="add_footer")["write_bytes"] == "3"
    rows = csv_rows("io", "--function", "load", "--sort", "read_bytes", scene("files"))
    assert [row["read_bytes"] for row in rows] == ["40", "25"]
