"""Ranks on different processors give the result of one rank."""
import subprocess

import numpy as np
import pytest

from harness import (ENVIRONMENT, FEATURES, KERNELS, MPIRUN, PROGRAM, TIMEOUT, Outputs, analyse,
                     run)

BLAS = ["Nehalem"] + ["Haswell"] * ("avx2" in FEATURES) + ["SkylakeX"] * ("avx512f" in FEATURES)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """Seven of ten axes are in the noise, where the recurrence runs long."""
    prefix = tmp_path_factory.mktemp("mixed") / "in"
    run("simulate", "--samples", 600, "--markers", 3000, "--populations", 4, "--relatives", 5,
        "--ld-block", 3, "--out", prefix)
    return [f"{prefix}.bed", "--groups", f"{prefix}.groups.tsv", "--target", "equal", "--threads",
            "1", "--clean", "auto"]


@pytest.mark.skipif("sse4_2" not in FEATURES, reason="OpenBLAS's names are those of x86")
@pytest.mark.parametrize("solver", ["exact", "iterative"])
@pytest.mark.parametrize("grid", ["1x2", "2x1", "2x2"])
def test_kernels_and_blas_differ_by_rank(cohort, tmp_path, grid, solver):
    options = [*cohort, "--solver", solver]
    one = analyse("pca", *options, out=tmp_path / "one")
    words = []
    for rank in range(4 if grid == "2x2" else 2):
        words += [":", "-np", "1", "env", f"OPENBLAS_CORETYPE={BLAS[~rank % len(BLAS)]}", PROGRAM,
                  "pca", *options, "--grid", grid, "--kernel", KERNELS[-rank % len(KERNELS)],
                  "--out", tmp_path / "mixed"]
    done = subprocess.run([*MPIRUN, *words[1:]], env=ENVIRONMENT, capture_output=True, text=True,
                          timeout=TIMEOUT, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    mixed = Outputs(tmp_path / "mixed", done)
    assert mixed.record["counts"] == one.record["counts"]
    np.testing.assert_allclose(mixed.eigenvalues, one.eigenvalues, rtol=2e-6)
    np.testing.assert_allclose(mixed.table("map").axes()[:, :3], one.table("map").axes()[:, :3],
                               atol=1e-4)
