"""Each shape of run at a tenth and in full, recorded and then read by every report."""

from harness import benchmark

SOURCES = ["shapes.c", "functions.c"]
SHAPES = {
    "calls": 1_000_000_000,
    "threads": 10_000,
    "functions": 50_000,
    "names": 50_000,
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
    program = bench.compile(SOURCES, "tha", flags=["-O0", *["-DTEMPLATES"] * (shape == "names")])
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


EVENT_TABLES = [
    "function --function leaf",
    "graph --function leaf",
    "tree --from 10us --to 100ms",
    "calls --limit 100",
    "calls --sort cpu_incl --limit 100",
]


@benchmark
def reading_every_call(bench):
    """The tables of a THA_FOLD=0 trace that have to read its events."""
    calls = bench.count(20_000_000)
    runs = bench.race(bench.contenders(SOURCES, ["calls", calls], "uftrace", "unfolded", flags=["-O0"]), rounds=1)
    theirs = bench.run(["uftrace", "report", "--no-pager", "-d", runs["uftrace"].directory / "uftrace.data"])
    trace = runs["unfolded"].directory
    for table, run in bench.race({table: [bench.tha, *table.split(), trace] for table in EVENT_TABLES}).items():
        bench.check(f"uftrace report / {table} ({run.memory >> 20} MB)", theirs.wall / run.wall, at_least=20)

    # A list of every call is many times the trace's size, so it is held against copying as many bytes.
    rows = calls // 4
    for form in "text", "csv", "json":
        listing = bench.run([bench.tha, "calls", "--limit", rows, "--format", form, "-o", "listing", trace])
        copy = bench.run(["dd", "if=/dev/zero", "of=copy", "bs=1M", f"count={listing.size}", "iflag=count_bytes"])
        bench.show(f"calls as {form} ({listing.memory >> 20} MB), a row", listing.wall / rows * 1e9, "ns")
        bench.show(f"calls as {form} / writing its {listing.size >> 20} MB", listing.wall / copy.wall)
        listing.remove()
        copy.remove()
