#!/usr/bin/python3
"""Takes the manual's pictures of the viewer, on the philosophers example, into man/images/.

With a directory as its argument, it takes every view in both themes into that instead, to look through.
It needs what the tests need, and pngquant.
"""

import shutil
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from desktop import open_desktop  # noqa: E402
from support import SOURCE, compile_program, record, run, scratch_dir  # noqa: E402
from viewer import RIGHT, WHEEL_UP, open_viewer  # noqa: E402

FOR_THE_MANUAL = {"viewer", "timeline", "blame"}
PHILOSOPHERS = [f"thread {number} (philosopher)" for number in range(1, 6)]
THREAD = PHILOSOPHERS[1]
# Nothing tells when the last frame is on the screen.
PAINTING_TIME = 1.0


def toggle(viewer, *glyphs):
    for glyph in glyphs:
        before = viewer.item_names()
        viewer.click(viewer.item(glyph), RIGHT)
        viewer.wait(lambda: viewer.item_names() != before)


def tour(viewer, fixed):
    """Sets up each view in turn, and yields its name."""
    viewer.pane("Summary")
    toggle(viewer, *PHILOSOPHERS)
    yield "viewer"
    toggle(viewer, *PHILOSOPHERS)
    viewer.press("Show")
    viewer.pane("Blame")
    viewer.pick("Rows", "Home", "Down")
    yield "blame"
    for page in ["Threads", "Functions", "Call Tree", "Flame Graph", "Tprof", "Locks", "Critical Path", "Stacks", "I/O"]:
        viewer.go(page)
        viewer.pane(page)
        yield page.lower().replace(" ", "-").replace("/", "")

    viewer.go("Timeline")
    viewer.keys("F9")
    time.sleep(PAINTING_TIME)
    for check in ["Calls", "Critical path"]:
        viewer.press(check, role="checkbox")
    viewer.items("Timeline")
    viewer.desktop.xdotool("keydown", "ctrl")
    viewer.click(viewer.find("tree", "Timeline"), WHEEL_UP, count=9, at=(0.3, 0.5))
    viewer.desktop.xdotool("keyup", "ctrl")
    yield "timeline"
    viewer.keys("F9")
    time.sleep(PAINTING_TIME)

    viewer.select(THREAD)
    viewer.keys("ctrl+g")
    viewer.apply("Graph", "CPU", "Mutex wait", "Sleep")
    yield "graph"
    toggle(viewer, THREAD)
    viewer.keys("ctrl+shift+p")
    yield "gprof"
    viewer.click(viewer.item("dine"), count=2)
    yield "function"
    toggle(viewer, THREAD)
    for section in ["Durations", "Metrics", "Source"]:
        viewer.press(section, role="tab")
        yield section.lower()

    viewer.press("Compare")
    viewer.choose_file("Compare with a Newer Run", fixed)
    viewer.cell("Changes", "take_forks")
    viewer.pick("Metric", "Home", "Down", "Down")
    yield "compare"
    viewer.click(viewer.cell("Changes", "take_forks"), count=2)
    yield "both-runs"


def main():
    gallery = Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else None
    program = compile_program(SOURCE / "examples" / "philosophers.c")
    here = scratch_dir()
    trace, fixed = (Path(shutil.move(record(program, *options).trace, here)) for options in ([], ["--fixed"]))
    with open_desktop() as desktop:
        for theme in ["light", "dark"] if gallery else ["light"]:
            with open_viewer(desktop, trace.name, cwd=here, env={"ADW_DEBUG_COLOR_SCHEME": f"prefer-{theme}"}) as viewer:
                for name in tour(viewer, fixed):
                    if not gallery and name not in FOR_THE_MANUAL:
                        continue
                    path = gallery / f"{theme}-{name}.png" if gallery else SOURCE / "man" / "images" / f"{name}.png"
                    path.parent.mkdir(exist_ok=True)
                    viewer.hover(viewer.find("status"))
                    time.sleep(PAINTING_TIME)
                    desktop.screenshot(path)
                    if not gallery:
                        run("pngquant", "--force", "--strip", "--nofs", "--speed", 1, "--output", path, path)


if __name__ == "__main__":
    main()
