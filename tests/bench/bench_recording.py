"""What recording costs the program, against the same program plain, with other hooks, and under uftrace."""

from harness import Command, benchmark, median

LOOPS = ["loops.c"]
FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
# name: sources, flags, and the input that makes some tens of millions of calls
PROGRAMS = {
    "empty": (LOOPS, [], lambda bench: ["calls", bench.count(50_000_000)]),
    "image": (["image.c"], [], lambda bench: [bench.count(1500)]),
    "texture": (["texture.c"], [], lambda bench: [bench.count(1000)]),
    "font": (["font.c"], [], lambda bench: [FONT, bench.count(60)]),
    "json": (["json.cc"], [], lambda bench: [bench.count(5000)]),
    "interpreter": (
        ["interpreter.c", "/usr/share/duktape/duktape.c"],
        ["-I/usr/share/duktape"],
        lambda bench: [bench.count(100_000)],
    ),
}
TABLES = ["summary", "prof", "gprof", "tree", "sorted --metric cpu", "graph --metric cpu", "locks", "blame", "path"]


def race_program(bench, name, *contenders):
    sources, flags, arguments = PROGRAMS[name]
    return bench.race(bench.contenders(sources, arguments(bench), *contenders, flags=flags))


def added(runs, name):
    return runs[name].wall - runs["plain"].wall


def show_added(bench, runs, operations, what):
    for name in runs:
        if name != "plain":
            bench.show(f"{name} adds to a {what}", added(runs, name) / operations * 1e9, "ns")


def total_calls(bench, run):
    return int(bench.rows("prof", "--level", "program", run.directory)[0]["calls"])


def uftrace_report(bench, run, *options):
    return bench.run(["uftrace", "report", "--no-pager", *options, "-d", run.directory / "uftrace.data"])


def hot_call(bench, program):
    runs = race_program(bench, program, "plain", "empty", "clock", "uftrace", "tha")
    calls = total_calls(bench, runs["tha"])
    bench.show("calls", calls / 1e6, "M")
    bench.show("plain", runs["plain"].wall, "s")
    show_added(bench, runs, calls, "call")
    bench.check("added time, tha / clock-only hooks", added(runs, "tha") / added(runs, "clock"), at_most=0.5)
    bench.show("added time, tha / uftrace", added(runs, "tha") / added(runs, "uftrace"))
    bench.show("trace", runs["tha"].size / 1e6, "MB")
    bench.check("trace size, uftrace / tha", runs["uftrace"].size / runs["tha"].size, at_least=200)
    ours = bench.race({"prof": [bench.tha, "prof", runs["tha"].directory]})["prof"]
    bench.show("first report", ours.wall * 1e3, "ms")
    bench.check("first report, uftrace / tha", uftrace_report(bench, runs["uftrace"]).wall / ours.wall, at_least=100)


def timed_call(bench, program):
    runs = race_program(bench, program, "plain", "uftrace", "unfolded")
    show_added(bench, runs, total_calls(bench, runs["unfolded"]), "call")
    bench.check("added time, tha / uftrace", added(runs, "unfolded") / added(runs, "uftrace"), at_most=0.4)
    bench.check("trace size, tha / uftrace", runs["unfolded"].size / runs["uftrace"].size, at_most=0.25)
    theirs = uftrace_report(bench, runs["uftrace"])
    for table, run in race_tables(bench, runs["unfolded"], [*TABLES, "calls --min-time 1ms"]).items():
        bench.check(f"uftrace report / tha {table} ({run.memory >> 20} MB)", theirs.wall / run.wall, at_least=20)


def race_tables(bench, run, tables):
    return bench.race({table: [bench.tha, *table.split(), run.directory] for table in tables})


for each in PROGRAMS:
    benchmark(hot_call, each)
for each in "empty", "interpreter":
    benchmark(timed_call, each)


@benchmark
def tables_of_100m_calls(bench):
    sources, flags, _ = PROGRAMS["interpreter"]
    run = bench.run(bench.contenders(sources, [bench.count(250_000)], "tha", flags=flags)["tha"])
    bench.show("calls", total_calls(bench, run) / 1e6, "M")
    for table, report in race_tables(bench, run, [*TABLES, "calls", "stacks", "io", "tprof", "advise"]).items():
        bench.check(f"tha {table}", report.wall, "s", at_most=0.2)


def race_loop(bench, loop, operations, what, *others):
    runs = bench.race(bench.contenders(LOOPS, [loop, operations], "plain", "tha", *others))
    bench.show(f"a plain {what}", runs["plain"].wall / operations * 1e9, "ns")
    show_added(bench, runs, operations, what)
    return runs


@benchmark
def uncontended_lock(bench):
    # glibc leaves out the atomic instructions until the process has a second thread.
    for loop in "lock", "lock-threaded", "recursive", "rwlock", "semaphore":
        runs = race_loop(bench, loop, bench.count(50_000_000), "lock and unlock")
        bench.check(f"{loop}, tha / plain", runs["tha"].wall / runs["plain"].wall, at_most=2)


@benchmark
def lock_fight(bench):
    for threads in 2, 4, 16:
        commands = bench.contenders(LOOPS, ["fight", bench.count(20_000_000), threads], "plain", "tha")
        runs = bench.race(commands, pick=median)
        bench.check(f"throughput of {threads} threads, tha / plain", runs["plain"].wall / runs["tha"].wall, at_least=0.8)


@benchmark
def one_byte_write(bench):
    runs = race_loop(bench, "write", bench.count(5_000_000), "write")
    bench.check("tha / plain", runs["tha"].wall / runs["plain"].wall, at_most=1.15)


@benchmark
def create_and_join(bench):
    runs = race_loop(bench, "spawn", bench.count(5000), "thread", "uftrace")
    bench.check("added time, tha / uftrace", added(runs, "tha") / added(runs, "uftrace"), at_most=0.5)


@benchmark
def start_and_exit(bench):
    commands = bench.contenders(LOOPS, ["calls", 0], "plain", "tha", "uftrace")
    runs = bench.race(commands, rounds=10 * bench.rounds, pick=median)
    bench.show("uftrace adds", added(runs, "uftrace") * 1e3, "ms")
    bench.check("tha adds", added(runs, "tha") * 1e3, "ms", at_most=3)


@benchmark
def two_busy_threads(bench):
    for name, hooks in ("plain", None), ("tha", "tha"):
        program = bench.compile(LOOPS, hooks)
        runs = bench.race({threads: [program, "busy", bench.count(200_000_000), threads] for threads in (1, 2)})
        bench.check(f"{name}, two threads / one", runs[2].wall / runs[1].wall, at_most=1.1)


@benchmark
def idle_program(bench):
    program = bench.compile(LOOPS, "tha")
    runs = bench.race({ms: [program, "idle", ms] for ms in (bench.count(500), bench.count(10_500))}, rounds=1)
    short, long = runs.values()
    bench.check("CPU of an idle second", (long.cpu - short.cpu) / (long.wall - short.wall) * 1e3, "ms", at_most=0.5)
    bench.check("growth of the trace", long.size - short.size, "B", at_most=0)


@benchmark
def allocation(bench):
    operations = bench.count(50_000_000)
    commands = bench.contenders(LOOPS, ["malloc", operations], "plain", "tha")
    commands["THA_ALLOC=1"] = Command(commands["tha"].argv, {"THA_ALLOC": "1"})
    runs = bench.race(commands)
    show_added(bench, runs, operations, "malloc and free")
    bench.check("not counting, tha / plain", runs["tha"].wall / runs["plain"].wall, at_most=1.03)
