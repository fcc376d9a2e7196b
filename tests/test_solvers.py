"""Spectra and sizes that trouble eigensolvers."""
import numpy as np
import pytest
from pytest import approx

import oracle
from harness import BY_DEFAULT, KERNELS, analyse, drifted_groups, refusal, write_bed, write_rows

SOLVERS = pytest.mark.parametrize("solver", ["exact", "iterative"])


def fit(tmp_path, dosages, *options, **how):
    return analyse("pca", write_bed(tmp_path / "in", dosages), *options, out=tmp_path / "fit",
                   **how)


@SOLVERS
def test_an_eigenvalue_repeated_more_often_than_the_block_is_wide(tmp_path, solver):
    """20 interchangeable groups give 19 equal eigenvalues, above a spread of smaller ones."""
    within = np.random.default_rng(1).integers(0, 3, (15, 200))
    dosages = np.hstack([np.kron(np.eye(20), np.full((15, 300), 2)), np.tile(within, (20, 1))])
    out = fit(tmp_path, dosages, "--scale", "none", "-k", 22, "--solver", solver)
    assert out.eigenvalues[:19] == approx([60] * 19, rel=1e-6)
    assert out.eigenvalues == approx(oracle.pca(dosages, scale="none", k=22).eigenvalues, rel=1e-6)


@SOLVERS
@pytest.mark.parametrize("people, copies", [(2, 1), (3, 1), (4, 50), (9, 1), (12, 20)])
def test_low_rank(tmp_path, solver, people, copies):
    dosages = np.repeat(drifted_groups(2, [people], 700)[0], copies, axis=0)
    out = fit(tmp_path, dosages, "-k", 15, "--solver", solver, ranks=2 if people == 3 else None)
    assert out.eigenvalues == approx(oracle.pca(dosages, k=15).eigenvalues, rel=1e-6)
    assert len(out.eigenvalues) == people - 1
    assert f"only {people - 1} of the 15 axes" in out.stdout


@SOLVERS
def test_one_marker(tmp_path, solver):
    out = fit(tmp_path, np.array([[0.0], [1], [2], [1]] * 10), "--scale", "none", "--solver",
              solver)
    assert out.eigenvalues == approx([0.5])


@pytest.mark.parametrize("k, tolerance", [(10, 1e-4), (45, 1e-4), (5, 1e-10)])
def test_restarts_on_pure_noise(tmp_path, k, tolerance):
    dosages = drifted_groups(3, [600], 1500, 0)[0]
    out = fit(tmp_path, dosages, "-k", k, "--solver", "iterative", "--tolerance", tolerance)
    assert out.record["fit"]["products"] - k > max(128, 3 * k + 48), "the basis never filled"
    assert out.table("variance").numbers("residual").max() <= tolerance
    assert out.eigenvalues == approx(oracle.pca(dosages, k=k).eigenvalues,
                                     rel=max(1e-12, tolerance / 100))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("missing", [0.005, 0.3])
def test_true_residual_with_rare_alleles_and_unequal_weights(tmp_path, kernel, missing):
    rng = np.random.default_rng(4)
    common, _ = drifted_groups(4, [900, 300, 40, 8], 1000, [0.02, 0.1, 0.3, 0.4])
    rare = rng.binomial(2, rng.uniform(0.0003, 0.003, 1000), common.shape)
    rare[:, ::2] = 2 - rare[:, ::2]
    dosages = np.hstack([common, rare])[:, rng.permutation(2000)]
    dosages[rng.random(dosages.shape) < missing] = np.nan
    weights = np.exp(rng.uniform(0, np.log(1e4), len(dosages)))
    weights /= weights.sum()
    table = write_rows(tmp_path / "w.tsv", [(f"S{i + 1}", w) for i, w in enumerate(weights)])
    out = fit(tmp_path, dosages, "--weights", table, "--noise", "keep", "--solver", "iterative",
              "--kernel", kernel, "--loadings")

    z = oracle.standardise(dosages)
    centred, loadings = z - weights @ z, out.table("loadings").axes()
    products = centred.T @ (weights[:, None] * (centred @ loadings))
    assert np.linalg.norm(products / out.eigenvalues - loadings, axis=0).max() <= 1e-4
    assert oracle.residuals(z, weights, out.table("scores").axes(), out.eigenvalues).max() <= 1e-4


def test_a_tolerance_out_of_reach_fails(tmp_path):
    """One weight dwarfs most others, so rounding in PC1 exceeds 1e-12 of the later axes."""
    dosages = drifted_groups(5, [200], 800)[0]
    table = write_rows(tmp_path / "w.tsv", [(f"S{i + 1}", 1e8 if i < 2 else 1) for i in range(200)])
    message = refusal("pca", write_bed(tmp_path / "in", dosages), "--weights", table, "--noise",
                      "keep", "--solver", "iterative", "--tolerance", 1e-12, "--out",
                      tmp_path / "fit", ranks=2)
    assert "residual" in message and "--tolerance" in message
    assert not list(tmp_path.glob("fit*"))


