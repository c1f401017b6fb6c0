"""One desktop and one set of traces for the whole run."""

from collections.abc import Iterator
from pathlib import Path

import pytest
from desktop import Desktop, open_desktop
from support import compile_program, record
from viewer import Viewer, open_viewer


@pytest.fixture(scope="session")
def desktop() -> Iterator[Desktop]:
    with open_desktop() as opened:
        yield opened


@pytest.fixture(scope="session")
def team() -> Path:
    """A trace of programs/gui/team.c."""
    return record(compile_program("gui/team.c")).trace


@pytest.fixture
def viewer(desktop: Desktop, team: Path) -> Iterator[Viewer]:
    with open_viewer(desktop, team) as opened:
        yield opened
