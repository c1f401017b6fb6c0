"""Drives tha-gui with real pointer and key events, and reads what it shows from the accessibility tree."""

import csv
import io
import math
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from accessible import Gone, Node, State, names
from desktop import Desktop
from support import THA_GUI, scratch_dir, started, wait_until

LEFT, MIDDLE, RIGHT, WHEEL_UP, WHEEL_DOWN = range(1, 6)
DOUBLE_CLICK_SECONDS, DOUBLE_CLICK_PIXELS = 0.4, 8


class Viewer:
    def __init__(self, desktop: Desktop, process: subprocess.Popen[str], log: Path) -> None:
        self.desktop = desktop
        self.process = process
        self.log = log
        self._clicked_at: dict[tuple[int, int], float] = {}
        self.application = self.wait(lambda: Node.desktop(desktop.bus).children)[-1]
        self.window = self.wait(lambda: self.application.children)[0]
        self._footer = self.find("status").find_all("label")[0]
        self.wait(self._active_geometry)

    # ---- Waiting ----

    def wait(self, condition: Callable[[], Any]) -> Any:
        """Until the condition gives something true. A widget that vanishes meanwhile only means another try."""

        def attempt() -> Any:
            assert self.process.poll() is None, f"tha-gui died with {self.process.returncode}:\n{self.log.read_text()}"
            try:
                return condition()
            except Gone:
                return None

        return wait_until(attempt)

    def expect(self, read: Callable[[], Any], wanted: Any) -> None:
        """Until `read` gives what is wanted."""
        seen = [None]

        def matches() -> bool:
            seen[0] = read()
            return seen[0] == wanted

        try:
            self.wait(matches)
        except AssertionError:
            assert self.process.poll() is None, self.log.read_text()
            assert seen[0] == wanted, f"{seen[0]} is shown, not {wanted}"

    # ---- Finding ----

    def find(self, role: str, name: str | None = None, within: Node | None = None) -> Node:
        """The first such widget that has been given its room."""
        return self.wait(lambda: next((node for node in (within or self.window).find_all(role, name) if node.box[2]), None))

    def pane(self, title: str) -> Node:
        """Once it is up to date."""
        pane = self.find("group", title)
        self.wait(lambda: not pane.has(State.BUSY))
        return pane

    def dialog(self, title: str) -> Node:
        dialog = self.wait(lambda: next((node for node in self.application.children if node.name == title), None))
        self.expect(self.active_title, title)
        return dialog

    def active_title(self) -> str:
        return self.desktop.xdotool("getactivewindow", "getwindowname", status=None)

    def _geometry(self, *search: object) -> list[dict[str, int]]:
        words = self.desktop.xdotool(*search, "getwindowgeometry", "--shell", "%@", status=None)
        return [{name: int(value) for name, value in (line.split("=") for line in window.split()[1:])}
                for window in words.split("WINDOW=")[1:]]  # fmt: skip

    def _active_geometry(self) -> dict[str, int] | None:
        return next(iter(self._geometry("getactivewindow")), None)

    def _windows(self) -> list[dict[str, int]]:
        return self._geometry("search", "--onlyvisible", "--name", "")

    def _popup(self, size: tuple[int, int]) -> dict[str, int] | None:
        return next((window for window in self._windows() if (window["WIDTH"], window["HEIGHT"]) == size), None)

    # ---- Reading ----

    def labels(self, within: Node | None = None) -> list[str]:
        return self.wait(lambda: names((within or self.window).find_all("label")))

    def footer(self) -> str:
        return self._footer.name

    def items(self, chart: str = "Hierarchy", within: Node | None = None) -> list[Node]:
        """What a chart has in sight, once it is at rest."""
        canvas = self.find("tree", chart, within)
        return self.wait(lambda: not canvas.has(State.BUSY) and canvas.children)

    def item(self, name: str, chart: str = "Hierarchy") -> Node:
        """The first whose name is this, or this and a detail."""

        def named() -> Node | None:
            items = self.items(chart)
            return next((item for item, its in zip(items, names(items)) if name in (its, its.split(":")[0])), None)

        return self.wait(named)

    def item_names(self, chart: str = "Hierarchy") -> list[str]:
        return names(self.items(chart))

    def lines(self, title: str) -> list[Node]:
        """A table's header, then its rows in sight."""
        return sorted(self.find("grid", title).children, key=lambda line: line.box[1])

    def rows(self, title: str) -> list[dict[str, str]]:
        """The text of a table's rows in sight, by column title."""

        def read() -> list[list[str]]:
            return [names(line.children) for line in self.lines(title)]

        header, *rows = self.wait(lambda: (texts := read()) and texts[0] and texts)
        return [dict(zip(header, row)) for row in rows]

    def column(self, title: str, column: str) -> list[str]:
        return [row.get(column) for row in self.rows(title)]

    def cell(self, title: str, text: str) -> Node:
        return self.wait(lambda: next((cells[names(cells).index(text)] for line in self.lines(title)[1:]
                                       if text in names(cells := line.children)), None))  # fmt: skip

    def copied(self, title: str) -> list[dict[str, str]]:
        """A whole table with its exact numbers, through Copy as CSV."""
        self.pane(title)
        self.click(self.wait(lambda: self.lines(title)[1:])[0], at=(0.98, 0.5))
        self.wait(lambda: not self.footer().startswith("Copied") or self.hover(self.find("button", "Load")))
        self.keys("ctrl+shift+c")
        self.wait(lambda: self.footer().startswith("Copied"))
        return list(csv.DictReader(io.StringIO(self.desktop.clipboard())))

    # ---- Acting ----

    def point(self, node: Node, at: tuple[float, float] = (0.5, 0.5)) -> tuple[int, int]:
        """On the screen, for a widget of the active window."""
        x, y, width, height = node.box
        origin = self.wait(self._active_geometry)
        return origin["X"] + x + round(width * at[0]), origin["Y"] + y + round(height * at[1])

    def hover(self, node: Node, at: tuple[float, float] = (0.5, 0.5)) -> None:
        self.desktop.xdotool("mousemove", *self.point(node, at))

    def click(self, node: Node, button: int = LEFT, count: int = 1, at: tuple[float, float] = (0.5, 0.5)) -> None:
        """Never so soon after another click nearby that the two would be a double click."""
        point = self.point(node, at)
        nearby = [when for other, when in self._clicked_at.items() if math.dist(point, other) <= DOUBLE_CLICK_PIXELS]
        time.sleep(max(max(nearby, default=0) + DOUBLE_CLICK_SECONDS - time.monotonic(), 0))
        self.desktop.xdotool("mousemove", *point, "click", "--repeat", count, "--delay", 1, button)
        self._clicked_at[point] = time.monotonic()

    def drag(self, start: tuple[int, int], end: tuple[int, int]) -> None:
        middle = [(a + b) // 2 for a, b in zip(start, end)]
        self.desktop.xdotool("mousemove", *start, "mousedown", LEFT, "mousemove", *middle, "mousemove", *end,
                             "mouseup", LEFT)  # fmt: skip

    def keys(self, *keys: str) -> None:
        self.desktop.xdotool("key", *keys)

    def type(self, text: object) -> None:
        self.desktop.xdotool("type", "--delay", 2, "--", text)

    def press(self, name: str, within: Node | None = None, role: str = "button") -> None:
        self.click(self.find(role, name, within))

    def go(self, page: str) -> None:
        row = self.find("list item", page)
        self.click(row, at=(0.3, 0.5))
        self.wait(lambda: row.has(State.SELECTED))

    def select(self, glyph: str) -> None:
        self.click(self.item(glyph))
        self.wait(lambda: self.item(glyph).has(State.SELECTED))

    def view(self, entry: str) -> None:
        """Chooses from the View menu."""
        self.press("View")
        self.choose(entry)

    def choose(self, entry: str, role: str = "menu item") -> None:
        """Clicks in the open menu. That is a window of its own, whose place the accessibility tree does not know."""
        menu = self.find("menu")
        x, y, width, height = self.find(role, entry, menu).box
        popup = self.wait(lambda: self._popup(menu.box[2:]))
        self.desktop.xdotool("mousemove", popup["X"] + x - menu.box[0] + width // 2,
                             popup["Y"] + y - menu.box[1] + height // 2, "click", LEFT)  # fmt: skip

    def pick(self, drop_down: str, *keys: str) -> None:
        """Opens a drop-down list, and takes the entry that the keys lead to."""
        windows = len(self._windows())
        self.press(drop_down, role="combo box")
        self.wait(lambda: len(self._windows()) > windows)
        self.keys(*keys, "Return")

    def apply(self, sheet: str, *checks: str, role: str = "checkbox") -> None:
        """Ticks the boxes on a sheet, and applies it."""
        dialog = self.dialog(sheet)
        for name in checks:
            self.press(name, dialog, role)
            self.wait(lambda: self.find(role, name, dialog).has(State.CHECKED))
        self.press("Apply", dialog)
        self.wait_for_window()

    def choose_file(self, title: str, path: Path) -> None:
        """Types a path into the file chooser."""
        self.dialog(title)
        self.keys("ctrl+l", "ctrl+a")
        self.type(path)
        self.keys("Return")
        self.wait_for_window()

    def wait_for_window(self) -> None:
        self.wait(lambda: self.active_title().endswith("Thread Analyzer"))


@contextmanager
def open_viewer(desktop: Desktop, *arguments: Any, program: Path = THA_GUI, env: dict[str, str] | None = None,
                **options: Any) -> Iterator[Viewer]:  # fmt: skip
    """Runs the viewer with criticals fatal, and checks that it quits cleanly and has not warned."""
    log = scratch_dir() / "stderr"
    env = desktop.env | {"G_DEBUG": "fatal-criticals"} | (env or {})
    wait_until(lambda: not Node.desktop(desktop.bus).children)
    desktop.xdotool("mousemove", 0, 0)
    with log.open("w") as stderr, started(program, *arguments, env=env, stderr=stderr, **options) as process:
        viewer = Viewer(desktop, process, log)
        yield viewer
        viewer.wait_for_window()
        viewer.keys("ctrl+q")
        assert process.wait(60) == 0 and not log.read_text(), f"status {process.returncode}: {log.read_text()}"
