"""Compiling test programs against the built runtime. Each variant is compiled once in a test run."""

import textwrap
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from . import targets
from .build import PROGRAMS, SOURCE
from .processes import run, scratch_dir


class Toolchain(NamedTuple):
    compiler: str
    opt: str = "-O2"

    def __str__(self) -> str:
        return self.compiler + self.opt


C_TOOLCHAINS = [Toolchain(compiler, opt) for compiler in ("gcc", "clang") for opt in ("-O0", "-O2")]
CXX_TOOLCHAINS = [Toolchain(compiler, opt) for compiler in ("g++", "clang++") for opt in ("-O0", "-O2")]

_DEFAULT_COMPILERS = {".c": "gcc", ".cc": "g++", ".cpp": "g++", ".f90": "gfortran"}


def compile_program(source: str | Path, toolchain: Toolchain | str | None = None, *, opt: str | None = None,
                    flags: Iterable[Any] = (), instrument: bool = True, link: bool = True,
                    output: str | None = None) -> Path:  # fmt: skip
    """Compiles a file (relative to tests/programs) with -g -pthread, and returns the result. Do not modify it.

    `toolchain` is a Toolchain or a compiler's name; by default the GNU compiler for the file's suffix, at -O2.
    `flags` come after the source, so they may name libraries and more sources.
    `instrument` adds -finstrument-functions, and `link` adds -ltha.
    """
    path = PROGRAMS / source
    if not isinstance(toolchain, Toolchain):
        toolchain = Toolchain(toolchain or _DEFAULT_COMPILERS[path.suffix])
    target = targets.current
    command = [*target.compiler(toolchain.compiler), opt or toolchain.opt, "-g", "-pthread", f"-I{PROGRAMS}",
               f"-idirafter{SOURCE / 'libtha' / 'runtime'}"]  # fmt: skip
    if instrument:
        command.append("-finstrument-functions")
    command += [path, *flags]
    if link:
        command += [f"-L{target.runtime_dir}", f"-Wl,-rpath,{target.runtime_dir}", "-ltha"]
    return _compile(tuple(command), output or path.stem)


def compile_source(text: str, toolchain: Toolchain | str | None = None, *, name: str = "program.c",
                   **options: Any) -> Path:  # fmt: skip
    """Like compile_program, for source text. The suffix of `name` gives the language."""
    return compile_program(_source_file(text, name), toolchain, **options)


@cache
def _source_file(text: str, name: str) -> Path:
    path = scratch_dir() / name
    path.write_text(textwrap.dedent(text), errors="surrogateescape")
    return path


@cache
def _compile(command: tuple[Any, ...], output: str) -> Path:
    directory = scratch_dir()
    run(*command, "-o", directory / output, cwd=directory)
    return directory / output
