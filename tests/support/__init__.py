"""Helpers for tests that compile a program, trace it and read the reports.

    def test_calls_are_exact(toolchain):
        run = record(compile_program("loop.c", toolchain), 1000)
        assert one(table("prof", run.trace), function="step")["calls"] == 1000
"""

from .build import BUILD, PROGRAMS, RUNTIME, RUNTIME_DIR, SOURCE, THA, THA_GUI
from .compilers import C_TOOLCHAINS, CXX_TOOLCHAINS, Toolchain, compile_program, compile_source
from .processes import Recording, clean_env, record, run, scratch_dir, started, traces_in, wait_until
from .reports import csv_rows, one, report, table, tha

__all__ = [
    "BUILD", "PROGRAMS", "RUNTIME", "RUNTIME_DIR", "SOURCE", "THA", "THA_GUI",
    "C_TOOLCHAINS", "CXX_TOOLCHAINS", "Toolchain", "compile_program", "compile_source",
    "Recording", "clean_env", "record", "run", "scratch_dir", "started", "traces_in", "wait_until",
    "csv_rows", "one", "report", "table", "tha",
]  # fmt: skip
