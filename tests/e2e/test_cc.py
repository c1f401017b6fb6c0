"""tha cc, by itself and under the build systems that people use."""

import lzma
import shutil
from pathlib import Path

import pytest
from support import THA, record, run, tha, traces_in
from support.profiles import calls, whole

C_PROGRAM = """
#include <tha.h>
__attribute__((noinline)) void work(void) { __asm__ volatile(""); }
int main(void) { tha_mark("start"); work(); work(); return 0; }
"""
CXX_PROGRAM = """
#include <algorithm>
#include <vector>
__attribute__((noinline)) int work(std::vector<int> &items) { std::reverse(items.begin(), items.end()); return items[0]; }
int main(int argc, char **) { std::vector<int> items(100, argc); return work(items) - work(items); }
"""
FORTRAN_PROGRAM = """
module jobs
contains
  subroutine work()
    print *, 1
  end subroutine
end module
program p
  use jobs
  call work()
  call work()
end program
"""
PLAIN_PROGRAM = "int main(void) { return 0; }\n"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def run_built(name, *args, **options):
    return record(Path(name).resolve(), *args, **options)


def traces_below(directory):
    return list(Path(directory).rglob("tha.[0-9]*"))


@pytest.mark.parametrize(
    "compiler, name, text",
    [(compiler, "a.c", C_PROGRAM) for compiler in ("gcc", "clang", "cc")]
    + [(compiler, "a.cc", CXX_PROGRAM) for compiler in ("g++", "clang++")]
    + [("gfortran", "a.f90", FORTRAN_PROGRAM)],
    ids=lambda value: value if "\n" not in value else "",
)
@pytest.mark.parametrize("in_steps", [False, True], ids=["at-once", "in-steps"])
def test_each_compiler(compiler, name, text, in_steps):
    source = write(name, text)
    if in_steps:
        assert tha("cc", compiler, "-Werror", "-O2", "-c", source).stderr == ""
        source = "a.o"
    assert tha("cc", compiler, "-Werror", "-O2", source, "-o", "a").stderr == ""
    counts = calls(run_built("a").trace)
    assert counts["jobs::work" if compiler == "gfortran" else "work"] == 2
    assert not [function for function in counts if "std::" in function]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    "args",
    [["-v"], ["--version"], ["-dumpmachine"], ["-E", "-P", "a.c"], ["-MM", "a.c"], ["-fsyntax-only", "a.c"], ["@flags"],
     ["-x", "c-header", "a.c", "-o", "a.gch"], ["-c", "a.s"], ["-c", "missing.c"], []],
    ids=" ".join,
)  # fmt: skip
def test_what_links_nothing_says_what_the_compiler_says(compiler, args):
    write("a.c", PLAIN_PROGRAM)
    write("a.s", "nop\n")
    write("flags", "-c a.c")
    plain = run(compiler, *args, status=None)
    wrapped = tha("cc", compiler, *args, status=plain.returncode)
    assert (wrapped.stdout, wrapped.stderr) == (plain.stdout, plain.stderr)


def test_source_on_stdin_with_libc_named():
    tha("cc", "gcc", "-x", "c", "-", "-lc", "-o", "a", input=C_PROGRAM)
    assert calls(run_built("a").trace) == {"main": 1, "work": 2}


def test_a_static_program_links_and_is_explained():
    assert "-static" in tha("cc", "gcc", "-static", write("a.c", PLAIN_PROGRAM), "-o", "a").stderr
    assert run_built("a").traces == []


@pytest.mark.parametrize("args", [[], ["no-such-compiler", "a.c"]])
def test_a_missing_compiler_gets_one_line(args):
    stderr = tha("cc", *args, status=2).stderr
    assert stderr.count("\n") == 1 and "clang++" in stderr


@pytest.mark.parametrize("script, probe", [("checks.sh", "conftest"), ("configure", "try")])
def test_configure_probes_leave_no_traces(script, probe, tmp_path):
    write(f"{probe}.c", PLAIN_PROGRAM)
    write(script, f"$CC -o {probe} {probe}.c && ./{probe} && echo works\n")
    assert run("sh", script, env={"CC": f"{THA} cc gcc"}).stdout == "works\n"
    assert traces_below(tmp_path) == []


CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.21)
project(app C)
include(CheckCSourceRuns)
check_c_source_runs("int main(void) { return 0; }" RUNS)
if(NOT RUNS)
  message(FATAL_ERROR "the probe failed")
