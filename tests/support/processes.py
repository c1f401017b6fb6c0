"""Running commands and traced programs."""

import atexit
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from . import targets

# Only there to turn a hang into a failure: far above what a loaded machine needs.
TIMEOUT = 300

# Settings of the person running the tests that would change what the tests see.
_AMBIENT = ("THA_", "LC_", "LANG", "DISPLAY", "WAYLAND_DISPLAY", "COLUMNS", "NO_COLOR", "DEBUGINFOD_URLS",
            "LD_LIBRARY_PATH", "MALLOC_PERTURB_")  # fmt: skip


@cache
def _scratch_root() -> Path:
    root = tempfile.mkdtemp(prefix="tha-tests-")
    atexit.register(shutil.rmtree, root, ignore_errors=True)
    return Path(root)


def scratch_dir() -> Path:
    """A new empty directory, removed when the test run ends."""
    return Path(tempfile.mkdtemp(dir=_scratch_root()))


def clean_env(extra: dict[str, Any] | None = None) -> dict[str, str]:
    """The environment with no tha settings and no display, in a UTF-8 locale, plus `extra`."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(_AMBIENT)}
    env["LANG"] = "C.UTF-8"
    return env | {name: str(value) for name, value in (extra or {}).items()}


def _argv(command: tuple[Any, ...]) -> list[str]:
    words = [os.fsdecode(word) if isinstance(word, bytes) else str(word) for word in command]
    return targets.current.launcher(words[0]) + words


def run(*command: Any, status: int | None = 0, env: dict[str, Any] | None = None, timeout: float = TIMEOUT,
        **options: Any) -> subprocess.CompletedProcess[str]:  # fmt: skip
    """Runs a command to its end and checks its exit status (negative for a signal, None for any).

    Output is captured as text; bytes that are not UTF-8 become surrogates. `options` go to subprocess.run.
    """
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    result = subprocess.run(_argv(command), env=clean_env(env), timeout=timeout, encoding="utf-8",
                            errors="surrogateescape", check=False, **options)  # fmt: skip
    assert status is None or result.returncode == status, (
        f"{' '.join(result.args)} gave status {result.returncode}, not {status}:\n"
        f"{(result.stdout or '')[-2000:]}{(result.stderr or '')[-4000:]}"
    )
    return result


@contextmanager
def started(*command: Any, env: dict[str, Any] | None = None, **options: Any) -> Iterator[subprocess.Popen[str]]:
    """Runs a command in the background, with pipes to its stdin and stdout, and kills it on leaving."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | options
    with subprocess.Popen(_argv(command), env=clean_env(env), encoding="utf-8", errors="surrogateescape",
                          **options) as process:  # fmt: skip
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition: Callable[[], Any], timeout: float = 60) -> Any:
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s: {condition}"
        time.sleep(0.02)
    return value


def traces_in(directory: Path) -> list[Path]:
    """The tha.PID directories directly in `directory`."""
    return sorted(path for path in Path(directory).glob("tha.[0-9]*") if path.is_dir())


@dataclass
class Recording:
    """A finished run of a traced program, and the directory that it ran in."""

    directory: Path
    returncode: int
    stdout: str
    stderr: str

    @property
    def traces(self) -> list[Path]:
        return traces_in(self.directory)

    @property
    def trace(self) -> Path:
        assert len(self.traces) == 1, f"expected one trace, found {self.traces}; stderr: {self.stderr}"
        return self.traces[0]

    @property
    def measured(self) -> Any:
        """What the program measured for itself and printed as JSON."""
        return json.loads(self.stdout)


def record(*command: Any, cwd: Path | None = None, **options: Any) -> Recording:
    """Runs a traced program, by default in a new directory. `options` are those of run()."""
    directory = cwd or scratch_dir()
    result = run(*command, cwd=directory, **options)
    return Recording(directory, result.returncode, result.stdout, result.stderr)
