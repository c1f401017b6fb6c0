"""What `tha record --sample` costs a program, and the size of its trace against perf's."""

import os

from harness import benchmark

RATE = 1009


def sampling(bench, workload):
    if workload == "interpreter":
        sources = ["interpreter.c", "/usr/share/duktape/duktape.c"]
        command = [bench.compile(sources, flags=["-I/usr/share/duktape"]), bench.count(3_000_000)]
    else:
        command = [bench.compile(["loops.c"]), "busy", bench.count(4_000_000_000), len(os.sched_getaffinity(0))]
    perf = ["perf", "record", "-e", "cpu-clock", "-F", RATE, "--call-graph", "dwarf", "--no-buildid-cache"]
    runs = bench.race(
        {
            "plain": command,
            "tha": [bench.tha, "record", "--rate", RATE, "--", *command],
            "perf": [*perf, "--", *command],
        }
    )
    bench.show("plain", runs["plain"].wall, "s")
    bench.show("perf slows it by", (runs["perf"].wall / runs["plain"].wall - 1) * 100, "%")
    bench.check("tha slows it by", (runs["tha"].wall / runs["plain"].wall - 1) * 100, "%", at_most=3)
    bench.check("trace size, tha / perf", runs["tha"].size / runs["perf"].size, at_most=0.1)


for each in "interpreter", "every_core":
    benchmark(sampling, each)
