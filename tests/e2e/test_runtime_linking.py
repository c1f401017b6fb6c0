"""However the program is linked, loaded, or changed afterwards, its trace has its calls under the right names."""

import shutil

import pytest
from support import RUNTIME, RUNTIME_DIR, SOURCE, compile_source, one, run, table
from support.profiles import MS, assert_expected_waits, calls, functions, notes, paths, whole
from support.runtime import build, quiet

SIMPLE = {"main": 1, "main;step": 1000}
LIBRARY = [f"-L{RUNTIME_DIR}", f"-Wl,-rpath,{RUNTIME_DIR}", "-ltha"]


def plugin(name, toolchain="gcc", **options):
    return build("plugin.c", toolchain, "-shared", "-fPIC", f"-DWORK={name}", output=f"{name}.so", **options)


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc", "-flto"),
        ("gcc", "-fuse-ld=gold"),
        ("gcc", "-fuse-ld=lld"),
        ("gcc", "-no-pie"),
        ("gcc", "-fno-plt -Wl,-z,now -ffunction-sections -Wl,--gc-sections"),
        ("gcc", "-fsanitize=address"),
        ("clang", "-flto -fuse-ld=lld"),
        ("clang", "-fno-pic -no-pie"),
        ("clang", "-fsanitize=address"),
    ],
)
def test_ways_to_link(compiler, flags):
    recording = quiet(build("simple.c", compiler, *flags.split()))
    assert recording.stdout == "done\n"
    assert paths(recording.trace) == SIMPLE


def test_library_named_before_the_program(tmp_path):
    run("gcc", *LIBRARY, build("simple.c", "gcc", "-c", link=False), "-o", "simple")
    assert paths(quiet(tmp_path / "simple").trace) == SIMPLE


@pytest.mark.parametrize("binding", ["lazy", "now"])
def test_libc_named_first(binding):
    flags = f"-Wl,--no-as-needed,-z,{binding}", "-lpthread", "-lc"
    assert paths(quiet(build("simple.c", "gcc", *flags)).trace) == SIMPLE
    assert_expected_waits(quiet(build("waits.c", "gcc", *flags)), at_least=36)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_loaded_after_a_sanitizer_has_started(compiler, sanitizer):
    loader = f'-DTHA_LOADER_RUNTIME="{RUNTIME}"', "-include", SOURCE / "libtha/linking/tha-loader.h"
    source = '#include <unistd.h>\nint main(void) { return write(1, "done\\n", 5) != 5; }'
    program = compile_source(source, compiler, flags=[f"-fsanitize={sanitizer}", *loader], link=False)
    assert whole(quiet(program).trace)["write_bytes"] == 5


def test_forgotten_flag_gives_waits_and_a_note():
    trace = quiet(build("simple.c", instrument=False)).trace
    assert whole(trace)["sleep"] >= 19 * MS
    assert "-finstrument-functions" in notes(trace)


def test_only_a_plugin_is_instrumented():
    host = build("plugin-host.c", "gcc", "-ldl", instrument=False, link=False)
    trace = quiet(host, plugin("alpha"), plugin("alpha")).trace
    assert functions(trace)["run_plugin"]["sleep"] >= 19 * MS
    assert paths(trace) == {"run_plugin": 2, "run_plugin;alpha": 3000}


def test_a_library_keeps_its_own_functions_of_c11_names():
    library = build("own-c11.c", "gcc", "-shared", "-fPIC", link=False, output="libown.so")
    program = build("own-c11.c", "gcc", "-DCALLER", *LIBRARY, library)
    assert paths(quiet(program).trace) == {"main": 1, "main;mtx_lock": 1}


def test_preloaded():
    assert paths(quiet(build("simple.c", link=False), env={"LD_PRELOAD": RUNTIME}).trace) == SIMPLE


def test_plugins_at_the_same_address_keep_their_names(toolchain):
    alpha, omega = plugin("alpha", toolchain), plugin("omega", toolchain)
    recording = quiet(build("plugin-host.c", toolchain, "-ldl"), alpha, omega, alpha)
    assert len(set(recording.stdout.split())) < 3, "an address is reused"
    assert calls(recording.trace) == {"main": 1, "run_plugin": 3, "alpha": 4000, "omega": 2000}


def test_allocations_of_a_plugin():
    trace = quiet(build("plugin-host.c", "gcc", "-ldl"), plugin("alpha"), env={"THA_ALLOC": 1}).trace
    assert functions(trace)["run_plugin"]["alloc_bytes"] == 100


def test_a_plugin_is_found_by_origin(tmp_path):
    host = shutil.copy(build("plugin-host.c", "gcc", "-ldl", "-Wl,-rpath,$ORIGIN"), tmp_path)
    shutil.copy(plugin("alpha"), tmp_path)
    assert calls(quiet(host, "alpha.so").trace)["alpha"] == 1000


@pytest.mark.parametrize("change", ["deleted", "moved", "replaced", "overwritten"])
def test_names_outlive_the_binary(change, tmp_path):
    program = tmp_path / "program"
    shutil.copy(build("simple.c"), program)
    trace = quiet(program).trace
    if change == "moved":
        program.rename("elsewhere")
    elif change != "overwritten":
        program.unlink()
    if change in ("replaced", "overwritten"):
        shutil.copy(build("simple.c", "gcc", "-DWORK=other"), program)
    assert paths(trace) == SIMPLE


def test_stripped_binary(tmp_path):
    run("objcopy", "--only-keep-debug", build("simple.c"), "program.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", build("simple.c"), "program")
    trace = quiet(tmp_path / "program").trace
    assert paths(trace) == SIMPLE
    run("objcopy", "--only-keep-debug", build("simple.c", "gcc", "-DWORK=other"), "program.debug")
    counts = calls(trace)
    assert sorted(counts.values()) == [1, 1000]
    assert all("0x" in name for name in counts)
    assert notes(trace)


def test_cxx_names_are_short_and_overloads_stay_apart(cxx_toolchain):
    trace = quiet(build("names.cc", cxx_toolchain)).trace
    assert sorted(row["calls"] for row in table("prof", trace) if row["function"].startswith("scale")) == [1, 2]
    whole_names = calls(trace, "--signatures")
    assert (whole_names["scale(int)"], whole_names["scale(double)"]) == (1, 2)
    assert whole_names["shapes::Box<int>::area(int)"] == 1


@pytest.mark.parametrize("opt", ["-O0", "-O2"])
def test_fortran(opt):
    trace = quiet(build("solver.f90", opt=opt)).trace
    assert functions(trace)["physics::advance"]["calls"] == 1000
    assert one([row for name, row in functions(trace).items() if name.endswith("finish")])["write_bytes"] == 9
