"""tha as a user gets it: built from a clone or a release tarball, and installed outside the source tree."""

import os
import shutil
from pathlib import Path

import pytest
from support import SOURCE, record, run, scratch_dir
from support.profiles import calls

pytestmark = pytest.mark.skipif(not (SOURCE / ".git").exists(), reason="clones and tarballs are made from git")

BUILD_TIMEOUT = 1800
PROGRAM = """
#include <tha.h>
void work(void) {}
int main(void) { tha_mark("start"); work(); work(); return 0; }
"""
EXPECTED_CALLS = {"main": 1, "work": 2}


def install(source, prefix, *options, env=None):
    """Leaves nothing but the installed files."""
    run("meson", "setup", source / "out", source, "--prefix", prefix, *options, env=env)
    run("meson", "install", "-C", source / "out", timeout=BUILD_TIMEOUT)
    shutil.rmtree(source)
    return prefix


def clone():
    source = scratch_dir() / "tha"
    run("git", "-c", "safe.directory=*", "clone", "--quiet", "--depth=1", SOURCE.as_uri(), source)
    return source


def hide_gtk():
    """A pkg-config that knows every module but the viewer's."""
    script = scratch_dir() / "pkg-config"
    script.write_text('#!/bin/sh\ncase "$*" in *gtk*|*adwaita*) exit 1;; esac\nexec pkg-config "$@"\n')
    script.chmod(0o755)
    return {"PKG_CONFIG": script}


@pytest.fixture(scope="module")
def from_clone():
    return install(clone(), scratch_dir() / "prefix")


@pytest.fixture(scope="module")
def from_tarball():
    source = clone()
    run("meson", "setup", source / "out", source, "-Dgui=disabled")
    run("meson", "dist", "-C", source / "out", "--no-tests", "--formats=gztar", timeout=BUILD_TIMEOUT)
    (tarball,) = (source / "out/meson-dist").glob("*.tar.gz")
    run("tar", "-xzf", tarball, "-C", source.parent)
    unpacked = source.parent / tarball.name.removesuffix(".tar.gz")
    return install(unpacked, scratch_dir() / "prefix", "-Dgui=disabled", env=hide_gtk())


@pytest.fixture(params=["from_clone", "from_tarball"])
def prefix(request):
    Path("prog.c").write_text(PROGRAM)
    return request.getfixturevalue(request.param)


def assert_records(prefix, program, **options):
    trace = record(Path(program).resolve(), **options).trace
    assert "work" in run(prefix / "bin/tha", "prof", trace).stdout
    assert calls(trace) == EXPECTED_CALLS


def test_files(from_clone, from_tarball):
    common = {"bin/tha", "lib/libtha.so", "lib/libtha.so.0", "include/tha.h", "share/bash-completion/completions/tha"}
    common |= {f"share/man/man{page.stem[-1]}/{page.stem}" for page in (SOURCE / "man").glob("*.[1-8].md")}
    viewer = {"bin/tha-gui", "share/applications/org.tha.Viewer.desktop"}
    assert {name for name in common | viewer if (from_clone / name).exists()} == common | viewer
    assert {name for name in common | viewer if (from_tarball / name).exists()} == common
    assert "gtk" not in run("ldd", from_clone / "bin/tha").stdout


def test_the_readme_line(prefix):
    env = {"CPATH": prefix / "include", "LIBRARY_PATH": prefix / "lib"}
    run("cc", "-finstrument-functions", "-pthread", "prog.c", "-ltha", "-o", "prog", env=env)
    assert_records(prefix, "prog", env={"LD_LIBRARY_PATH": prefix / "lib"})


def test_pkg_config(prefix):
    flags = run("pkg-config", "--cflags", "--libs", "tha", env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout
    run("cc", "prog.c", *flags.split(), "-o", "prog")
    assert_records(prefix, "prog")


def test_cmake_package(prefix):
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.16)
        project(prog C)
        find_package(tha 0.1 REQUIRED)
        add_executable(prog prog.c)
        target_link_libraries(prog PRIVATE tha::tha)
    """)
    run("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "out")
    assert_records(prefix, "out/prog")


def test_tha_cc_from_a_moved_prefix(prefix):
    moved = shutil.copytree(prefix, Path("déplacé, here").resolve(), symlinks=True)
    run(moved / "bin/tha", "cc", "gcc", "prog.c", "-o", "prog")
    assert os.fspath(moved) in run("ldd", "prog").stdout
    assert_records(moved, "prog")


def test_tha_record(prefix):
    run("cc", "-finstrument-functions", "-Dtha_mark(text)=", "-x", "c", "-", input=PROGRAM.replace("#include <tha.h>", ""))
    run(prefix / "bin/tha", "record", "-o", "traces", "--", "./a.out")
    assert calls("traces") == EXPECTED_CALLS
