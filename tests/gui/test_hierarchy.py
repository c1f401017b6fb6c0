"""The glyphs, by pointer and by keyboard."""

from accessible import State
from support import compile_program, record, scratch_dir
from team import BUSY, MAIN, PROGRAM, STEADY, THREADS
from viewer import MIDDLE, RIGHT, open_viewer


def test_hidden_glyphs_come_back(viewer):
    viewer.click(viewer.item(BUSY), MIDDLE)
    viewer.expect(viewer.item_names, [PROGRAM, *(name for name in THREADS if name != BUSY)])
    viewer.press("1 hidden")
    viewer.expect(viewer.item_names, [PROGRAM, *THREADS])


def test_functions_are_ordered_and_filtered(viewer):
    def functions():
        return [name for name in viewer.item_names() if name in ("busy", "crunch", "polish")]

    viewer.click(viewer.item(BUSY), RIGHT)
    viewer.expect(functions, ["busy", "crunch", "polish"])
    viewer.press("Order by CPU", role="checkbox")
    viewer.expect(functions, ["crunch", "polish", "busy"])
    viewer.keys("ctrl+shift+t")
    viewer.dialog("Filter Functions by CPU")
    viewer.type("30%")
    viewer.keys("Return")
    viewer.wait_for_window()
    viewer.expect(functions, ["crunch"])


def test_the_keyboard_alone(viewer):
    viewer.item(MAIN)
    viewer.keys("Down", *["Left"] * len(THREADS), "Right", "Right")
    viewer.wait(lambda: viewer.item(STEADY).has(State.SELECTED))
    viewer.keys("space", "Down")
    viewer.wait(lambda: viewer.item("crunch").has(State.SELECTED))

    height = viewer.item("crunch").box[3]
    viewer.keys("plus")
    viewer.wait(lambda: viewer.item("crunch").box[3] > height)
    viewer.keys("0")
    viewer.expect(lambda: viewer.item("crunch").box[3], height)

    viewer.keys("Return")
    viewer.expect(lambda: [(row["Function"], row["Calls"]) for row in viewer.rows("Callers")], [("steady", "12")])
    viewer.keys("F6", "Delete")
    viewer.find("button", "1 hidden")
    viewer.keys("ctrl+w")
    viewer.wait(lambda: viewer.find("list item", "Summary").has(State.SELECTED))
    viewer.keys("ctrl+question")
    assert "Filter threads by CPU" in viewer.labels(viewer.dialog("Keyboard Shortcuts"))
    viewer.keys("Escape")
    viewer.wait_for_window()


def test_a_job_has_a_level_for_processes(desktop):
    job = scratch_dir()
    runs = [record(compile_program("gui/echo.c"), cwd=job, input="line\n" * lines) for lines in (1, 2)]
    pids = sorted(trace.suffix[1:] for trace in runs[0].traces)
    with open_viewer(desktop, job) as viewer:
        processes = [name for name in viewer.item_names() if not name.startswith("thread")][1:]
        assert [pid in name for pid, name in zip(pids, sorted(processes), strict=True)] == [True, True]
        viewer.select(processes[0])
        viewer.view("Prof Table")
        assert sorted(row["process"] for row in viewer.copied("Prof Table")) == pids
