#!/usr/bin/python3
"""measure.py TRACE: starts the viewer, uses every page, and prints as JSON how it kept up.

The main thread answers accessibility requests between other work, so the slowest answer is its longest block. A
frame's cost is the main thread's CPU time for one step of scrolling or zooming, drawn in software.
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


def measure(viewer, result):
    pulse = Pulse(viewer.window)
    viewer.pane("Summary")
    viewer.click(viewer.items()[1], RIGHT)
    result["frames"] = {"Hierarchy": frame_cost(viewer, "Down")}
    result["blocks"] = {"Hierarchy": pulse.stop()}
    for page in PAGES:
        pulse = Pulse(viewer.window)
        viewer.go(page)
        viewer.pane(page)
        result["frames"][page] = frame_cost(viewer, "plus" if page in ("Timeline", "Flame Graph") else "Next")
        result["blocks"][page] = pulse.stop()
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
