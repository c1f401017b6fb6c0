"""Threaded programs from Debian's packages pass their own checks when instrumented."""

from pathlib import Path

import pytest
from support import compile_program, record, table
from support.profiles import assert_adds_up, threads, whole
from support.runtime import quiet

GOOGLETEST = Path("/usr/src/googletest/googletest")
CONCURRENT_QUEUE = Path("/usr/share/doc/libconcurrentqueue-dev/examples")


def googletest(test, *more):
    include = [f"-I{GOOGLETEST}", f"-I{GOOGLETEST}/include"]
    library = compile_program(GOOGLETEST / "src/gtest-all.cc", opt="-O0", flags=["-c", *include], link=False)
    return compile_program(GOOGLETEST / "test" / test, opt="-O0", flags=[library, *more, *include])


def test_googletest_stress_test():
    recording = record(googletest("gtest_stress_test.cc"))
    assert recording.stdout.endswith("PASS\n")
    workers = [row for row in table("prof", recording.trace) if row["function"].endswith("::ManyAsserts")]
    assert [row["calls"] for row in workers] == [1] * 50
    assert_adds_up(recording.trace)


def test_googletest_death_tests():
    """They fork, clone, exec and crash, with and without threads."""
    recording = record(googletest("googletest-death-test-test.cc", GOOGLETEST / "src/gtest_main.cc"))
    assert "[  PASSED  ]" in recording.stdout
    assert whole(recording.directory)["calls"] > 100_000


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("test", ["test2.cpp", "test3.cpp"])
def test_concurrent_queue(test, compiler):
    trace = quiet(compile_program(CONCURRENT_QUEUE / test, compiler, opt="-O1")).trace
    assert len(threads(trace)) == 21
    assert_adds_up(trace)
