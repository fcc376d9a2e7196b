"""Every command on fractional dosages, which the matrix holds in a byte each."""
import shutil
import struct
import zlib

import numpy as np
import pytest

import oracle
from genotype_files import plink2, site, write_vcf
from harness import (BY_DEFAULT, KERNELS, analyse, drifted_groups, read_bed, read_columns,
                     run as run_program, write_bed, write_rows)
from maps import fit_some
from plans import MIB, measures_memory, peak, tight_limit
from sensitivity_runs import assert_same_results, draws_of

ONE_THREAD = ["--threads", 1]
GRIDS = [(4, ["--grid", "2x2", "--block", 12]), (3, ["--grid", "3x1"]), (2, ["--grid", "1x2"])]


def blurred(calls, seed=1, spread=0.25):
    """Fractions that a byte holds exactly, so that results can be compared to many digits."""
    noise = np.random.default_rng(seed).normal(0, spread, calls.shape)
    return np.round((calls + noise).clip(0, 2) * 127) / 127


def imputed(calls, rng):
    """Posterior means, where two batches each have their own quality at each marker."""
    batch = rng.integers(0, 2, len(calls))
    error = rng.uniform(0.1, 0.5, (2, calls.shape[1]))[batch]
    signal, p = calls + rng.normal(0, error), np.nanmean(calls, axis=0) / 2
    weight = np.array([prior * np.exp(-0.5 * ((signal - copies) / error) ** 2) for copies, prior
                       in enumerate([(1 - p) ** 2, 2 * p * (1 - p), p * p])])
    return (weight[1] + 2 * weight[2]) / weight.sum(axis=0), batch


def cohort(sizes, markers):
    """Some markers have the same fraction in everyone, so the matrix is compacted."""
    calls, groups = drifted_groups(5, sizes, markers, [0.1, 0.2, 0.35], missing=0.02)
    dosages = blurred(calls)
    dosages[:, 5::9] = 40 / 127
    return dosages, groups


def write_ds(prefix, dosages):
    texts = np.array([f"{level / 1000:.3f}" for level in range(2001)] + ["."], object)
    levels = np.nan_to_num(np.round(dosages.T * 1000), nan=2001).astype(int)
    return write_vcf(f"{prefix}.vcf", [site(list(texts[row]), j + 1, fields="DS")
                                       for j, row in enumerate(levels)])


def write_bgen(prefix, dosages):
    """Version 1.2 with 16 bits, of the same samples and sites as write_ds."""
    def name(text, width="H"):
        return struct.pack(f"<{width}", len(text)) + text.encode()

    samples, markers = dosages.shape
    ids = b"".join(name(f"S{i + 1}") for i in range(samples))
    parts = [struct.pack("<IIII4sIII", 28 + len(ids), 20, markers, samples, b"bgen",
                         1 << 31 | 2 << 2 | 1, 8 + len(ids), samples), ids]
    for j, column in enumerate(dosages.T):
        called = np.nan_to_num(column)
        chances = np.column_stack([(1 - called).clip(0), 1 - abs(1 - called)])
        block = (struct.pack("<IHBB", samples, 2, 2, 2)
                 + np.where(np.isnan(column), 130, 2).astype(np.uint8).tobytes() + bytes([0, 16])
                 + (chances * 65535).astype("<u2").tobytes())
        squeezed = zlib.compress(block, 0)
        parts += [name(""), name(f"M{j + 1}"), name("1"), struct.pack("<IH", j + 1, 2),
                  name("A", "I"), name("G", "I"), struct.pack("<II", len(squeezed) + 4, len(block)),
                  squeezed]
    with open(f"{prefix}.bgen", "wb") as file:
        file.writelines(parts)
    return f"{prefix}.bgen"


def labelled(folder, groups):
    rows = [(f"S{i + 1}", group) for i, group in enumerate(groups)]
    return ["--groups", write_rows(folder / "groups.tsv", rows)]


def assert_same_axes(found, wanted, tolerance):
    found, wanted = (axes / np.linalg.norm(axes, axis=0) for axes in (found, wanted))
    errors = np.linalg.norm(found * np.sign((found * wanted).sum(axis=0)) - wanted, axis=0)
    assert (errors < tolerance).all(), errors


