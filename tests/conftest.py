"""Fixtures for every pytest suite. The helpers themselves are in support/."""

import pytest

pytest.register_assert_rewrite("support")

from support import C_TOOLCHAINS, CXX_TOOLCHAINS, Toolchain  # noqa: E402


@pytest.fixture(params=C_TOOLCHAINS, ids=str)
def toolchain(request: pytest.FixtureRequest) -> Toolchain:
    """Runs a test with gcc and clang, at -O0 and -O2."""
    return request.param


@pytest.fixture(params=CXX_TOOLCHAINS, ids=str)
def cxx_toolchain(request: pytest.FixtureRequest) -> Toolchain:
    """Runs a test with g++ and clang++, at -O0 and -O2."""
    return request.param


@pytest.fixture(autouse=True)
def work_in_tmp_path(tmp_path, monkeypatch) -> None:
    """Keeps stray traces and output files out of the source tree."""
    monkeypatch.chdir(tmp_path)
