"""Laying out and painting frames of every chart, on traces that are large in different ways."""

import csv
import io

from harness import Command, benchmark

UNFOLDED = {"THA_FOLD": "0", "THA_MAX_SIZE": "16G"}
TRACES = {
    "threads": ("threads", 2000, {}),
    "functions": ("functions", 50_000, {}),
    "waits": ("waits", 500_000, {}),
    "gigabyte": ("calls", 180_000_000, UNFOLDED),
}


def frames(bench, name):
    shape, size, env = TRACES[name]
    program = bench.compile(["shapes.c", "functions.c"], "tha", flags=["-O0"])
    trace = bench.run(Command([program, shape, bench.count(size)], env))
    run = bench.run([bench.build / "tests/bench/frames", trace.directory])
    bench.show("trace", trace.size / 2**20, "MB")
    for row in csv.DictReader(io.StringIO(run.output)):
        bench.show(f"{row['chart']}: median frame", float(row["median"]), "ms")
        bench.check(f"{row['chart']}: worst frame", float(row["worst"]), "ms", at_most=16)
        bench.check(f"{row['chart']}: worst action", float(row["action"]), "ms", at_most=100)
    bench.check("memory", run.memory / 2**20, "MB", at_most=500)


for each in TRACES:
    benchmark(frames, each)