endif()
add_library(part SHARED part.c)
add_executable(app app.c)
target_link_libraries(app part)
"""
CMAKE_PART = """
#include <stdio.h>
__attribute__((constructor, no_instrument_function)) static void greet(void) { puts("once"); fflush(stdout); }
void work(void) { puts("work"); }
"""
CMAKE_APP = """
#include <stdio.h>
#include <stdlib.h>
void work(void);
int main(int argc, char **argv) { work(); printf("%s %d\\n", argv[argc - 1], getenv("LD_PRELOAD") != NULL); return 7; }
"""
LAUNCHER = f"-DCMAKE_C_COMPILER_LAUNCHER={THA};cc"


@pytest.mark.parametrize(
    "options, env",
    [
        ([], {"CC": f"{THA} cc gcc"}),
        ([LAUNCHER], {"CC": "gcc"}),
        ([LAUNCHER, "-GNinja"], {"CC": "clang"}),
        ([LAUNCHER, "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"], {"CC": "gcc", "CFLAGS": "-O2"}),
        ([LAUNCHER], {"CC": "clang", "CFLAGS": "-flto=thin", "LDFLAGS": "-fuse-ld=lld"}),
        ([LAUNCHER], {"CC": "gcc", "CFLAGS": "-fsanitize=address"}),
        ([LAUNCHER, f"-DCMAKE_C_LINKER_LAUNCHER={THA};cc", "-DCMAKE_C_FLAGS=-flto"], {"CC": "gcc"}),
    ],
    ids=["as-compiler", "launcher", "launcher-ninja-clang", "launcher-lto", "launcher-clang-lto", "launcher-asan",
         "both-launchers-lto"],
)  # fmt: skip
def test_cmake(options, env, tmp_path):
    write("CMakeLists.txt", CMAKE_PROJECT)
    write("part.c", CMAKE_PART)
    write("app.c", CMAKE_APP)
    run("cmake", "-B", "out", *options, env=env)
    run("cmake", "--build", "out")
    assert traces_below(tmp_path) == []

    recording = run_built("out/app", "word", status=7)
    assert (recording.stdout, recording.stderr) == ("once\nwork\nword 0\n", "")
    assert calls(recording.trace) == {"main": 1, "work": 1}
    assert whole(recording.trace)["write_bytes"] >= len("work\nword 0\n")


def cmake_object(compiler, source, *flags):
    """Compiles as CMake does through its compiler launcher."""
    output = Path("CMakeFiles/app.dir") / f"{source}.o"
    output.parent.mkdir(parents=True, exist_ok=True)
    assert tha("cc", compiler, *flags, "-o", output, "-c", source).stderr == ""
    return output


@pytest.mark.parametrize(
    "compiler, flags",
    [("gcc", "-std=c89 -pedantic -Wall -Wextra"), ("clang", "-std=c89 -Weverything"), ("g++", "-std=c++98 -pedantic"),
     ("clang++", "-xc++ -Weverything")],
)  # fmt: skip
def test_the_loader_suits_any_dialect(compiler, flags):
    source = write("a.c", "static int dprintf = 0;\nint main(void) { return dprintf; }\n")
    run(compiler, cmake_object(compiler, source, "-Werror", *flags.split()), "-o", "a")
    assert calls(run_built("a").trace) == {"main": 1}


@pytest.mark.parametrize("flags", [[], ["-flto"]], ids=str)
def test_the_loader_in_fortran(flags):
    run("gfortran", *flags, cmake_object("gfortran", write("a.f90", FORTRAN_PROGRAM), *flags), "-o", "a")
    assert calls(run_built("a").trace)["jobs::work"] == 2


def test_the_loader_beside_a_cxx_module():
    write("part.cc", "// A unit.\nmodule;\n#include <cstdio>\nexport module part;\nexport void work() {}\n")
    write("a.cc", "import part;\nint main() { work(); }\n")
    run("g++", *(cmake_object("g++", name, "-std=c++20", "-fmodules-ts") for name in ("part.cc", "a.cc")), "-o", "a")
    assert calls(run_built("a").trace)["main"] == 1


def test_the_loader_in_a_library_whose_program_is_plain():
    library = Path("libpart.so").resolve()
    run("gcc", "-shared", "-Wl,-z,defs", cmake_object("gcc", write("part.c", CMAKE_PART), "-fPIC"), "-o", library)
    run("gcc", write("app.c", CMAKE_APP), library, "-o", "a")
    assert calls(run_built("a", status=7).trace) == {"work": 1}


def test_the_loader_explains_a_static_program():
    run("gcc", "-static", cmake_object("gcc", write("a.c", PLAIN_PROGRAM)), "-o", "a")
    recording = run_built("a")
    assert recording.traces == [] and "nothing is recorded" in recording.stderr


def test_meson(tmp_path):
    write("a.c", C_PROGRAM)
    write("meson.build", "project('a', 'c')\nmeson.get_compiler('c').run('int main(void){}')\nexecutable('a', 'a.c')\n")
    run("meson", "setup", "out", env={"CC": f"{THA} cc gcc"})
    run("ninja", "-C", "out")
    assert traces_below(tmp_path) == []
    assert calls(run_built("out/a").trace) == {"main": 1, "work": 2}


def test_googletest_with_its_own_cmake_files():
    options = ["-DBUILD_GMOCK=OFF", "-Dgtest_build_samples=ON", f"-DCMAKE_CXX_COMPILER_LAUNCHER={THA};cc"]
    run("cmake", "-S", "/usr/src/googletest", "-B", "out", *options)
    run("cmake", "--build", "out", "--parallel", "2", "--target", "sample1_unittest", timeout=900)
    recording = run_built("out/googletest/sample1_unittest")
    assert "[  PASSED  ] 6 tests." in recording.stdout
    counts = calls(recording.trace)
    tests = Path("/usr/src/googletest/googletest/samples/sample1_unittest.cc").read_text()
    assert counts["IsPrime"] == sum(line.startswith("  EXPECT") and "IsPrime(" in line for line in tests.splitlines())
    assert not [function for function in counts if function.startswith("std::vector")]


def test_the_xz_examples_with_their_own_makefile(tmp_path):
    shutil.copytree("/usr/share/doc/liblzma-dev/examples", "xz")
    run("make", "-C", "xz", f"CC={THA} cc gcc", "04_compress_easy_mt")
    data = b"threads " * 50_000
    Path("plain").write_bytes(data)
    with open("plain", "rb") as source, open("packed", "wb") as packed:
        run("xz/04_compress_easy_mt", stdin=source, stdout=packed)
    assert lzma.decompress(Path("packed").read_bytes()) == data
    (trace,) = traces_in(tmp_path)
    assert calls(trace) == {"main": 1, "init_encoder": 1, "compress": 1}
    assert whole(trace)["write_bytes"] == Path("packed").stat().st_size
