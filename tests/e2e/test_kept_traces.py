"""A trace of each released format must read as it did. Never record these again, or change what they expect.

They are of traces/sample.c under THA_ALLOC=1: instrumented, and as it is under `tha record --rate 5000`.
"""

import csv

import pytest
from support import SOURCE, one, table, tha
from support.profiles import MS, functions

KEPT = sorted((SOURCE / "tests" / "traces").glob("format-*"))
WAITS = "mutex_wait,join_wait,sem_wait,cond_wait,rdlock_wait,barrier_wait,read_wait,poll_wait,sleep"
# Functions' CPU times are left out: they are estimates, which a later release may improve.
TABLES = {
    "threads": f"prof --level thread --columns process,thread,thread_name,calls,samples,wall,cpu,{WAITS}",
    "tree": f"tree --columns process,thread,path,calls,samples,{WAITS},write_bytes,write_ops,allocs,alloc_bytes",
    "calls": "calls --min-time 10ms --columns thread,function,start,wall_incl,cpu_incl",
    "range": "prof --level thread --from 20ms --to 150ms --columns thread,wall,mutex_wait,sleep",
    "locks": "locks --columns lock,kind,acquisitions,contended,wait,max_wait,hold",
    "blame": "blame --columns lock,waiter,holder,wait",
    "io": "io --columns file,kind,read_bytes,read_ops,write_bytes,write_ops,read_wait",
}

each_kept = pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.name)


def sorted_rows(text):
    return sorted(csv.reader(text.splitlines()))


@each_kept
@pytest.mark.parametrize("name", TABLES)
def test_tables_are_as_released(kept, name):
    result = tha(*TABLES[name].split(), "--format", "csv", kept / "recording")
    assert sorted_rows(result.stdout) == sorted_rows((kept / f"{name}.csv").read_text())


@each_kept
def test_values_known_from_the_program(kept):
    trace = kept / "recording"
    profile = functions(trace)
    # fibonacci(n) makes 2 F(n+1) - 1 calls; F(33) is 3,524,578 and F(32) is 2,178,309.
    assert profile["fibonacci"]["calls"] == (None if "sampled" in kept.name else 2 * 3_524_578 - 1)
    assert profile["fibonacci"]["cpu"] == max(row["cpu"] for name, row in profile.items() if name != "[tracer]")
    # Five more writes fell in the pause.
    assert profile["write_zeros"]["write_bytes"] == 100 * (3 + 309)
    assert (profile["allocate"]["allocs"], profile["allocate"]["alloc_bytes"]) == (7, 7000)
    for wait in "rdlock_wait", "sem_wait", "cond_wait", "read_wait", "poll_wait":
        assert profile["be_patient"][wait] == pytest.approx(10 * MS, rel=0.05)
    assert one(table("locks", trace), lock="left")["acquisitions"] == 3
    # It was taken as the threads started and never released, and main slept 350 ms after that.
    assert one(table("locks", trace), lock="right")["hold"] == pytest.approx(350 * MS, rel=0.01)
    assert "deadlock" in tha("stacks", trace).stdout.lower()
