"""The share of self time that a tracer gives to the wrong function, judged by perf on the uninstrumented build."""

import collections
import re
import statistics

from bench_recording import PROGRAMS, uftrace_report
from harness import benchmark

# A function that is inlined all the same would be a row for the tracers and not for perf.
NO_INLINING = ["-fno-inline", "-Dalways_inline=unused", "-DSTBI_NO_SIMD"]
PERF_SAMPLES = 15_000
UFTRACE_UNITS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9, "m": 60e9}


def shares(amounts):
    """(symbol, amount) pairs as shares by function. gcc's clones are joined, and the forms of a C++ constructor."""
    totals = collections.Counter()
    for name, amount in amounts:
        totals[re.sub(r"([CD])[012]([EI])", r"\1\2", name.split(".")[0])] += amount
    return {name: amount / totals.total() for name, amount in totals.items()}


def error(ours, truth):
    return sum(abs(ours.get(name, 0) - truth.get(name, 0)) for name in ours.keys() | truth.keys()) / 2


def perf_samples(bench, command):
    run = bench.run(["perf", "record", "--no-buildid-cache", "-e", "cpu-clock:u", "-F", 20_000, *command.argv])
    script = bench.run(["perf", "script", "-i", run.directory / "perf.data", "--no-demangle", "-F", "ip,sym,dso"])
    return [(name, 1) for name in re.findall(rf"(\S+) \({re.escape(str(command.argv[0]))}\)", script.output)]


def perf_profile(bench, command):
    """The samples of as many runs as it takes to tell hundreds of small functions apart."""
    samples = perf_samples(bench, command)
    for _ in range(round(bench.count(PERF_SAMPLES) / len(samples)) - 1):
        samples += perf_samples(bench, command)
    return samples


def uftrace_shares(bench, command):
    run = bench.run(command)
    rows = re.findall(r"([\d.]+) +(\w+) +\d+ +(\S+)$", uftrace_report(bench, run, "--demangle=no").output, re.MULTILINE)
    run.remove()
    return shares((name, float(time) * UFTRACE_UNITS[unit]) for time, unit, name in rows)


def tha_shares(bench, command):
    rows = bench.rows("prof", "--columns", "function,symbol,cpu", bench.run(command).directory)
    return shares((row["symbol"], int(row["cpu"])) for row in rows if not row["function"].startswith("["))


def distortion(bench, program):
    sources, flags, arguments = PROGRAMS[program]
    commands = bench.contenders(sources, arguments(bench), "plain", "uftrace", "tha", flags=[*flags, *NO_INLINING])
    first, second = (perf_profile(bench, commands["plain"]) for _ in range(2))
    truth = shares(first + second)
    bench.show("error between two perf profiles", 100 * error(shares(first), shares(second)), "%")
    theirs = error(uftrace_shares(bench, commands["uftrace"]), truth)
    ours = statistics.median(error(tha_shares(bench, commands["tha"]), truth) for _ in range(bench.rounds))
    bench.show("error of uftrace", 100 * theirs, "%")
    bench.show("error of tha", 100 * ours, "%")
    bench.check("tha / uftrace", ours / theirs, at_most=0.6)


for each in "interpreter", "image", "texture", "font", "json":
    benchmark(distortion, each)