def assert_is_oracle(run, dosages, **how):
    wanted = oracle.pca(dosages, k=2, **how)
    np.testing.assert_allclose(run.eigenvalues[:2], wanted.eigenvalues, rtol=1e-6)
    assert_same_axes(run.table("scores").axes()[:, :2], wanted.scores, 1e-3)


def eigenvec(prefix, axes=3):
    columns = read_columns(f"{prefix}.eigenvec")[-axes:]
    return np.array([column[1:] for column in columns], float).T


@pytest.mark.parametrize("kinds", ["vcf", "pgen", "bgen", "bgen pgen"])
def test_the_axes_are_those_of_plink2_on_one_rank_and_four(tmp_path, kinds):
    """The input goes through these formats in turn. Eight bits of BGEN are hard to round fairly."""
    calls, _ = drifted_groups(2, [70, 50, 40, 30], 3000, [0.03, 0.06, 0.1, 0.2], missing=0.03)
    noise = np.random.default_rng(2).normal(0, 0.25, calls.shape)
    stem = tmp_path / "in"
    source = ["--vcf", write_ds(stem, (calls + noise).clip(0, 2)), "dosage=DS"]
    for kind in kinds.split():
        if kind == "pgen":
            source = ["--pfile", plink2(*source, "--make-pgen", out=stem)]
        if kind == "bgen":
            plink2(*source, "--export", "bgen-1.2", "bits=8", "ref-first", out=stem)
            source = ["--bgen", f"{stem}.bgen", "ref-first"]
    theirs = plink2(*source, "--pca", 3, "meanimpute", out=tmp_path / "plink2")
    one, four = (analyse("pca", f"{stem}.{kind}", "-k", 3, *ONE_THREAD, ranks=ranks,
                         out=tmp_path / f"on{ranks}") for ranks in (None, 4))
    np.testing.assert_allclose(np.loadtxt(one.path("eigenval")),
                               np.loadtxt(f"{theirs}.eigenval"), rtol=5e-4)
    assert_same_axes(eigenvec(one.prefix), eigenvec(theirs), 1e-3)
    np.testing.assert_allclose(four.eigenvalues, one.eigenvalues, rtol=1e-6)
    np.testing.assert_allclose(eigenvec(four.prefix), eigenvec(one.prefix), atol=2e-5)


@pytest.mark.parametrize("solver, kernel", [("exact", KERNELS[-1]),
                                            *(("iterative", kernel) for kernel in KERNELS)])
@pytest.mark.parametrize("sizes, markers", [([90, 30, 15], 900), ([600, 400, 100], 150)])
def test_weighted_axes_are_those_of_dense_doubles(tmp_path, sizes, markers, solver, kernel):
    dosages, groups = cohort(sizes, markers)
    run = analyse("pca", write_bgen(tmp_path / "in", dosages), *labelled(tmp_path, groups),
                  "--target", "equal", "-k", 2, "--solver", solver, "--kernel", kernel,
                  "--scale", "sd", *ONE_THREAD, out=tmp_path / "out")
    assert_is_oracle(run, dosages, weights=oracle.group_weights(groups), scale="sd")


@pytest.fixture(scope="module")
def late(tmp_path_factory):
    """Hard calls for more than one round of reading on any grid, and then fractions."""
    folder = tmp_path_factory.mktemp("late")
    dosages, _ = drifted_groups(3, [200, 120, 80], 20000, [0.02, 0.05, 0.1], missing=0.01)
    dosages[:, 17000:] = blurred(dosages[:, 17000:])
    write_ds(folder / "in", dosages)
    write_bgen(folder / "in", dosages)
    return folder / "in", oracle.pca(dosages, k=2)


@pytest.mark.parametrize("kind", ["vcf", "bgen"])
@pytest.mark.parametrize("ranks, grid", [(None, []), *GRIDS])
def test_hard_calls_that_came_first_are_widened(late, tmp_path, kind, ranks, grid):
    stem, wanted = late
    run = analyse("pca", f"{stem}.{kind}", "-k", 2, *grid, *ONE_THREAD, ranks=ranks,
                  out=tmp_path / "out")
    np.testing.assert_allclose(run.eigenvalues, wanted.eigenvalues, rtol=1e-6)
    assert_same_axes(run.table("scores").axes(), wanted.scores, 1e-3)


