"""A job of many ranks, each with a trace of its own."""

from harness import SOURCE_ROOT, Command, benchmark

REPORTS = ["summary", "prof --merge-threads", "prof --level process", "tree", "locks"]


@benchmark
def cluster(bench):
    programs = SOURCE_ROOT / "tests/programs"
    program = bench.compile([programs / "tools/stages.c"], "tha", flags=[f"-I{programs}"])
    shared = bench.scratch / "job"
    shared.mkdir()
    ranks = bench.count(1000)
    for rank in range(ranks):
        bench.run(Command([program, 1, 1, 1], {"THA_DIR": str(shared), "OMPI_COMM_WORLD_RANK": str(rank)})).remove()
    bench.check("ranks found", len(bench.rows("prof", "--level", "process", shared)), at_least=ranks)
    for report, run in bench.race({report: [bench.tha, *report.split(), shared] for report in REPORTS}).items():
        bench.check(f"{report}, {ranks:,} traces", run.wall, "s", at_most=5)
