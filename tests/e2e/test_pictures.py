"""tha timeline, tha flame and tha graph as pictures. The SVG's tooltips give each item's box and words."""

import re
import struct
import xml.etree.ElementTree as ElementTree
from pathlib import Path
from typing import NamedTuple

import pytest
from support import compile_program, one, record, table, tha

SVG = "{http://www.w3.org/2000/svg}"
COMMANDS = [["timeline"], ["flame"], ["graph", "--metric", "cpu,sleep,calls"]]


class Item(NamedTuple):
    name: str
    text: str
    x: int
    y: int
    width: int

    def holds(self, other):
        return self.x <= other.x and other.x + other.width <= self.x + self.width + 1 and self.y < other.y


def draw(*args):
    tha(*args, "-o", "picture.svg")
    items = []
    for rect in ElementTree.parse("picture.svg").iter(SVG + "rect"):
        if (text := rect.findtext(SVG + "title")) is not None:
            items.append(Item(text.split("\n")[0], text, *(int(rect.get(key)) for key in ("x", "y", "width"))))
    return items


def named(items, name):
    return [item for item in items if item.name == name]


@pytest.fixture(scope="module")
def scene():
    return record(compile_program("chart/scene.c")).trace


@pytest.fixture(scope="module")
def unfolded():
    return record(compile_program("chart/scene.c"), env={"THA_FOLD": 0}).trace


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_each_format_is_what_its_name_says(scene, command):
    for name in ("a.svg", "a.PNG", "a.pdf"):
        tha(*command, scene, "--size", "800x400", "-o", name)
    assert ElementTree.parse("a.svg").getroot().get("viewBox") == "0 0 800 400"
    png, pdf = Path("a.PNG").read_bytes(), Path("a.pdf").read_bytes()
    assert png.startswith(b"\x89PNG\r\n\x1a\n")
    assert struct.unpack(">II", png[16:24]) == (800, 400)
    assert pdf.startswith(b"%PDF-")
    assert pdf.rstrip().endswith(b"%%EOF")


def test_themes_differ_in_background(scene):
    tha("flame", scene, "-o", "light.svg")
    tha("flame", scene, "--theme", "DARK", "-o", "dark.svg")
    light, dark = (re.search(r"rgb\(([\d.]+)%", Path(name).read_text())[1] for name in ("light.svg", "dark.svg"))
    assert float(light) > 90
    assert float(dark) < 20


def test_flame_widths_are_shares(scene):
    items = draw("flame", scene, "--metric", "sleep")
    [root], [main], [steps], [step] = (named(items, name) for name in ("scene", "main", "three_steps", "step"))
    rows = table("metrics", scene, "--metric", "sleep,sleep_incl", "--level", "function")
    share = one(rows, function="step")["sleep"] / one(rows, function="main")["sleep_incl"]
    assert root.holds(main) and main.holds(steps) and steps.holds(step)
    assert step.width == pytest.approx(share * root.width, abs=1)
    assert not named(items, "churn")


def test_flame_of_calls_is_exact(scene):
    [tiny] = named(draw("flame", scene, "--metric", "calls"), "tiny")
    assert "Calls: 300,000 " in tiny.text


def test_flame_by_thread_keeps_threads_apart(scene):
    items = draw("flame", scene, "--metric", "wall", "--by-thread")
    [thread], [waiter], [main] = (named(items, name) for name in ("1  waiter", "waiter", "main"))
    assert thread.holds(waiter)
    assert not thread.holds(main)


def test_timeline_nests_calls_in_order(scene):
    items = draw("timeline", scene, "--size", 4000)
    [main], [steps], [loop] = (named(items, name) for name in ("main", "three_steps", "hot_loop"))
    assert main.holds(steps)
    assert [steps.holds(step) for step in named(items, "step")] == [True] * 3
    assert loop.x < steps.x


def test_timeline_names_waits_marks_and_pauses(scene):
    items = draw("timeline", scene, "--size", 4000)
    [wait], [mark], [steps] = (named(items, name) for name in ("Mutex wait: gate", "steps begin", "three_steps"))
    assert "in pass_gate" in wait.text
    assert wait.x + wait.width > steps.x + steps.width
    assert mark.x == pytest.approx(steps.x, abs=60)
    assert max(item.x for item in named(items, "Paused")) > wait.x + wait.width


