"""Builds and installs from the tarball and from a clone. `make test-install` runs this."""
import shutil

import pytest

from harness import ROOT
from installed import call, check_program_and_example


def install_and_remove(sources, tmp_path, *settings):
    call("make", "install", f"PREFIX={tmp_path / 'prefix'}", *settings, cwd=sources)
    shutil.rmtree(sources)
    check_program_and_example(tmp_path / "prefix", tmp_path)


def test_tarball_with_every_library_named_by_hand(tmp_path):
    call("make", "dist", f"BUILD={tmp_path}", cwd=ROOT)
    tarball, = tmp_path.glob("evenpca-*.tar.gz")
    call("tar", "xf", tarball, cwd=tmp_path)
    install_and_remove(tmp_path / tarball.name.removesuffix(".tar.gz"), tmp_path,
                       "PKG_CONFIG=false", "ESBUILD=false", "CC=gcc", "CFLAGS=-O1",
                       "CPPFLAGS=" + call("mpicc", "--showme:compile").strip(), "BLAS_CFLAGS=",
                       "BLAS_LIBS=-llapacke -lopenblas",
                       "SCALAPACK_LIBS=-lscalapack-openmpi -lmpi")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="these sources are no git checkout")
def test_clone(tmp_path):
    call("git", "clone", "--quiet", ROOT, tmp_path / "clone")
    install_and_remove(tmp_path / "clone", tmp_path)
