"""Running tha and reading its tables."""

import csv
import io
import json
import subprocess
from typing import Any

from .build import THA
from .processes import run

Row = dict[str, Any]


def tha(*args: Any, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs tha. `options` are those of run(): the exit status must be 0 unless `status` says otherwise."""
    return run(THA, *args, **options)


def report(*args: Any, **options: Any) -> dict[str, Any]:
    """A report's JSON: {"rows": [...], "notes": [...]}."""
    return json.loads(tha(*args, "--format", "json", **options).stdout)


def table(*args: Any, **options: Any) -> list[Row]:
    """A report's rows, from its JSON: numbers are numbers, times are nanoseconds, and blanks are None."""
    return report(*args, **options)["rows"]


def csv_rows(*args: Any, **options: Any) -> list[dict[str, str]]:
    """A report's rows, from its CSV: every value is a string."""
    return list(csv.DictReader(io.StringIO(tha(*args, "--format", "csv", **options).stdout)))


def one(rows: list[Row], **wanted: Any) -> Row:
    """The only row that has the wanted values, compared as text."""
    found = [row for row in rows if all(str(row[key]) == str(value) for key, value in wanted.items())]
    seen = [{key: row[key] for key in wanted} for row in rows[:40]]
    assert len(found) == 1, f"{len(found)} rows have {wanted}, among {seen}"
    return found[0]
