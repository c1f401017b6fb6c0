"""Each shape of run at a tenth and in full, recorded and then read by every report."""

from harness import benchmark

SHAPES = {
    "calls": 1_000_000_000,
    "threads": 10_000,
    "functions": 50_000,
    "contexts": 1_000_000,
    "depth": 1_000_000,
    "locks": 1_000_000,
    "waits": 500_000,
    "files": 20_000,
    "milliseconds": 30_000,
    "processes": 1000,
}
REPORTS = [
    *"summary prof gprof tree calls locks blame path stacks io tprof advise".split(),
    "metrics --metric cpu,wall",
    "sorted --metric cpu",
    "graph --metric cpu",
    "function --function main",
    "timeline -o timeline.png",
    "flame -o flame.png",
    *(f"export --format {name} -o export" for name in ("chrome", "pprof", "callgrind", "folded")),
]
ABOUT_TEN = 12


def compare(bench, label, runs):
    tenth, full = runs.values()
    bench.check(f"{label}: {full.wall:.2f} s, growth", full.wall / tenth.wall, at_most=ABOUT_TEN)
    bench.check(f"{label}: {full.memory >> 20} MB, growth", full.memory / tenth.memory, at_most=ABOUT_TEN)


def scaling(bench, shape):
    program = bench.compile(["shapes.c", "functions.c"], "tha", flags=["-O0"])
    sizes = bench.count(SHAPES[shape] / 10), bench.count(SHAPES[shape])
    traces = bench.race({index: [program, shape, size] for index, size in enumerate(sizes)}, rounds=1)
    compare(bench, "recording", traces)
    bench.check(f"trace: {traces[1].size >> 20} MB, growth", traces[1].size / traces[0].size, at_most=ABOUT_TEN)
    for report in [*REPORTS, "diff"]:
        copies = 2 if report == "diff" else 1
        commands = {index: [bench.tha, *report.split(), *[run.directory] * copies] for index, run in traces.items()}
        runs = bench.race(commands, rounds=min(bench.rounds, 2))
        compare(bench, report.split(" -o")[0], runs)
        for run in runs.values():
            run.remove()


for each in SHAPES:
    benchmark(scaling, each)
