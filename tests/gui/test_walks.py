"""The walks of the classic Thread Analyzer's tutorial."""

import re

from accessible import State
from team import BUSY, MODEST, PATIENT, PROGRAM, STEADY, THREADS, as_tha_gives
from viewer import RIGHT


def graph_readings(viewer):
    """The percentage of each metric in each interval of the newest graph."""
    descriptions = viewer.wait(lambda: [item.description for item in viewer.items("Graph")])
    return [{name.strip(): float(value) for name, value in re.findall(r"([A-Za-z ]+): ~?([\d.]+)%", text)}
            for text in descriptions]  # fmt: skip


def test_from_the_program_down_to_a_function(viewer, team):
    viewer.click(viewer.item(PROGRAM), RIGHT)
    viewer.expect(viewer.item_names, [PROGRAM])
    viewer.click(viewer.item(PROGRAM), RIGHT)
    viewer.expect(viewer.item_names, [PROGRAM, *THREADS])

    viewer.select(STEADY)
    viewer.view("Prof Table")
    viewer.expect(lambda: viewer.column("Prof Table", "Name")[:4], ["busy", "steady", "modest", "slight"])
    threads = viewer.copied("Prof Table")
    assert threads == as_tha_gives(threads, team, "prof", "--level", "thread")

    viewer.select(BUSY)
    viewer.click(viewer.item(BUSY), RIGHT)
    viewer.expect(lambda: [name for name in viewer.item_names() if name in ("busy", "crunch", "polish")],
                  ["busy", "crunch", "polish"])  # fmt: skip
    viewer.view("Gprof Table")
    lines = [(row["function"], row["role"], row["calls"]) for row in viewer.copied("Gprof Table")]
    entry = lines.index(("busy", "function", "1"))
    assert lines[entry - 1 : entry + 3] == [
        ("[thread]", "caller", "1"),
        ("busy", "function", "1"),
        ("crunch", "callee", "24"),
        ("polish", "callee", "3"),
    ]

    viewer.select("crunch")
    viewer.view("Metric Table…")
    viewer.apply("Metric Table", "CPU", "Calls")
    metrics = viewer.copied("Metric Table")
    assert metrics == as_tha_gives(metrics, team, "metrics", "--metric", "calls,cpu", "--thread", 1, "--function", "crunch")
    assert [row["calls"] for row in metrics] == ["24"]

    viewer.view("Sorted Metric Profile Table…")
    viewer.apply("Sorted Metric Profile Table", "CPU")
    ranked = viewer.copied("Sorted by CPU")
    assert ranked == as_tha_gives(ranked, team, "sorted", "--metric", "cpu", "--level", "function")
    assert [(row["thread"], row["function"]) for row in ranked[:2]] == [("1", "crunch"), ("2", "crunch")]


def test_graph_a_threads_cpu_time(viewer):
    viewer.select(BUSY)
    viewer.view("Graph…")
    viewer.apply("Graph", "CPU")
    cpu = [reading["CPU"] for reading in graph_readings(viewer)]
    # The thread is the first to run, and is gone well before the end.
    assert max(cpu[: len(cpu) // 2]) > 0 and cpu[-1] == 0 and max(cpu) <= 100

    viewer.hover(viewer.find("tree", "Graph"), at=(0.1, 0.5))
    viewer.wait(lambda: re.search(r"CPU: ~?[\d.]+%", viewer.footer()))


def test_graph_the_synchronisation_waits_together(viewer):
    viewer.select(PATIENT)
    viewer.view("Graph…")
    viewer.press("All of: Synchronisation waits", viewer.dialog("Graph"))
    viewer.apply("Graph")
    readings = graph_readings(viewer)
    totals = {name: sum(reading[name] for reading in readings) for name in readings[0]}
    assert len(totals) == 8
    assert totals.pop("Mutex wait") > 4 * totals["Sem wait"] > 0
    assert sum(totals.values()) == totals["Sem wait"]

    viewer.view("Graph…")
    viewer.apply("Graph", "Sleep")
    viewer.expect(lambda: len(viewer.window.find_all("tree", "Graph")), 2)


def test_filter_threads_at_eight_percent(viewer):
    viewer.view("Filter Threads by CPU…")
    sheet = viewer.dialog("Filter Threads by CPU")
    viewer.type("most")
    viewer.keys("Return")
    viewer.wait(lambda: any("'most'" in label for label in viewer.labels(sheet)))
    viewer.type("8")
    viewer.apply("Filter Threads by CPU")
    viewer.expect(viewer.item_names, [PROGRAM, BUSY, STEADY, MODEST])

    viewer.press("Threads ≥ 8% CPU")
    viewer.expect(viewer.item_names, [PROGRAM, *THREADS])


def test_metrics_that_do_not_apply_are_greyed_out(viewer):
    viewer.select(BUSY)
    viewer.keys("ctrl+shift+m")
    sheet = viewer.dialog("Sorted Metric Profile Table")
    assert viewer.find("checkbox", "CPU", sheet).has(State.SENSITIVE)
    assert not viewer.find("checkbox", "CPU incl", sheet).has(State.SENSITIVE)
    assert not viewer.find("button", "Apply", sheet).has(State.SENSITIVE)
    viewer.keys("Escape")
    viewer.wait_for_window()
