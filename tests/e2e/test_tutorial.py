"""The tutorial's commands run, and print the headings that it shows."""

import os
import re
from pathlib import Path

from support import SOURCE, THA, run


def words(line):
    return " ".join(line.split())


def test_the_tutorial():
    Path("examples").symlink_to(SOURCE / "examples")
    page = (SOURCE / "man" / "tha-tutorial.7.md").read_text()
    steps = re.findall(r"^    \$ (.*)\n((?:    (?!\$).*\n|\n)*)", page, re.M)
    assert len(steps) >= 8
    for command, shown in steps:
        printed = run("sh", "-c", command, env={"PATH": f"{THA.parent}:{os.environ['PATH']}"}).stdout
        # Numbers, and so findings, depend on the machine.
        headings = [words(line) for line in shown.splitlines() if re.fullmatch(r" *[A-Z][A-Za-z ]+", line)]
        assert set(headings) <= set(map(words, printed.splitlines())), command
