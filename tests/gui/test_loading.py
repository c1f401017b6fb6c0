"""Starting, loading, reloading and following."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from support import THA, THA_GUI, compile_program, record, run, started, traces_in
from team import PROGRAM, THREADS
from viewer import open_viewer


def title_of(program):
    return f"{program} – Thread Analyzer"


@pytest.mark.parametrize("order", [1, -1])
def test_tha_starts_the_viewer_with_exec_on_either_side(desktop, team, order):
    first, second = [["-exec", compile_program("gui/team.c")], [team]][::order]
    with open_viewer(desktop, *first, *second, program=THA) as viewer:
        viewer.expect(viewer.active_title, title_of(PROGRAM))


def test_with_no_directory_the_newest_trace_is_taken(desktop, team):
    with open_viewer(desktop, cwd=team.parent) as viewer:
        viewer.expect(viewer.item_names, [PROGRAM, *THREADS])


def test_load_after_the_welcome_and_keep_it_after_a_bad_directory(desktop, team, tmp_path):
    empty = tmp_path / "no <trace> & such"
    empty.mkdir()
    with open_viewer(desktop) as viewer:
        viewer.wait(lambda: any("-finstrument-functions" in label for label in viewer.labels()))
        viewer.press("Load")
        viewer.choose_file("Load a Trace", team)
        viewer.expect(viewer.item_names, [PROGRAM, *THREADS])

        viewer.keys("ctrl+o")
        viewer.choose_file("Load a Trace", empty)
        viewer.wait(lambda: str(empty) in viewer.footer())
        assert viewer.active_title() == title_of(PROGRAM)
        viewer.go("Threads")
        viewer.expect(lambda: len(viewer.rows("Threads")), len(THREADS))

        viewer.keys("ctrl+o")
        viewer.choose_file("Load a Trace", record(compile_program("gui/echo.c")).trace)
        viewer.expect(viewer.active_title, title_of("echo"))
        viewer.expect(viewer.item_names, ["echo", "thread echo"])


def test_a_dropped_folder_is_loaded(desktop, team, tmp_path):
    folder = shutil.copytree(team, tmp_path / "a folder é")
    with open_viewer(desktop) as viewer:
        target = viewer.point(viewer.window, (0.9, 0.9))
        with started(sys.executable, Path(__file__).parent / "drag_source.py", folder,
                     env=desktop.env | {"GSK_RENDERER": "cairo"}):
            viewer.expect(viewer.active_title, "Drag source")
            x, y = viewer.point(viewer.window, (0.05, 0.05))
            desktop.xdotool("mousemove", x, y, "mousedown", 1)
            # The two programs agree on the drop by messages that follow the pointer's moves.
            viewer.wait(lambda: desktop.xdotool("mousemove_relative", 1, 1) or viewer.active_title() == "Dragging")
            viewer.wait(lambda: desktop.xdotool("mousemove", *target, "mousemove_relative", 1, 1)
                        or viewer.active_title() == "Accepted")  # fmt: skip
            desktop.xdotool("mouseup", 1)
            viewer.expect(viewer.item_names, [PROGRAM, *THREADS])
        viewer.expect(viewer.active_title, title_of(PROGRAM))


def test_slow_loading_leaves_the_window_alive_and_is_cancelled(desktop, team, tmp_path):
    stall = compile_program("gui/stall.c", flags=["-shared", "-fPIC"], instrument=False, link=False)
    trace = shutil.copytree(team, tmp_path / team.name)
    with open_viewer(desktop, trace, env={"LD_PRELOAD": stall}) as viewer:
        viewer.item(PROGRAM)
        os.mkfifo(trace / "stall")
        viewer.keys("ctrl+r")
        viewer.find("progress bar", "Loading")
        viewer.go("Threads")
        viewer.expect(lambda: len(viewer.rows("Threads")), len(THREADS))
        viewer.press("Cancel loading")
        viewer.wait(lambda: not viewer.window.find_all("progress bar"))
        viewer.hover(viewer.find("status"))
        viewer.expect(viewer.footer, "Loading was cancelled.")
        assert viewer.item_names() == [PROGRAM, *THREADS]


def test_a_running_program_is_reloaded_and_followed(desktop, tmp_path):
    with started(compile_program("gui/echo.c")) as program:

        def ask():
            print("line", file=program.stdin, flush=True)
            program.stdout.readline()

        def answers():
            return [row["Calls"] for row in viewer.rows("Functions") if row["Function"] == "answer"]

        ask()
        with open_viewer(desktop, *traces_in(tmp_path)) as viewer:
            viewer.go("Functions")
            viewer.expect(answers, ["1"])
            ask()
            viewer.press("Reload")
            viewer.expect(answers, ["2"])

            viewer.press("Follow Live")
            ask()
            viewer.expect(answers, ["3"])
            program.stdin.close()
            viewer.wait(lambda: not viewer.window.find_all("button", "Follow Live"))


def test_wrong_calls_get_one_line(team):
    assert run(THA_GUI, "--frobnicate", status=2).stderr.count("\n") == 1
    assert "display" in run(THA_GUI, team, status=1, env={"GDK_BACKEND": "x11"}).stderr


def test_with_a_dead_display_tha_gives_the_summary(team, tmp_path):
    dead = {"GDK_BACKEND": "wayland", "WAYLAND_DISPLAY": tmp_path / "none"}
    assert run(THA, team, env=dead).stdout == run(THA, "summary", team).stdout
