"""The runtime, cross-built for aarch64, passes its tests under qemu-user. The native tha reads the traces."""

import platform
from pathlib import Path

import pytest
from support import SOURCE, Toolchain, run, scratch_dir, targets

# Left out: what qemu-user 7.2 lacks (exec, robust mutexes, resource limits, new threads in the fork of a threaded
# process), what needs other libraries, and what compares times, since translating code takes time of its own.
from test_runtime_accuracy import (  # noqa: F401
    test_calls_and_parents_are_exact,
    test_operations_and_bytes_are_exact,
)
from test_runtime_control_flow import (  # noqa: F401
    test_calls_before_and_after_main,
    test_errno_is_left_alone,
    test_exceptions,
    test_fibers,
    test_longjmp,
    test_signal_handlers,
    test_the_runtime_takes_and_sends_no_signal,
    test_threads_that_exit_or_are_cancelled,
)
from test_runtime_limits import (  # noqa: F401
    test_a_million_frames,
    test_recursion_is_counted_once,
    test_threads_that_libc_makes,
)
from test_runtime_processes import (  # noqa: F401
    test_a_deadlock_reads_while_it_hangs_and_after_a_kill,
    test_counts_are_exact_at_a_sigkill,
)
from test_runtime_settings import (  # noqa: F401
    test_allocations_are_exact,
    test_stacks_stay_right_across_a_pause,
    test_tha_dir,
)

pytestmark = pytest.mark.skipif(platform.machine() == "aarch64", reason="the runtime's tests ran natively")

TRIPLE = "aarch64-linux-gnu"
LIBRARIES = f"/usr/{TRIPLE}/lib"
ELF_MACHINE = slice(18, 20)
EM_AARCH64 = (183).to_bytes(2, "little")

CROSS_FILE = f"""
[binaries]
c = '{TRIPLE}-gcc'
strip = '{TRIPLE}-strip'

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
"""


def cross_compiler(name):
    """Names the loader itself, since qemu's -L would also redirect the runtime's paths."""
    command = [name, f"--target={TRIPLE}"] if name.startswith("clang") else [f"{TRIPLE}-{name}"]
    return [*command, f"-Wl,--dynamic-linker={LIBRARIES}/ld-linux-aarch64.so.1"]


def emulator(program):
    if not Path(program).is_file():
        return []
    with open(program, "rb") as file:
        is_foreign = file.read(64)[ELF_MACHINE] == EM_AARCH64
    return ["qemu-aarch64", "-E", f"LD_LIBRARY_PATH={LIBRARIES}"] if is_foreign else []


@pytest.fixture(scope="module", autouse=True)
def on_aarch64():
    directory = scratch_dir()
    (directory / "cross.ini").write_text(CROSS_FILE)
    run("meson", "setup", directory, SOURCE, "--cross-file", directory / "cross.ini", "-Druntime_only=true", "-Dwerror=true")
    run("meson", "compile", "-C", directory)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(targets, "current", targets.Target(directory / "libtha/runtime", cross_compiler, emulator))
        yield


@pytest.fixture(params=[Toolchain("gcc", "-O0"), Toolchain("gcc"), Toolchain("clang")], ids=str)
def toolchain(request):
    return request.param


@pytest.fixture(params=[Toolchain("g++"), Toolchain("clang++")], ids=str)
def cxx_toolchain(request):
    return request.param