def test_timeline_says_what_is_folded(scene):
    items = draw("timeline", scene, "--size", 4000)
    [churn] = named(items, "churn")
    folded = [item for item in named(items, "mix") if "folded" in item.text]
    assert folded
    assert all(churn.holds(item) for item in folded)


def test_short_calls_merge_into_counted_blocks(unfolded):
    call = one(table("calls", unfolded, "--function", "hot_loop"), function="hot_loop")
    start, end = call["start"], call["start"] + call["wall_incl"]
    items = draw("timeline", unfolded, "--thread", "main", "--from", f"{start}ns", "--to", f"{end}ns")
    blocks = [item for item in items if item.name.startswith("tiny")]
    counted = sum(int(item.name.partition("× ")[2].replace(",", "") or 1) for item in blocks)
    assert len(blocks) < 400
    # Items under 3 pixels have no tooltip.
    assert 290_000 <= counted <= 300_000


def test_a_close_view_has_the_callers_that_began_long_before(unfolded):
    call = table("calls", unfolded, "--function", "tiny", "--limit", 200_000)[-1]
    start, end = call["start"], call["start"] + call["wall_incl"]
    items = draw("timeline", unfolded, "--thread", "main", "--from", f"{start - 100}ns", "--to", f"{end + 100}ns")
    [main], [loop] = named(items, "main"), named(items, "hot_loop")
    assert main.width == loop.width > 1000
    assert named(items, "tiny")


def test_hidden_functions_give_their_row_to_their_callees(scene):
    [steps] = named(draw("timeline", scene), "three_steps")
    items = draw("timeline", scene, "--hide", "three_steps")
    assert not named(items, "three_steps")
    assert [step.y for step in named(items, "step")] == [steps.y] * 3


def test_min_cpu_leaves_out_idle_threads(scene):
    items = draw("timeline", scene, "--min-cpu", "50%")
    assert named(items, "churn")
    assert not named(items, "main")


def test_only_a_named_function_is_highlighted(scene):
    highlight = "rgb(100%,83.137255%,23.137255%)"
    for arguments, frames in (([], 0), (["--function", "step"], 1), (["--function", "*step*"], 2)):
        tha("flame", scene, "--metric", "sleep", *arguments, "-o", "a.svg")
        assert Path("a.svg").read_text().replace(", ", ",").count(highlight) == frames


def test_graph_shows_a_sleeping_thread_at_a_hundred_percent(scene):
    call = max(table("calls", scene, "--function", "step"), key=lambda row: row["wall_incl"] - row["cpu_incl"])
    start = call["start"] + call["wall_incl"] // 2
    items = draw("graph", scene, "--thread", "main", "--metric", "sleep", "--from", f"{start}ns", "--to",
                 f"{start + 1_000_000}ns")  # fmt: skip
    values = [float(re.search(r"Sleep: ([\d.]+)%", item.text)[1]) for item in items]
    assert len(values) > 100
    assert all(95 <= value <= 100.5 for value in values)


@pytest.mark.parametrize("name", [b"</svg><b>&amp;", b"\xff\x1b[31m\n\xef\xbf\xbf"])
def test_hostile_names_stay_text(name):
    trace = record(compile_program("chart/scene.c"), name).trace
    shown = "</svg><b>&amp;" if b"svg" in name else r"\xff\x1b[31m\x0a\uffff"
    assert named(draw("timeline", trace), shown)
    assert named(draw("flame", trace, "--by-thread"), f"1  {shown}")
    assert tha("timeline", trace, "-o", "a.png").stderr.count("Pango") == 0


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["timeline"], 2, "-o timeline.svg"),
        (["flame", "-o", "a.jpg"], 2, ".svg, .png or .pdf"),
        (["flame", "-o", "a.svg", "--size", "9x9"], 2, "WIDTHxHEIGHT"),
        (["flame", "-o", "a.svg", "--theme", "blue"], 2, "light, dark"),
        (["flame", "-o", "a.svg", "--metric", "cpu,wall"], 2, "one metric"),
        (["timeline", "-o", "a.svg", "--thread", "77"], 2, "77"),
        (["timeline", "-o", "missing/a.svg"], 1, "cannot write missing/a.svg"),
    ],
)
def test_a_wrong_call_gets_one_line_and_no_file(scene, arguments, status, words):
    [line] = tha(*arguments, scene, status=status).stderr.splitlines()
    assert words in line
    assert not list(Path().iterdir())
