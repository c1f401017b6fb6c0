"""The real viewer under Xvfb, on large traces: waits for its views, frames, main-thread blocks and memory."""

import json

from bench_frames import TRACES
from harness import SOURCE_ROOT, Command, benchmark

SIZES = {"calls": 100_000_000, "contexts": 1_000_000, "depth": 1_000_000, "locks": 1_000_000, "files": 20_000,
         "milliseconds": 30_000, "processes": 1000}  # fmt: skip
VIEWED = {shape: (shape, size, {}) for shape, size in SIZES.items()} | TRACES


def viewer(bench, name):
    shape, size, env = VIEWED[name]
    program = bench.compile(["shapes.c", "functions.c"], "tha", flags=["-O0"])
    trace = bench.run(Command([program, shape, bench.count(size)], env))
    command = Command([SOURCE_ROOT / "tests/gui/measure.py", trace.directory], {"THA_TEST_BUILD": str(bench.build)})
    result = json.loads(bench.run(command).output)
    bench.check("usable after", result["usable"], "s", at_most=1)
    slowest = max(result["waits"], key=result["waits"].get)
    bench.show(f"longest wait for a view ({slowest})", result["waits"][slowest], "s")
    for key, label, limit in ("frames", "costliest median frame", 16), ("blocks", "longest main-thread block", 100):
        page = max(result[key], key=result[key].get)
        bench.check(f"{label} ({page})", result[key][page] * 1e3, "ms", at_most=limit)
    bench.check("memory", result["memory"] / 2**20, "MB", at_most=500)


for each in VIEWED:
    benchmark(viewer, each)
