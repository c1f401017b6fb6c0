"""Building and running the programs that test the runtime."""

import json
from pathlib import Path
from typing import Any

import pytest

from .compilers import compile_program
from .processes import Recording, record, run


def build(source: str, toolchain: Any = None, *flags: Any, **options: Any) -> Path:
    """Compiles a program of tests/programs/runtime."""
    return compile_program(Path("runtime") / source, toolchain, flags=flags, **options)


def quiet(*command: Any, **options: Any) -> Recording:
    """Records a run in which the runtime has nothing to complain of."""
    recording = record(*command, **options)
    assert recording.stderr == ""
    return recording


def in_namespaces(*options: str) -> list[str]:
    """A command prefix that gives a program namespaces of its own; skips the test where that is refused."""
    command = ["unshare", "--user", "--map-root-user", *options]
    if run(*command, "true", status=None).returncode:
        pytest.skip("user namespaces are not allowed here")
    return command


def json_lines(recording: Recording) -> list[dict[str, Any]]:
    return [json.loads(line) for line in recording.stdout.splitlines()]
