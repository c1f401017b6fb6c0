"""tha advise: its flags, given to the compiler, leave out what it says and nothing else."""

import shlex

from support import compile_source, one, record, table, tha
from support.profiles import calls

C_PROGRAM = """
    #include "runtime/common.h"
    NOINLINE int next(int value) { return value + 1; }
    NOINLINE int add(int a, int b) { return a + b; }
    NOINLINE int next_page(void) { return 1; }
    int next_never(void) { return 2; }
    NOINLINE void add_everything(void) { burn(100); }
    int main(void) {
        volatile int sum = next_page();
        REPEAT(CALLS) sum = add(next(sum), -1);
        add_everything();
    }
"""
CXX_PROGRAM = """
    #include <vector>
    namespace ns {
    template <class T, class U> struct Box { T value; T get() const { return value; } };
    template <class T> T twice(T value) { return value + value; }
    }
    namespace { int hidden(int value) { return value & 1; } }
    int main() {
        std::vector<int> items(2);
        ns::Box<unsigned long, char> box{1};
        auto one = [] { return 1; };
        volatile unsigned long sum = 0;
        for (int i = 0; i < 3000000; i++) sum = box.get() + ns::twice(i) + items[hidden(i)] + one();
    }
"""
FORTRAN_PROGRAM = """
    module geometry
    contains
      subroutine grow(x)
        x = x + 1
      end subroutine
    end module
    subroutine shrink(x)
      x = x - 1
    end subroutine
    program p
      use geometry
      x = 0
      do i = 1, 5000000
        call grow(x)
        call shrink(x)
      end do
      print *, x
    end program
"""


def gcc_flags(text):
    return [shlex.split(line)[0] for line in text.splitlines() if line.startswith("  ") and "-exclude-" in line]


def test_innocent_functions_are_spared_or_named():
    trace = record(compile_source(C_PROGRAM, flags=["-DCALLS=50000000"])).trace
    rows = table("advise", trace)
    assert {row["function"]: (row["calls"], row["remedy"], row["also_matches"]) for row in rows} == {
        "next": (50_000_000, "name", "next_page, next_never"),
        "add": (50_000_000, "attribute", "add_everything"),
    }
    tracer = one(table("prof", trace), function="[tracer]")["cpu"]
    assert tracer / 2 < sum(row["overhead"] for row in rows) < tracer * 2

    text = tha("advise", trace).stdout
    assert "next_page" in text and "add_everything" in text
    again = record(compile_source(C_PROGRAM, flags=["-DCALLS=10", *gcc_flags(text)]))
    assert calls(again.trace) == {"main": 1, "add": 10, "add_everything": 1}


def calls_after_advice(source, name):
    """Follows the advice until there is none. On a busy machine one run can overrate a function's work and so not
    list it, but no number of runs gets rid of a function whose name is misspelt."""
    flags = []
    for _ in range(4):
        trace = record(compile_source(source, name=name, flags=flags)).trace
        counts = calls(trace)
        if max(counts.values()) == 1:
            break
        flags += gcc_flags(tha("advise", trace).stdout)
    return counts


def test_cxx_names_are_spelt_as_gcc_spells_them():
    assert calls_after_advice(CXX_PROGRAM, "a.cc") == {"main": 1}


def test_text_names_a_template_once_and_without_its_arguments():
    source = """
        template <class T> struct Box { T value; T get() { return value; } T get_twice() { return value + value; } };
        int main() {
            Box<int> box{0};
            volatile long sum = box.get_twice() + Box<long>{}.get_twice() + Box<char>{}.get();
            for (int i = 0; i < 50000000; i++) sum = box.get();
        }
    """
    text = tha("advise", record(compile_source(source, name="a.cc")).trace).stdout
    assert text.count("Box<>::get_twice") == 1 and "another Box<>::get" in text and "Box<long>" not in text


def test_fortran_names_are_spelt_as_gcc_spells_them():
    assert max(calls_after_advice(FORTRAN_PROGRAM, "a.f90").values()) == 1


def test_a_cheap_trace_needs_no_advice():
    trace = record(compile_source(C_PROGRAM, flags=["-DCALLS=10"])).trace
    assert table("advise", trace) == []
    assert "nothing to leave out" in tha("advise", trace).stdout
    assert "tha advise" not in tha("summary", trace).stdout


def test_the_summary_points_to_advise():
    assert "tha advise" in tha("summary", record(compile_source(C_PROGRAM, flags=["-DCALLS=10000000"])).trace).stdout
