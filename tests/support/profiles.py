"""The shapes in which tests look at a trace's profile."""

from collections import Counter
from pathlib import Path
from typing import Any

import pytest

from .processes import Recording
from .reports import Row, csv_rows, one, report, table
from .runtime import json_lines

MS = 1_000_000
STATES = ("cpu", "sync_wait", "read_wait", "write_wait", "poll_wait", "sleep", "other_wait")


def _calls_by(key: str, rows: list[dict[str, str]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for row in rows:
        counts[row[key].removeprefix("[thread];")] += int(row["calls"] or 0)
    return +counts


def calls(*args: Any) -> dict[str, int]:
    """Calls by function, over all threads."""
    return dict(_calls_by("function", csv_rows("prof", *args)))


def paths(*args: Any) -> dict[str, int]:
    """Calls by path, such as "main;load;parse", over all threads."""
    return dict(_calls_by("path", csv_rows("tree", *args)))


def functions(*args: Any) -> dict[str, Row]:
    """Each function's metrics, over all threads."""
    return {row["function"]: row for row in table("prof", "--merge-threads", *args)}


def threads(*args: Any) -> list[Row]:
    return table("prof", "--level", "thread", *args)


def whole(*args: Any) -> Row:
    """The program's metrics."""
    return one(table("prof", "--level", "program", *args))


def notes(*args: Any) -> str:
    return "\n".join(report("prof", *args)["notes"])


def assert_adds_up(trace: Path) -> None:
    """Each thread's states add up to its wall time, and its functions to the thread."""
    own: Counter[tuple[Any, ...]] = Counter()
    for row in table("prof", trace):
        own.update({(row["process"], row["thread"], state): row[state] for state in STATES})
    for thread in threads(trace):
        assert sum(thread[state] for state in STATES) == pytest.approx(thread["wall"], rel=0.01)
        for state in STATES:
            in_functions = own[thread["process"], thread["thread"], state]
            assert in_functions == pytest.approx(thread[state], abs=thread["wall"] / 100), (thread["thread"], state)


def assert_expected_waits(recording: Recording, at_least: int) -> None:
    """Every wait that the program measured with EXPECT_WAIT is in the profile, within 3%."""
    expected = {(line["function"], line["metric"]): line["value"] for line in json_lines(recording)}
    profile = functions(recording.trace)
    assert len(expected) >= at_least
    # A lock that spins is never off the processor, and 3% of nothing is finer than the program's clocks can be read.
    measured = {(name, metric): profile[name][metric] for name, metric in expected}
    assert measured == pytest.approx(expected, rel=0.03, abs=0.1 * MS)
    assert_adds_up(recording.trace)
