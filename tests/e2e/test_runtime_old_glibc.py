"""The runtime passes its tests on glibc 2.28, where pthreads are a library apart and have obsolete versions."""

import pytest
from support import BUILD, SOURCE, Toolchain, run, scratch_dir, targets
from support.runtime import build, quiet

# Left out: tests that need Debian's other libraries, which are built for its own glibc.
# isort: off
from test_runtime_accuracy import (  # noqa: F401
    test_buffered_io_is_what_strace_sees,
    test_calls_and_parents_are_exact,
    test_every_wait_has_its_metric,
    test_operations_and_bytes_are_exact,
    test_waits_of_openmp,
)
from test_runtime_control_flow import *  # noqa: F401, F403
from test_runtime_limits import test_many_threads_stay_apart_and_in_order, test_threads_that_libc_makes  # noqa: F401
from test_runtime_linking import (  # noqa: F401
    test_libc_named_first,
    test_only_a_plugin_is_instrumented,
    test_plugins_at_the_same_address_keep_their_names,
)
from test_runtime_processes import *  # noqa: F401, F403
from test_runtime_settings import (  # noqa: F401
    test_allocations_are_exact,
    test_stacks_stay_right_across_a_pause,
    test_the_programs_own_allocator,
)

# conda-forge's sysroot, with its libgcc and libstdc++ beside it, as tests/run installs them.
PREFIX = BUILD / "sysroot"
SYSROOT = PREFIX / "x86_64-conda-linux-gnu/sysroot"

pytestmark = pytest.mark.skipif(not SYSROOT.is_dir(), reason="no older glibc: tests/run installs one with micromamba")


def compiler(name):
    libraries = [SYSROOT / "lib64", SYSROOT / "usr/lib64", PREFIX / "lib", *PREFIX.glob("lib/gcc/*/*")]
    loader = f"-Wl,--dynamic-linker={SYSROOT}/lib64/ld-linux-x86-64.so.2,--disable-new-dtags"
    return [name, f"--sysroot={SYSROOT}", loader, *(f"{flag}{path}" for path in libraries for flag in ("-B", "-Wl,-rpath,"))]


@pytest.fixture(scope="module", autouse=True)
def on_old_glibc():
    directory = scratch_dir()
    (directory / "native.ini").write_text(f"[binaries]\nc = {compiler('gcc')}\n")
    run("meson", "setup", directory, SOURCE, "--native-file", directory / "native.ini", "-Druntime_only=true", "-Dwerror=true")
    run("meson", "compile", "-C", directory)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(targets, "current", targets.Target(directory / "libtha/runtime", compiler))
        yield


@pytest.fixture(name="toolchain")
def gcc_only():
    return Toolchain("gcc")


@pytest.fixture(name="cxx_toolchain")
def gxx_only():
    return Toolchain("g++")


def test_programs_run_on_the_old_glibc():
    assert quiet(build("glibc-version.c")).stdout == "2.28\n"
