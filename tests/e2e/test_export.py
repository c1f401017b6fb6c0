"""Each export is read by the tool that it is for, and that tool's totals are compared with tha's."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import BUILD, PROGRAMS, compile_program, compile_source, record, run, table, tha
from support.profiles import functions, threads, whole

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
SVG = "{http://www.w3.org/2000/svg}"

AWKWARD_NAMES = r"""
    #include "runtime/common.h"
    void odd(void) __asm__("\"a;b<i>&\xff\"");
    NOINLINE void odd(void) { burn(20); }
    static void *worker(void *unused) {
        pthread_setname_np(pthread_self(), "\"<b>\033[1m\n\xfe; 7");
        odd();
        return unused;
    }
    int main(void) { join(spawn(worker, NULL)); }
"""


@pytest.fixture(scope="module")
def trace():
    return record(compile_program("tools/stages.c"), 30, 60, 100).trace


def export(trace, name, *options):
    tha("export", trace, "-o", name, *options)
    return Path(name)


def ours(trace, metric):
    return {name: row[metric] for name, row in functions(trace).items() if row[metric] and name != "[thread]"}


def without_root(amounts):
    return {name: amount for name, amount in amounts.items() if amount and name != "[thread]"}


def number(text):
    return int(re.sub(r"\D", "", text) or 0)


def pprof(file, *options):
    """The total, and each function's own and cumulative amounts."""
    result = run("go", "tool", "pprof", "-top", "-nodefraction=0", *options, file)
    assert result.stderr == ""
    rows = re.findall(r"^ *(\S+) +\S+% +\S+% +(\S+) +\S+% +(.+)$", result.stdout.split("cum%\n")[1], re.M)
    total = number(re.search(r"of (\S+) total", result.stdout)[1])
    return total, {name: number(own) for own, _, name in rows}, {name: number(both) for _, both, name in rows}


@pytest.mark.parametrize("metric", ["cpu", "mutex_wait", "calls"])
def test_pprof(trace, metric):
    options = [f"-sample_index={metric}"] * (metric != "cpu") + ["-unit=ns"] * (metric != "calls")
    total, own, inclusive = pprof(export(trace, "run.pprof"), *options)
    assert total == whole(trace)[metric]
    assert without_root(own) == ours(trace, metric)
    if metric != "calls":
        assert without_root(inclusive) == ours(trace, f"{metric}_incl")


def test_pprof_labels_threads(trace):
    _, own, _ = pprof(export(trace, "run.pprof"), "-sample_index=calls", "-tagfocus=thread_name=renderer")
    assert without_root(own) == {"renderer": 1, "render": 1, "step": 7}


def callgrind(file, metric, *options):
    result = run("callgrind_annotate", f"--show={metric}", "--threshold=100", "--show-percs=no", "--auto=no", *options, file)
    assert result.stderr == ""
    rows = re.findall(r"^ *([\d,]+) +[^:\n]*:(.+) \[.*\]$", result.stdout, re.M)
    total = number(re.search(r"([\d,]+) +PROGRAM TOTALS", result.stdout)[1])
    return total, without_root({name: number(amount) for amount, name in rows})


@pytest.mark.parametrize("metric", ["cpu", "mutex_wait"])
def test_callgrind(trace, metric):
    file = export(trace, "callgrind.out")
    assert callgrind(file, metric) == (whole(trace)[metric], ours(trace, metric))
    assert callgrind(file, metric, "--inclusive=yes")[1] == ours(trace, f"{metric}_incl")


def flamegraph(file):
    """Each frame's width, by name."""
    result = run("perl", FLAMEGRAPH, "--minwidth=0", file)
    assert result.stderr == ""
    widths = Counter()
    for title in ElementTree.fromstring(result.stdout).iter(f"{SVG}title"):
        name, amount = re.fullmatch(r"(.*) \(([\d,]+) samples, .*\)", title.text).groups()
        widths[name] += number(amount)
    return widths


@pytest.mark.parametrize("metric", ["cpu", "sync_wait"])
def test_folded(trace, metric):
    widths = flamegraph(export(trace, "run.folded", "--metric", metric))
    assert without_root(widths) == ours(trace, f"{metric}_incl") | {"all": whole(trace)[metric]}


def test_folded_by_thread(trace):
    lines = tha("export", "--format", "folded", "--by-thread", "--metric", "calls", "--thread", "2", trace).stdout
    assert lines.splitlines() == [f"thread 2 (renderer);renderer{rest}" for rest in (" 1", ";render 1", ";step 7")]


def speedscope(file):
    result = run("node", PROGRAMS / "tools/speedscope.js", BUILD / "node_modules/speedscope", file)
    assert result.stderr == ""
    return json.loads(result.stdout.splitlines()[-1])


