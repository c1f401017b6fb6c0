"""The runtime, cross-built for aarch64, passes its tests under qemu-user. The native tha reads the traces."""

import platform
from pathlib import Path

import pytest
from support import SOURCE, Toolchain, run, scratch_dir, targets

# Left out: tests that exec, since qemu-user does not follow that, and tests that need other libraries or exact times.
from test_runtime_accuracy import test_calls_and_parents_are_exact, test_operations_and_bytes_are_exact  # noqa: F401
from test_runtime_control_flow import *  # noqa: F401, F403

pytestmark = pytest.mark.skipif(platform.machine() == "aarch64", reason="the runtime's tests ran natively")

TRIPLE = "aarch64-linux-gnu"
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
    return [name, f"--target={TRIPLE}"] if name.startswith("clang") else [f"{TRIPLE}-{name}"]


def emulator(program):
    if not Path(program).is_file():
        return []
    with open(program, "rb") as file:
        return ["qemu-aarch64", "-L", f"/usr/{TRIPLE}"] if file.read(64)[ELF_MACHINE] == EM_AARCH64 else []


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
