"""Running `tha record` and `tha control`: with perf refused, as another user, or on a cgroup of the test's own."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from .build import RUNTIME, THA
from .compilers import compile_program
from .processes import run, scratch_dir, wait_until

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}


def plain(name: str, *flags: str) -> Path:
    """A program of tests/programs/sampling that knows nothing of tha."""
    return compile_program(f"sampling/{name}.c", flags=flags, instrument=False, link=False)


def without_perf() -> list[Any]:
    """The start of a command line that runs tha where perf_event_open is refused."""
    return [plain("refuse-perf"), THA]


@cache
def _perf_works() -> bool:
    return bool(shutil.which("perf")) and run("perf", "stat", "-e", "cpu-clock:u", "true", status=None).returncode == 0


def need_perf() -> None:
    if not _perf_works():
        pytest.skip("perf is refused here")


@cache
def public_dir() -> Path:
    """A directory that the user nobody can write, with cli/tha and its runtime."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    directory = scratch_dir()
    for source in THA, RUNTIME:
        (directory / source.parent.name).mkdir()
        shutil.copy(source, directory / source.parent.name)
    directory.parent.chmod(0o711)
    directory.chmod(0o777)
    return directory


@contextmanager
def own_cgroup() -> Iterator[Path]:
    """A new cgroup below ours in the unified hierarchy."""
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    roots = [Path(mount[1]) for mount in mounts if mount[2] == "cgroup2"]
    ours = Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
    if os.geteuid() != 0 or not roots or not os.access(roots[0] / ours, os.W_OK):
        pytest.skip("cannot make a cgroup")
    cgroup = roots[0] / ours / f"tha-test-{os.getpid()}"
    cgroup.mkdir()
    try:
        yield cgroup
    finally:
        wait_until(lambda: not (cgroup / "cgroup.procs").read_text())
        cgroup.rmdir()