def test_chrome(trace):
    tracks = speedscope(export(trace, "run.json"))
    assert len(tracks) == 3
    for thread in threads(trace):
        (totals,) = [totals for name, totals in tracks.items() if f"tid {thread['tid']})" in name and thread["thread_name"] in name]
        assert totals["[thread]"] == pytest.approx(thread["wall"], abs=2)
        for row in table("prof", trace, "--thread", thread["thread"]):
            if row["calls"]:
                assert totals[row["function"]] == pytest.approx(row["wall_incl"], rel=0.01, abs=50_000)
        assert totals.get('mutex_wait {"on":"ledger"}', 0) >= thread["mutex_wait"]


def test_chrome_flows_join_the_threads(trace):
    events = json.loads(export(trace, "run.json").read_text())["traceEvents"]
    names = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    starts = {event["id"]: event for event in events if event["ph"] == "s"}
    ends = [event for event in events if event["ph"] == "f"]
    assert len(starts) == len(ends) and all(starts[end["id"]]["ts"] <= end["ts"] for end in ends)
    flows = {(end["name"], names[starts[end["id"]]["tid"]], names[end["tid"]]) for end in ends}
    assert flows >= {("create", "stages", "parser"), ("join", "parser", "stages"), ("release", "stages", "renderer")}
    assert [event["args"]["on"] for event in events if event["name"] == "mutex_wait"] == ["ledger"]


def import_as_perfetto(events):
    """Applies the rules of Perfetto's importer, which Debian does not package. Returns each flow's slices."""
    stacks, flows = defaultdict(list), defaultdict(dict)
    timed = [(int(event["ts"] * 1000), event) for event in events if "ts" in event]
    for start, event in sorted(timed, key=lambda pair: pair[0]):
        stack = stacks[event["tid"]]
        if event["ph"] in "sf":
            flows[event["id"]][event["ph"]] = stack[-1]
            continue
        end = start + int(event.get("dur", 0) * 1000)
        while stack and stack[-1]["end"] <= start:
            stack.pop()
        assert not stack or end <= stack[-1]["end"], f"{event} overlaps {stack[-1]}, and is dropped"
        stack.append(event | {"start": start, "end": end})
    return flows


@pytest.mark.parametrize("options", [[], ["--from", "20ms", "--to", "150ms"], ["--hide", "step"]], ids=" ".join)
def test_chrome_arrows_point_forward_in_perfetto(trace, options):
    flows = import_as_perfetto(json.loads(export(trace, "run.json", *options).read_text())["traceEvents"])
    assert flows or options
    assert all(flow["s"]["end"] <= flow["f"]["start"] for flow in flows.values())


def test_chrome_calls_that_end_together_nest_in_perfetto():
    program = compile_source("""
        #include <unistd.h>
        void dive(int depth) { if (depth) dive(depth - 1); else _exit(0); }
        int main(void) { dive(400); }
    """)
    events = json.loads(export(record(program).trace, "run.json").read_text())["traceEvents"]
    assert sum(event["name"] == "dive" for event in events) == 401
    import_as_perfetto(events)


def test_chrome_has_every_call_unless_it_says_so():
    program = compile_source("void tiny(void) {} int main(void) { for (int i = 0; i < 100000; i++) tiny(); }")
    for fold in (0, 1):
        result = tha("export", "--format", "chrome", record(program, env={"THA_FOLD": fold}).trace)
        timed = sum(event["name"] == "tiny" for event in json.loads(result.stdout)["traceEvents"])
        assert ("THA_FOLD=0" in result.stderr) == bool(fold) == (timed != 100_000)


def test_chrome_shows_samples(tmp_path):
    program = compile_program("tools/stages.c", instrument=False, link=False)
    tha("record", "--sample", "-o", "sampled", "--", program, 300, 0, 0)
    tracks = speedscope(export("sampled", "run.json"))
    (totals,) = [totals for name, totals in tracks.items() if "parser (samples)" in name]
    assert totals["parser"] >= 0.8 * functions("sampled")["parser"]["cpu_incl"]


def test_awkward_names_stay_text():
    trace = record(compile_source(AWKWARD_NAMES)).trace
    name = r"a;b<i>&\xff"
    assert name in pprof(export(trace, "run.pprof"))[1]
    assert name in callgrind(export(trace, "callgrind.out"), "cpu")[1]
    assert r"a:b(i)&\xff" in flamegraph(export(trace, "run.folded", "--by-thread"))  # the brackets are its own doing
    assert any(name in totals for totals in speedscope(export(trace, "run.json")).values())


@pytest.mark.parametrize(
    "options, mention",
    [
        ([], "callgrind"),
        (["--format", "json"], "chrome"),
        (["--format", "pprof", "--metric", "cpu_pct"], "does not add up"),
        (["--format", "folded", "--metric", "cpu,wall"], "one metric"),
    ],
)
def test_a_wrong_call_gets_one_line_and_no_file(trace, options, mention):
    stderr = tha("export", trace, "-o", "out", *options, status=2).stderr
    assert stderr.count("\n") == 1 and mention in stderr
    assert not Path("out").exists()