@pytest.mark.parametrize("kind, ranks, grid", [("vcf", None, []), ("bgen", None, []),
                                               ("vcf", *GRIDS[0]), ("bgen", *GRIDS[1])])
def test_project_gives_the_places_of_the_map(late, tmp_path, kind, ranks, grid):
    """The model lacks some of the input's sites."""
    stem, _ = late
    left_out = write_rows(tmp_path / "left_out.txt", [[f"M{j}"] for j in range(1, 20000, 7)])
    fit = fit_some(f"{stem}.bgen", [f"S{i}" for i in range(1, 401, 2)], tmp_path / "fit", "-k", 2,
                   "--exclude", left_out, *ONE_THREAD)
    run = analyse("project", f"{stem}.{kind}", "--model", fit.path("model"), *grid, *ONE_THREAD,
                  ranks=ranks, out=tmp_path / "out")
    found, wanted = run.table("map"), fit.table("map")
    placed = np.array(wanted["role"]) == "placed"
    assert placed.sum() == 200
    np.testing.assert_allclose(found.axes()[placed], wanted.axes()[placed], atol=1e-5)
    np.testing.assert_allclose(found.axes("SE")[placed], wanted.axes("SE")[placed], atol=1e-5)


def test_placed_samples_are_at_their_least_squares_positions(tmp_path):
    dosages = blurred(drifted_groups(4, [50, 40, 30], 1500, 0.1, missing=0.2)[0])
    member = np.arange(120) % 4 > 0
    fit = fit_some(write_bgen(tmp_path / "in", dosages),
                   [f"S{i + 1}" for i in np.flatnonzero(member)], tmp_path / "fit", "-k", 2,
                   *ONE_THREAD)
    mean = np.nanmean(dosages[member], axis=0)
    loadings = oracle.pca(dosages[member], k=2).loadings
    wanted = [np.linalg.lstsq(loadings[~np.isnan(z)], z[~np.isnan(z)], rcond=None)[0]
              for z in (dosages[~member] - mean) / np.sqrt(mean * (1 - mean / 2))]
    assert_same_axes(fit.table("map").axes()[~member], np.array(wanted), 1e-4)


@measures_memory
@pytest.mark.parametrize("whole", [0, 10000])
def test_dosages_are_streamed_within_the_memory(tmp_path, whole):
    dosages, _ = drifted_groups(6, [1000, 600, 400], 14000, [0.02, 0.05, 0.1], missing=0.01)
    dosages[:, whole:] = blurred(dosages[:, whole:])
    arguments = [write_bgen(tmp_path / "in", dosages), "-k", 2, "--solver", "iterative",
                 *ONE_THREAD]
    limit = tight_limit(*arguments)
    held = analyse("pca", *arguments, out=tmp_path / "held")
    tight = analyse("pca", *arguments, "--memory", f"{limit}M", out=tmp_path / "tight")
    assert tight.record["streamed_from_disk"] and not held.record["streamed_from_disk"]
    assert peak(tight) <= limit * MIB < peak(held)
    np.testing.assert_allclose(tight.eigenvalues, held.eigenvalues, rtol=1e-6)
    np.testing.assert_allclose(tight.table("map").axes(), held.table("map").axes(), atol=1e-4)


@pytest.mark.parametrize("source, sizes, markers, options", [
    ("shared_pblas", [70, 30, 14], 700, []),
    ("shared_packed", [260, 30, 14], 700, ["--solver", "iterative", "--replicates", 40]),
    ("drawn_rows", [900, 800, 500], 75, ["--per-group", 60])])
def test_replicates_are_those_of_the_draws(tmp_path, source, sizes, markers, options):
    dosages, groups = cohort(sizes, markers)
    arguments = ["sensitivity", write_bgen(tmp_path / "in", dosages), *labelled(tmp_path, groups),
                 "-k", 2, "--replicates", 5, *options, *ONE_THREAD]
    one = analyse(*arguments, out=tmp_path / "one")
    assert one.record["sensitivity"]["source"] == source
    z = oracle.standardise(dosages)
    wanted = [np.linalg.svd(z[d] - z[d].mean(0), compute_uv=False)[:2] ** 2 / len(d)
              for d in draws_of(one)]
    np.testing.assert_allclose(one.table("replicates").numbers("eigenvalue"), np.ravel(wanted),
                               1e-6)
    four = analyse(*arguments, "--teams", 3, *GRIDS[0][1], ranks=4, out=tmp_path / "four")
    assert_same_results(four, one)


