"""Where names and source lines come from."""

import shutil
from pathlib import Path

import pytest
from support import compile_source, one, record, report, run, table

SOURCE = """\
static int twice(int n)
{
    return 2 * n;
}
int main(void) { return twice(0); }
"""


def source_of(function, *args):
    return one(table("function", "--function", function, *args), section="overview")["source"]


def test_source_is_the_definition(toolchain):
    trace = record(compile_source(SOURCE, toolchain)).trace
    assert source_of("twice", trace).endswith("/program.c:1")
    assert source_of("main", trace).endswith("/program.c:5")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_source_is_never_another_builds(build_id, tmp_path):
    flags = [f"-Wl,--build-id={build_id}"]
    program = Path(shutil.copy(compile_source(SOURCE, flags=flags), tmp_path))
    trace = record(program).trace
    assert source_of("twice", trace).endswith("/program.c:1")

    # Written in place, so that the trace's hard link changes too.
    program.write_bytes(compile_source("int unused = 1;\n" + SOURCE, flags=flags).read_bytes())
    assert not source_of("twice", trace)


def test_exec_names_a_stripped_program():
    original = compile_source(SOURCE)
    run("strip", "-o", "stripped", original)
    trace = record(Path("stripped").resolve()).trace
    assert any("-exec" in note for note in report("prof", trace)["notes"])
    assert one(table("prof", "-exec", original, trace), function="twice")["calls"] == 1

    wrong = report("prof", "-exec", compile_source("int unused = 1;\n" + SOURCE), trace)
    assert "twice" not in [row["function"] for row in wrong["rows"]]
    assert any("not the build" in note for note in wrong["notes"])


def test_statics_of_one_name_stay_apart(tmp_path):
    other = tmp_path / "other.c"
    other.write_text("static void step(void) {}\nvoid other(void) { step(); step(); }\n")
    program = compile_source("static void step(void) {}\nvoid other(void);\nint main(void) { step(); other(); }\n",
                             flags=[other])  # fmt: skip
    trace = record(program).trace
    assert sorted(row["calls"] for row in table("prof", "--function", "step", trace)) == [1, 2]
    assert one(table("prof", "--function", "step (other.c)", trace))["calls"] == 2


FORTRAN = """
    module geometry
    contains
      subroutine grow(x)
        call helper(x)
      contains
        subroutine helper(y)
          y = y + 1
        end subroutine
      end subroutine
    end module
    subroutine shrink(x)
      call helper(x)
    contains
      subroutine helper(y)
        y = y - 1
      end subroutine
    end subroutine
    program weather
      use geometry
      x = 0
      call grow(x)
      call shrink(x)
      call show
    contains
      subroutine show
        print *, x
      end subroutine
    end program
"""
WITH_HOSTS = ["weather", "weather::show", "geometry::grow", "geometry::grow::helper", "shrink", "shrink::helper"]
WITHOUT_DWARF = ["(main program)", "show", "geometry::grow", "helper", "shrink", "helper"]


@pytest.mark.parametrize(
    "flags, names", [(["-g", "-O0"], WITH_HOSTS), (["-g", "-O2"], WITH_HOSTS), (["-g0"], WITHOUT_DWARF)]
)
def test_fortran_procedures_have_their_names_in_the_source(flags, names):
    trace = record(compile_source(FORTRAN, name="weather.f90", flags=flags)).trace
    assert sorted(row["function"] for row in table("prof", trace) if row["calls"]) == sorted(["main", *names])
