"""What is known about programs/gui/team.c, and how to hold the viewer's tables against those of tha."""

from pathlib import Path

from support import csv_rows

PROGRAM = "team"
MAIN = "thread team"
BUSY, STEADY, MODEST, SLIGHT, PATIENT = (
    f"thread {number} ({name})" for number, name in enumerate(["busy", "steady", "modest", "slight", "patient"], 1)
)
THREADS = [MAIN, BUSY, STEADY, MODEST, SLIGHT, PATIENT]


def as_tha_gives(shown: list[dict[str, str]], trace: Path, *command: object) -> list[dict[str, str]]:
    """The rows of a tha command, cut to the columns that the viewer shows."""
    return [{key: row[key] for key in shown[0]} for row in csv_rows(*command, trace)]
