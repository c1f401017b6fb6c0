#!/usr/bin/env python3
"""Runs the benchmarks and prints each figure beside its target. Only an error fails the run, as timing is noisy."""

import argparse
import importlib
import sys
import tempfile
import traceback
from pathlib import Path

sys.dont_write_bytecode = True
harness = importlib.import_module("harness")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, epilog="example: tests/bench/run.py --scale 0.1 hot_call")
    parser.add_argument("names", nargs="*", help="run the benchmarks whose name contains one of these")
    parser.add_argument("--build", type=Path, default=harness.SOURCE_ROOT / "build", help="Meson's build directory")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every input's size; targets are for 1")
    parser.add_argument("--rounds", type=int, default=5, help="how often each contender runs")
    parser.add_argument("--quick", action="store_true", help="only try them out: --scale 0.002 --rounds 1")
    parser.add_argument("--list", action="store_true", help="print the names")
    options = parser.parse_args()
    if options.quick:
        options.scale, options.rounds = 0.002, 1
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        importlib.import_module(path.stem)
    options.chosen = [each for each in harness.BENCHMARKS if any(name in each for name in options.names or [""])]
    if not options.chosen:
        parser.error("no such benchmark; there are " + ", ".join(harness.BENCHMARKS))
    return options


def main():
    options = parse_arguments()
    build = options.build.resolve()
    missed, failed = [], []
    for name in options.chosen:
        print(name, flush=True)
        if options.list:
            continue
        with tempfile.TemporaryDirectory(prefix="bench-", dir=build) as scratch:
            bench = harness.Bench(build, Path(scratch), options.scale, options.rounds)
            try:
                harness.BENCHMARKS[name](bench)
            except Exception:
                traceback.print_exc()
                failed.append(name)
        missed += [f"{name}: {label}" for label in bench.missed]
    for verdict, names in ("missed", missed), ("failed", failed):
        for name in names:
            print(verdict, name)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
