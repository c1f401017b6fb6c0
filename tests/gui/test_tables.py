"""What every table does, and that its numbers are those of tha."""

import csv

from accessible import names
from support import compile_program, csv_rows, record
from team import as_tha_gives
from viewer import RIGHT, open_viewer

# A title's box leaves it out.
TITLE_PADDING = 8
PAGES = {
    "Threads": ["prof", "--level", "thread"],
    "Functions": ["prof", "--merge-threads"],
    "Call Tree": ["tree"],
    "Tprof": ["tprof"],
    "Locks": ["locks"],
    "Blame": ["blame"],
    "Critical Path": ["path"],
    "Stacks": ["stacks"],
    "I/O": ["io"],
}


def test_every_page_equals_its_command(viewer, team):
    for page, command in PAGES.items():
        viewer.go(page)
        shown = viewer.copied(page)
        assert shown == as_tha_gives(shown, team, *command), page


def test_sort_search_and_percentages(viewer):
    viewer.go("Functions")
    viewer.press("Calls", role="column header")
    viewer.expect(lambda: viewer.column("Functions", "Calls")[:2], ["44", "3"])
    viewer.press("Calls", role="column header")
    viewer.expect(lambda: viewer.column("Functions", "Calls")[0], "0")

    viewer.keys("ctrl+f")
    viewer.type("POLI")
    viewer.expect(lambda: viewer.column("Functions", "Function"), ["polish"])
    viewer.press("%")
    # Of 54 calls in all.
    viewer.expect(lambda: viewer.column("Functions", "Calls"), ["3 (5.6%)"])
    viewer.type("x")
    viewer.wait(lambda: "No row matches the search." in viewer.labels(viewer.pane("Functions")))


def test_columns_are_chosen_and_rows_exported(viewer, team, tmp_path):
    viewer.go("Functions")
    viewer.cell("Functions", "crunch")
    viewer.press("Columns")
    viewer.choose("Module", role="checkbox")
    viewer.keys("Escape")
    viewer.expect(lambda: viewer.column("Functions", "Module")[0], "team")

    viewer.click(viewer.cell("Functions", "crunch"), RIGHT)
    viewer.choose("Export CSV…")
    viewer.choose_file("Export CSV", tmp_path / "out é.csv")
    viewer.wait(lambda: viewer.footer().startswith("Saved"))
    with open(tmp_path / "out é.csv", newline="") as file:
        assert list(csv.DictReader(file)) == csv_rows("prof", "--merge-threads", team)


def test_the_call_tree_folds(viewer):
    viewer.go("Call Tree")
    viewer.press("Merge threads", viewer.pane("Call Tree"), "checkbox")
    viewer.press("Collapse all")
    viewer.expect(lambda: viewer.column("Call Tree", "Function"), ["[thread]"])
    viewer.click(viewer.cell("Call Tree", "[thread]"))
    viewer.keys("Right")
    viewer.expect(lambda: set(viewer.column("Call Tree", "Function")) - {"[tracer]"},
                  {"[thread]", "main", "busy", "steady", "modest", "slight", "patient"})  # fmt: skip


def test_a_row_stays_collapsed_under_another_metric_but_not_from_a_search(viewer):
    def functions():
        return set(viewer.column("Call Tree", "Function"))

    viewer.go("Call Tree")
    viewer.click(viewer.cell("Call Tree", "busy"))
    viewer.keys("Left")
    viewer.wait(lambda: "polish" not in functions())
    viewer.pick("Metric", "Home")
    viewer.wait(lambda: "Total" not in viewer.rows("Call Tree")[0])
    assert "polish" not in functions() and "crunch" in functions()

    viewer.keys("ctrl+f")
    viewer.type("polish")
    viewer.expect(functions, {"[thread]", "busy", "polish"})
    viewer.keys("Escape")
    viewer.wait(lambda: "crunch" in functions())
    assert "polish" not in functions()


def test_a_deep_tree_of_long_names_keeps_its_numbers_in_sight(desktop):
    with open_viewer(desktop, record(compile_program("gui/deep.cc", flags=["-std=c++17"])).trace) as viewer:
        viewer.go("Call Tree")
        assert sum("::slight" in row["function"] for row in viewer.copied("Call Tree")) == 1
        viewer.keys("End")
        viewer.wait(lambda: any(name.endswith("::bottom") for name in viewer.column("Call Tree", "Function")))
        left, _, width, _ = viewer.find("grid", "Call Tree").box
        header, *lines = viewer.lines("Call Tree")
        assert all(title.box[0] + title.box[2] <= left + width for title in header.children)
        column = names(header.children).index("Function")
        assert min(line.children[column].box[2] for line in lines) > 200

        viewer.press("Expand all")
        viewer.expect(lambda: sum("::slight" in row["function"] for row in viewer.copied("Call Tree")), 61)


def test_a_column_is_resized_and_a_third_click_ends_sorting(viewer):
    viewer.go("Functions")
    unsorted = viewer.wait(lambda: viewer.column("Functions", "Function"))
    viewer.click(viewer.find("column header", "Function"))
    viewer.wait(lambda: viewer.column("Functions", "Function") != unsorted)
    viewer.click(viewer.find("column header", "Function"), count=2)
    viewer.expect(lambda: viewer.column("Functions", "Function"), unsorted)

    title = viewer.find("column header", "Function")
    width, (x, y) = title.box[2], viewer.point(title, (1, 0.5))
    x += TITLE_PADDING
    viewer.drag((x, y), (x - 60, y))
    viewer.expect(lambda: title.box[2], width - 60)


def test_hostile_names_stay_text(desktop):
    trace = record(compile_program("reports/hostile.c")).trace
    with open_viewer(desktop, trace, env={"ADW_DEBUG_COLOR_SCHEME": "prefer-dark"}) as viewer:
        viewer.item(r"thread 3 (\xff\xfe<b>&)")
        for page in [*PAGES, "Timeline", "Flame Graph"]:
            viewer.go(page)
            viewer.pane(page)
        viewer.go("Functions")
        name = r"red\x1b[31m<i>&\xff"
        viewer.click(viewer.cell("Functions", name), count=2)
        viewer.find("list item", name)
        viewer.expect(lambda: viewer.column("Callers", "Function"), ["=HYPERLINK(1,2)"])


def test_tprof_shows_one_section(viewer, team):
    viewer.go("Tprof")
    viewer.pick("Section", "End")
    viewer.expect(lambda: set(viewer.column("Tprof", "Section")), {"Module_Symbol"})
    shown = viewer.copied("Tprof")
    assert shown == [row for row in as_tha_gives(shown, team, "tprof") if row["section"] == "Module_Symbol"]
