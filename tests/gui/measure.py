#!/usr/bin/python3
"""measure.py TRACE: starts the viewer, uses every page, and prints as JSON how it kept up.

The main thread answers accessibility requests between other work, so the slowest answer is its longest block. A
frame's cost is the main thread's CPU time for one step of scrolling or zooming, drawn in software. A
page's wait runs from the click until it has its content, and includes this script's own questions to the viewer.
"""

import json
import re
import sys
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from accessible import State  # noqa: E402
from desktop import open_desktop  # noqa: E402
from viewer import RIGHT, open_viewer  # noqa: E402

PAGES = ["Timeline", "Threads", "Functions", "Call Tree", "Flame Graph", "Tprof", "Locks", "Blame", "Critical Path",
         "Stacks", "I/O"]  # fmt: skip
STEPS = 12
# Longer than a frame, so that each step is drawn by itself.
STEP_TIME = 0.06


class Pulse(threading.Thread):
    def __init__(self, node):
        super().__init__(daemon=True)
        self.node = node
        self.longest = 0.0
        self.stopping = threading.Event()
        self.start()

    def run(self):
        while not self.stopping.wait(0.01):
            start = time.perf_counter()
            self.node.has(State.BUSY)
            self.longest = max(self.longest, time.perf_counter() - start)

    def stop(self):
        self.stopping.set()
        self.join()
        return self.longest


def main_thread_cpu(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9


def frame_cost(viewer, key):
    """The median over several presses of the key."""
    costs = []
    for _ in range(STEPS):
        before = main_thread_cpu(viewer.process.pid)
        viewer.keys(key)
        time.sleep(STEP_TIME)
        costs.append(main_thread_cpu(viewer.process.pid) - before)
    return sorted(costs)[STEPS // 2]


def open_calls_and_path(viewer):
    viewer.go("Timeline")
    for name in ("Calls", "Critical path"):
        check = viewer.find("checkbox", name)
        if not check.has(State.CHECKED):
            viewer.click(check)
            viewer.wait(lambda: check.has(State.CHECKED))
    viewer.go("Timeline")


def open_graph(viewer):
    viewer.keys("ctrl+g")
    viewer.apply("Graph", "CPU")


def open_function(viewer):
    viewer.go("Functions")
    viewer.pane("Functions")
    viewer.click(viewer.lines("Functions")[1], count=2, at=(0.05, 0.5))
    viewer.wait(lambda: viewer.lines("Callers")[0].children)


# What is measured, the title of its pane, and the way there.
VIEWS = [
    *((page, page, lambda viewer, page=page: viewer.go(page)) for page in PAGES),
    ("Timeline with calls", "Timeline", open_calls_and_path),
    ("Gprof Table", "Gprof Table", lambda viewer: viewer.keys("ctrl+shift+p")),
    ("Graph", "Graph", open_graph),
    ("Function", "Callers", open_function),
    ("Durations", "Spread of Durations", lambda viewer: viewer.press("Durations", role="tab")),
]
CHARTS = ("Timeline", "Flame Graph", "Graph")


def measure(viewer, result):
    pulse = Pulse(viewer.window)
    start = time.perf_counter()
    viewer.pane("Summary")
    result["waits"] = {"Summary": time.perf_counter() - start}
    viewer.click(viewer.items()[1], RIGHT)
    result["frames"] = {"Hierarchy": frame_cost(viewer, "Down")}
    result["blocks"] = {"Hierarchy": pulse.stop()}
    for name, title, go in VIEWS:
        pulse = Pulse(viewer.window)
        start = time.perf_counter()
        go(viewer)
        viewer.pane(title)
        if title in CHARTS:
            viewer.items(title)
        result["waits"][name] = time.perf_counter() - start
        result["frames"][name] = frame_cost(viewer, "plus" if title in CHARTS else "Next")
        if title in CHARTS:
            viewer.keys("0")
        result["blocks"][name] = pulse.stop()
    status = Path(f"/proc/{viewer.process.pid}/status").read_text()
    result["memory"] = int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024


def main():
    with open_desktop() as desktop:
        # A first run fills the font and icon caches of the new home directory.
        with open_viewer(desktop, cwd="/"):
            pass
        start = time.perf_counter()
        with open_viewer(desktop, sys.argv[1]) as viewer:
            viewer.items()
            result = {"usable": time.perf_counter() - start}
            measure(viewer, result)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
