"""The shared library, as a C program sees it. test_install.py runs the manual's example."""
import os
import re
from pathlib import Path

import pytest

from harness import PROGRAM, ROOT, launcher
from installed import call

SHARED = Path(PROGRAM).with_name("libevenpca.so")


def test_exports_are_the_headers_functions():
    headers = "".join(path.read_text() for path in (ROOT / "include").glob("*.h"))
    exported = set(call("nm", "-D", "--defined-only", SHARED).split()[2::3])
    assert exported == set(re.findall(r"\b(evenpca_\w+)\(", headers))


def test_nothing_can_exit_print_or_change_the_process():
    used = set(re.findall(r" U (\w+)", call("nm", "-D", "--undefined-only", SHARED)))
    assert "calloc" in used
    assert not used & {"exit", "_exit", "signal", "sigaction", "setenv", "unsetenv", "putenv",
                       "setlocale", "stdout", "stderr", "printf", "puts", "setrlimit", "mallopt",
                       "chdir", "umask", "srand", "MPI_Init", "MPI_Init_thread", "MPI_Finalize"}


@pytest.mark.skipif("EVENPCA_SANITIZED" in os.environ, reason="it asks malloc what is in use")
@pytest.mark.parametrize("ranks", [None, 2])
def test_a_host_with_an_array(ranks, tmp_path):
    (tmp_path / "libevenpca.so.0").symlink_to(SHARED)
    call("mpicc", "-fopenmp", f"-I{ROOT}/include", ROOT / "tests" / "packages" / "host.c", SHARED,
         f"-Wl,-rpath,{tmp_path}", "-o", tmp_path / "host")
    empty = tmp_path / "empty"
    empty.mkdir()
    call(*launcher(ranks), tmp_path / "host", "mpi" if ranks else "alone", cwd=empty)
    assert not any(empty.iterdir())


def test_the_r_package_links_every_folder_of_sources():
    linked = {path.name for path in (ROOT / "src" / "r" / "tools" / "core" / "src").iterdir()}
    assert linked == {path.name for path in (ROOT / "src").iterdir()} - {"python", "r"}
