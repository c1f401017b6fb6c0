"""Ranges, and the ways from one view to another."""

import re

from accessible import State
from support import compile_program, record, started, tha, traces_in, wait_until
from team import BUSY, PATIENT, PROGRAM, THREADS
from viewer import RIGHT, open_viewer


def selected_on_timeline(viewer):
    return [item.name for item in viewer.items("Timeline") if item.has(State.SELECTED)]


def test_a_dragged_range_holds_for_tables_and_glyphs(viewer):
    viewer.click(viewer.find("list item", within=viewer.find("list", "Top functions")))
    viewer.rows("Callers")
    viewer.go("Timeline")
    wait = viewer.item("Mutex wait", "Timeline")
    viewer.drag(viewer.point(wait, (0.3, 0.5)), viewer.point(wait, (0.7, 0.5)))
    viewer.expect(viewer.item_names, [PROGRAM, THREADS[0], PATIENT])
    viewer.go("Threads")
    rows = {row["thread_name"]: row for row in viewer.copied("Threads")}
    assert set(rows) == {"team", "patient"}
    assert int(rows["patient"]["mutex_wait"]) > 0.98 * int(rows["patient"]["wall"])
    assert rows["patient"]["wall"] == rows["team"]["wall"]
    viewer.go("crunch")
    viewer.find("label", "crunch did not run in the selected range.")

    viewer.keys("Escape")
    viewer.expect(viewer.item_names, [PROGRAM, *THREADS])
    viewer.go("Threads")
    viewer.expect(lambda: len(viewer.rows("Threads")), len(THREADS))


def test_function_detail_leads_to_source_and_timeline(viewer):
    viewer.go("Flame Graph")
    viewer.click(viewer.item("polish", "Flame Graph"), count=2)
    viewer.expect(lambda: [(row["Function"], row["Calls"]) for row in viewer.rows("Callers")], [("busy", "3")])
    viewer.press("Stacks", role="tab")
    viewer.expect(lambda: viewer.column("Stacks That Reach It", "Stack"), ["busy;polish"])
    viewer.press("Source", role="tab")
    viewer.wait(lambda: "static void polish(void)" in viewer.find("text box", "Source code").text)
    assert any(re.search(r"team\.c:1[56]$", label) for label in viewer.labels(viewer.pane("Source")))

    viewer.press("Durations", role="tab")
    viewer.expect(lambda: len(viewer.rows("Slowest Calls")), 3)
    viewer.click(viewer.lines("Slowest Calls")[1], count=2)
    viewer.expect(lambda: selected_on_timeline(viewer), ["polish"])


def test_the_source_opens_at_the_function(viewer):
    viewer.go("Functions")
    viewer.click(viewer.cell("Functions", "main"), count=2)
    viewer.press("Source", role="tab")
    # main starts at line 74 of 86.
    viewer.wait(lambda: any(bar.fraction > 0.6 for bar in viewer.pane("Source").find_all("scroll bar")))


def test_a_selected_wait_becomes_the_range(viewer):
    viewer.keys("alt+2")
    viewer.click(viewer.item("Mutex wait", "Timeline"))
    viewer.keys("r")
    viewer.expect(viewer.item_names, [PROGRAM, THREADS[0], PATIENT])


def test_a_flame_graph_keeps_its_zoom_over_a_reload(viewer):
    viewer.go("Flame Graph")
    viewer.click(viewer.item("steady", "Flame Graph"))
    viewer.expect(lambda: viewer.item_names("Flame Graph"), [PROGRAM, "steady", "crunch"])
    viewer.keys("ctrl+r")
    viewer.wait(lambda: viewer.footer().startswith("Reloaded"))
    viewer.pane("Flame Graph")
    assert viewer.item_names("Flame Graph") == [PROGRAM, "steady", "crunch"]


def test_a_lock_leads_to_its_holder_and_its_wait(viewer):
    viewer.go("Locks")
    viewer.click(viewer.cell("Locks", "gate"), count=2)
    viewer.expect(lambda: [(row["Lock"], row["Waiter"], row["Holder"]) for row in viewer.rows("Blame")],
                  [("gate", "patient", "keep_waiting")])  # fmt: skip
    viewer.click(viewer.cell("Blame", "gate"), RIGHT)
    viewer.choose("Show on Timeline")
    viewer.wait(lambda: viewer.item("Mutex wait", "Timeline").box[2] > viewer.find("tree", "Timeline").box[2] / 2)


def test_the_summary_opens_with_its_finding(desktop):
    trace = record(compile_program("../../examples/philosophers.c")).trace
    with open_viewer(desktop, trace) as viewer:
        viewer.wait(lambda: "Contended lock: forks[*]" in viewer.labels(viewer.pane("Summary")))
        viewer.item("thread 1 (philosopher)")
        viewer.press("Show")
        viewer.expect(lambda: {re.sub(r"\d", "N", lock) for lock in viewer.column("Blame", "Lock")}, {"forks[N]"})


def test_a_graph_is_saved_as_a_picture(viewer, tmp_path):
    viewer.select(BUSY)
    viewer.keys("ctrl+g")
    viewer.apply("Graph", "CPU")
    viewer.items("Graph")
    viewer.press("Save as a picture", viewer.pane("Graph"))
    viewer.choose_file("Save as PNG, SVG or PDF", tmp_path / "graph.pdf")
    viewer.wait(lambda: viewer.footer().startswith("Saved"))
    assert (tmp_path / "graph.pdf").read_bytes().startswith(b"%PDF")


def test_compare_opens_a_row_in_both_runs(viewer, team):
    slower = record(compile_program("gui/team.c"), 300).trace
    viewer.press("Compare")
    viewer.choose_file("Compare with a Newer Run", slower)
    viewer.expect(lambda: viewer.column("Changes", "Function")[:1], ["polish"])
    assert int(viewer.copied("Changes")[0]["delta"]) > 100e6
    viewer.item("polish", "Differential Flame Graph")

    viewer.click(viewer.cell("Changes", "polish"), count=2)
    viewer.expect(lambda: len(viewer.window.find_all("grid", "Callers")), 2)
    assert {f"Base: {team}", f"New: {slower}"} <= set(viewer.labels())

    viewer.keys("ctrl+w")
    viewer.press("Swap the runs")
    viewer.wait(lambda: viewer.column("Changes", "Function")[:1] != ["polish"])
    assert int(viewer.copied("Changes")[-1]["delta"]) < -100e6


def test_a_deadlock_is_named_while_the_program_hangs(desktop, tmp_path):
    with started(compile_program("blocking/hangs.c"), "ring"):
        wait_until(lambda: "deadlock" in tha("stacks", status=None).stdout.lower())
        with open_viewer(desktop, *traces_in(tmp_path)) as viewer:
            viewer.wait(lambda: "Deadlock of 3 threads" in viewer.labels(viewer.pane("Summary")))
            viewer.press("Show")
            viewer.wait(lambda: any(label.startswith("deadlock") for label in viewer.labels(viewer.pane("Stacks"))))
            assert viewer.column("Stacks", "Function").count("take_second") == 3
