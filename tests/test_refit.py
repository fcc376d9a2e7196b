"""A selection is narrowed and fitted again without reading the input again."""
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import (ENVIRONMENT, PROGRAM, TIMEOUT, analyse, drifted_groups, launcher, write_bed,
                     write_rows)

SAMPLES, MARKERS = 440, 6000


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    """The input, and a run of its own for each of the two narrowings."""
    folder = tmp_path_factory.mktemp("refit")
    prefix = write_bed(folder / "in", drifted_groups(1, [40] * 11, MARKERS, 0.06, 0.01)[0])
    runs = []
    for gone in {1}, {1, 2}:
        removed = [[f"S{i + 1}"] for i in range(SAMPLES) if i % 10 in gone]
        excluded = [[f"M{j + 1}"] for j in range(MARKERS) if j % 10 in gone]
        runs.append(analyse("pca", prefix, "--remove", write_rows(folder / "removed", removed),
                            "--exclude", write_rows(folder / "excluded", excluded), "--solver",
                            "iterative", "--tolerance", 1e-6, out=folder / f"fit{len(gone)}"))
    return prefix, runs


@pytest.mark.parametrize("ranks", [1, 4])
@pytest.mark.parametrize("streamed", [False, True])
def test_refits_equal_fresh_runs_in_fewer_products(fresh, tmp_path, ranks, streamed):
    prefix, runs = fresh
    tool = Path(PROGRAM).parent / "tests" / "tools" / "refit"
    printed = subprocess.run(
        [*launcher(ranks), tool, f"{prefix}.bed", tmp_path, "0" if streamed else "100000000"],
        env={**ENVIRONMENT, "OMP_NUM_THREADS": "1"}, capture_output=True, text=True,
        timeout=TIMEOUT, check=True).stdout.splitlines()
    assert len(printed) == 3
    for line, run in zip(printed[1:], runs):
        products, spilled, *numbers = map(float, line.split())
        assert spilled == streamed
        np.testing.assert_allclose(numbers[:10], run.eigenvalues, rtol=1e-9)
        np.testing.assert_allclose(np.reshape(numbers[10:], (-1, 10)), run.table("scores").axes(),
                                   atol=5e-3)
        assert products < run.record["fit"]["products"]
