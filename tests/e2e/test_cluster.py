"""Many processes in one directory: a real Open MPI job, and traces brought together from several hosts."""

import json
import os
import shutil
import socket
import struct

import pytest
from support import PROGRAMS, compile_source, one, record, scratch_dir, table, tha, traces_in
from support.profiles import MS, calls
from support.runtime import json_lines

RANKS = 4


@pytest.fixture(scope="module")
def job():
    program = scratch_dir() / "ranks"
    tha("cc", "mpicc", "-O2", f"-I{PROGRAMS}", PROGRAMS / "tools/ranks.c", "-o", program)
    shared = scratch_dir()
    options = ["--oversubscribe", "--mca", "btl", "self,vader", "--mca", "plm", "isolated"]
    options += ["--allow-run-as-root"] * (os.geteuid() == 0)
    recording = record("mpirun", *options, "-n", RANKS, "-x", f"THA_DIR={shared}", program)
    return shared, sorted(json_lines(recording), key=lambda line: line["rank"])


def test_every_rank_has_a_trace_with_its_host(job):
    shared, ranks = job
    assert len(traces_in(shared)) == RANKS
    rows = table("prof", "--level", "process", shared)
    assert sorted((row["rank"], row["process"], row["host"]) for row in rows) == [
        (line["rank"], line["pid"], socket.gethostname()) for line in ranks
    ]
    assert calls(shared, "--process", "rank:2")["solve"] == 3


def test_ranks_are_aligned_in_time(job):
    shared, ranks = job
    meetings = {row["rank"]: row for row in table("calls", "--function", "meet", shared)}
    # Each rank read one clock during its call, so one offset must put every reading inside its call.
    earliest = max(line["met"] - meetings[line["rank"]]["start"] - meetings[line["rank"]]["wall_incl"] for line in ranks)
    latest = min(line["met"] - meetings[line["rank"]]["start"] for line in ranks)
    assert earliest <= latest + MS


def test_spread_across_ranks(job):
    solve = one(table("prof", "--merge-threads", job[0]), function="solve")
    assert solve["calls"] == 1 + 2 + 3 + 4
    assert [solve[f"cpu_{part}"] for part in ("min", "mean", "max")] == pytest.approx([10 * MS, 25 * MS, 40 * MS], rel=0.03)


def test_equal_pids_on_two_hosts_stay_apart(tmp_path):
    program = compile_source("void work(void) {} int main(void) { work(); }")
    trace = record(program, env={"OMPI_COMM_WORLD_RANK": 0}).trace
    first = shutil.copytree(trace, tmp_path / trace.name)
    second = shutil.copytree(trace, f"{first}.2")
    with open(f"{second}/trace", "r+b") as file:  # struct tha_file_header's rank and host
        os.pwrite(file.fileno(), struct.pack("<i", 1), 24)
        os.pwrite(file.fileno(), b"other-node\0", 128)

    rows = table("prof", "--level", "process", tmp_path)
    assert sorted((row["rank"], row["host"]) for row in rows) == [(0, socket.gethostname()), (1, "other-node")]
    assert calls(tmp_path) == {"main": 2, "work": 2}
    events = tha("export", "--format", "chrome", tmp_path).stdout
    assert len({event["pid"] for event in json.loads(events)["traceEvents"]}) == 2