def test_saved_replicates_belong_to_their_dosages(tmp_path):
    dosages, groups = cohort([30, 20, 14], 300)
    dosages[:2, 0] = 50 / 127, 51 / 127

    def resumed(*options, **run):
        return analyse("sensitivity", write_bgen(tmp_path / "in", dosages), "-k", 2,
                       *labelled(tmp_path, groups), "--replicates", 3, *options, *ONE_THREAD,
                       out=tmp_path / "out", **run).record["sensitivity"]["resumed"]

    assert resumed() == 0
    assert resumed(*GRIDS[0][1], ranks=4) == 3
    dosages[:2, 0] = 51 / 127, 50 / 127
    assert resumed() == 0


@pytest.mark.parametrize("write", [write_ds, write_bgen])
def test_whole_numbers_stay_packed(tmp_path, write):
    """Replicates are resumed only from the same store, since each has its own fingerprint."""
    calls, groups = drifted_groups(8, [30, 20, 14], 300, 0.1, missing=0.02)
    options = [*labelled(tmp_path, groups), "-k", 2, "--replicates", 3, *ONE_THREAD]
    packed = analyse("sensitivity", write_bed(tmp_path / "in", calls), *options, out=tmp_path / "a")
    shutil.copy(packed.path("saved"), tmp_path / "b.saved")
    run = analyse("sensitivity", write(tmp_path / "ds", calls), *options, out=tmp_path / "b")
    assert run.record["sensitivity"]["resumed"] == 3


def test_the_quality_of_imputation_makes_no_axis(tmp_path):
    """Rounded to hard calls, the same dosages have one."""
    rng = np.random.default_rng(9)
    frequencies = rng.uniform(0.03, 0.15, 6000) * rng.uniform(0.65, 1.35, (3, 6000))
    calls = rng.binomial(2, frequencies.repeat(200, axis=0)).astype(float)
    dosages, batch = imputed(calls, rng)

    def explained(scores, values):
        centred = values - values.mean(axis=0)
        fitted = scores @ np.linalg.lstsq(scores, centred, rcond=None)[0]
        return (fitted ** 2).sum(axis=0) / (centred ** 2).sum(axis=0)

    scores = analyse("pca", write_ds(tmp_path / "in", dosages), "-k", 3, BY_DEFAULT, *ONE_THREAD,
                     out=tmp_path / "out").table("scores").axes()
    assert (explained(scores, oracle.pca(calls, k=2).scores) > 0.9).all()
    assert explained(scores, batch) < 0.1
    assert explained(oracle.pca(dosages.round(), k=3).scores, batch) > 0.3


def test_imputed_dosages_are_cleaned_like_their_hard_calls(tmp_path):
    run_program("simulate", "--sizes", "150,90,60", "--continents", 1, "--fst", 0.02, "--markers",
                12000, "--ld-block", 10, "--relatives", 12, "--inversion", 300,
                "--out", tmp_path / "raw")
    calls = read_bed(tmp_path / "raw")
    dosages, _ = imputed(calls, np.random.default_rng(1))
    hard, one, four = (
        analyse("pca", write_bgen(tmp_path / "in", values), "-k", 2, BY_DEFAULT, *grid,
                *ONE_THREAD, ranks=ranks, out=tmp_path / name)
        for name, values, ranks, grid in [("hard", calls, None, []), ("one", dosages, None, []),
                                          ("four", dosages, *GRIDS[0])])
    counts = one.record["counts"]
    assert counts["set_aside"]["relative"] == 12
    assert counts["markers_dropped"]["prune"] > 5000 and counts["markers_dropped"]["region"] > 100
    pairs = [set(zip(run.table("kinship")["IID1"], run.table("kinship")["IID2"]))
             for run in (hard, one)]
    assert pairs[0] == pairs[1]
    assert_same_axes(eigenvec(one.prefix, 2), eigenvec(hard.prefix, 2), 0.25)
    assert four.record["counts"] == counts
    np.testing.assert_allclose(four.eigenvalues, one.eigenvalues, rtol=1e-5)