# pdsyevd's work space query is short at 100 on 2x2, and at 50 or fewer the matrix can fit a block.
@pytest.mark.parametrize("people, grid", [(100, "2x2"), (129, "2x2"), (50, "2x2"), (4, "2x3")])
def test_scalapack_on_small_matrices(tmp_path, people, grid):
    dosages = drifted_groups(6, [people], 300)[0]
    out = fit(tmp_path, dosages, "--solver", "exact", "--grid", grid, "--block", 64,
              ranks=int(grid[0]) * int(grid[2]))
    assert out.eigenvalues == approx(oracle.pca(dosages).eigenvalues, rel=1e-10)


def test_auto_prefers_exact_until_it_is_slow(tmp_path):
    for people, solver in (200, "exact"), (3000, "iterative"):
        analyse("simulate", "--samples", people, "--markers", 3000, out=tmp_path / "in")
        out = analyse("pca", tmp_path / "in", "--threads", 1, out=tmp_path / "fit")
        assert out.record["fit"]["solver"] == solver


@pytest.mark.parametrize("people, memory, cause",
                         [(40000, "100G", "32-bit"), (9000, "400M", "MiB")])
def test_exact_refuses_what_cannot_fit_before_reading(tmp_path, people, memory, cause):
    write_rows(tmp_path / "in.fam", [(i, i, 0, 0, 0, -9) for i in range(1, people + 1)])
    write_rows(tmp_path / "in.bim", [(1, f"M{j}", 0, j + 1, "A", "G") for j in range(people)])
    with open(tmp_path / "in.bed", "wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        bed.truncate(3 + people * people // 4)
    message = refusal("pca", tmp_path / "in", "--solver", "exact", "--memory", memory, "--out",
                      tmp_path / "fit")
    assert cause in message and "would fit" in message and "--solver iterative" in message


@pytest.mark.parametrize("grid", ["1x1", "2x2"])
def test_solvers_agree_on_three_arrays(tmp_path, grid):
    """The exact solver weighs each pair's entry; the iterative one mixes the patterns' images."""
    dosages = drifted_groups(9, [120, 90, 60], 3000, 0.05)[0]
    array = np.random.default_rng(9).integers(0, 3, len(dosages))
    dosages[array == 1, :1200] = dosages[array == 2, 2000:] = np.nan
    exact, iterative = (
        analyse("pca", write_bed(tmp_path / "in", dosages), BY_DEFAULT, "-k", 6, "--solver", solver,
                "--grid", grid, out=tmp_path / solver, ranks=int(grid[0]) * int(grid[2]))
        for solver in ("exact", "iterative"))
    assert iterative.record["cleaning"]["call_patterns"] == 3
    assert iterative.eigenvalues == approx(exact.eigenvalues, rel=1e-6)
    assert exact.table("variance").numbers("residual").max() < 1e-10


def under_every_method(tmp_path, dosages, weights, *options):
    table = write_rows(tmp_path / "w.tsv", [(f"S{i + 1}", w) for i, w in enumerate(weights)])
    methods = [(["--solver", "exact"], None), (["--solver", "exact", "--grid", "2x1"], 2),
               *((["--solver", "iterative", "--kernel", kernel], None) for kernel in KERNELS)]
    for method, ranks in methods:
        yield fit(tmp_path, dosages, "--weights", table, *options, *method, ranks=ranks)


@pytest.mark.parametrize("people, tied", [(24, 9), (240, 14)])
def test_own_noise_takes_no_side_among_tied_axes(tmp_path, people, tied):
    """Equal groups with markers of their own tie across the last axis that own noise is beyond."""
    group = np.arange(people) // (people // (2 * tied))
    dosages = np.repeat(2.0 * (group[:, None] == np.arange(tied)), 30, axis=1)
    weights = np.random.default_rng(7).uniform(1, 4, people)
    weights /= weights.sum()
    z, root = oracle.standardise(dosages), np.sqrt(weights)
    own_noise = (z ** 2).sum(axis=1) / (1 - 1 / people)
    away = np.eye(people) - np.outer(root, root)
    matrix = np.outer(root, root) * (z @ z.T) - np.diag(own_noise * (weights - 1 / people))
    expected = np.linalg.eigvalsh(away @ matrix @ away)[:-3:-1]
    for out in under_every_method(tmp_path, dosages, weights, "-k", 2):
        assert out.eigenvalues == approx(expected, rel=1e-6)


def test_a_member_that_is_a_whole_axis_has_one_place_on_the_map(tmp_path):
    """The first has markers to itself and is average at the rest, so its own noise is 0 / 0."""
    rng = np.random.default_rng(8)
    dosages = np.zeros((13, 9))
    dosages[0] = [2, 2, 2, 1, 1, 1, 1, 1, 1]
    dosages[1:, 3:] = np.column_stack([rng.permutation([0, 1, 1, 2] * 3) for _ in range(6)])
    maps = [out.table("map").axes()
            for out in under_every_method(tmp_path, dosages, rng.uniform(0.8, 1.2, 13), "-k", 3)]
    for other in maps[1:]:
        assert other == approx(maps[0], abs=1e-3)
