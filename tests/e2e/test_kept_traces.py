"""A trace of each released format must read as it did. Never record these again, or change what they expect."""

import csv

import pytest
from support import SOURCE, one, table, tha

KEPT = sorted((SOURCE / "tests" / "traces").glob("format-*"))
# Functions' CPU times are left out: they are estimates, which a later release may improve.
TABLES = {
    "threads": "prof --level thread --columns process,thread,thread_name,calls,wall,cpu,mutex_wait,barrier_wait,sleep",
    "tree": "tree --columns process,thread,path,calls,mutex_wait,sleep,write_bytes,write_ops",
    "calls": "calls --min-time 10ms --columns thread,function,start,wall_incl,cpu_incl",
    "range": "prof --level thread --from 20ms --to 100ms --columns thread,wall,mutex_wait,sleep",
    "locks": "locks --columns lock,kind,acquisitions,contended,wait,max_wait,hold",
    "blame": "blame --columns lock,waiter,holder,wait",
}


def sorted_rows(text):
    return sorted(csv.reader(text.splitlines()))


@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.name)
@pytest.mark.parametrize("name", TABLES)
def test_tables_are_as_released(kept, name):
    result = tha(*TABLES[name].split(), "--format", "csv", kept / "recording")
    assert sorted_rows(result.stdout) == sorted_rows((kept / f"{name}.csv").read_text())


@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.name)
def test_values_known_from_the_program(kept):
    trace = kept / "recording"
    functions = table("prof", "--merge-threads", trace)
    # fibonacci(n) makes 2 F(n+1) - 1 calls; F(28) is 317,811 and F(27) is 196,418.
    assert one(functions, function="fibonacci")["calls"] == 2 * 317_811 - 1
    assert one(functions, function="write_zeros")["write_bytes"] == 100 * (3 + 418)
    assert one(table("locks", trace), lock="left")["acquisitions"] == 3
    # It was taken as the threads started and never released, and main slept 350 ms after that.
    assert one(table("locks", trace), lock="right")["hold"] == pytest.approx(350e6, rel=0.01)
    assert "deadlock" in tha("stacks", trace).stdout.lower()
