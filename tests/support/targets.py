"""What test programs are compiled for and run on. tha itself always runs natively.

A test module that sets `current` (with monkeypatch) can run other modules' tests on another target.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .build import RUNTIME_DIR


@dataclass(frozen=True)
class Target:
    runtime_dir: Path = RUNTIME_DIR
    # The command for a compiler's usual name.
    compiler: Callable[[str], list[str]] = lambda name: [name]
    # What must come before a program in a command line.
    launcher: Callable[[str], list[str]] = lambda program: []


current = Target()
