"""LD pruning, against a plain NumPy statement of it and against plink2."""
import re

import numpy as np
import pytest

from genotype_files import plink2
from harness import analyse, read_columns, refusal, run, write_bed
from plans import measures_memory

ROUGH = ["-k", 2, "--solver", "iterative", "--tolerance", 0.01]


def linked_markers(seed, samples, markers, missing):
    """Haplotypes that mostly copy an earlier marker. `missing` is the most that a marker lacks."""
    rng = np.random.default_rng(seed)
    alleles = np.zeros((markers, 2 * samples), bool)
    for j in range(markers):
        fresh = rng.random(2 * samples) < rng.choice([0.01, 0.05, 0.3, 0.5, 0.9])
        earlier = alleles[max(0, j - rng.choice([1, 1, 2, 9, 49, 50, 120]))]
        alleles[j] = np.where(rng.random(2 * samples) < rng.random() ** 2, fresh, earlier)
    dosages = alleles.reshape(markers, samples, 2).sum(axis=2).T.astype(float)
    rates = missing * rng.choice([0, 0.05, 1], markers)
    dosages[rng.random(dosages.shape) < rates] = np.nan
    positions = np.cumsum(rng.choice([0, 500, 1000, 4000], markers)) + 1
    bim = [(1 + 3 * j // markers, f"M{j}", 0, positions[j], "A", "G") for j in range(markers)]
    return dosages, bim


def r_squared(dosages):
    """Each pair over the samples that have both calls."""
    called, x = np.isfinite(dosages).astype(float), np.nan_to_num(dosages)
    n, sums = called.T @ called, x.T @ called
    variance = n * ((x * x).T @ called) - sums ** 2
    return (n * (x.T @ x) - sums * sums.T) ** 2 / np.maximum(variance * variance.T, 1)


def expected_ids(dosages, bim, limit, window):
    order = sorted((j for j in range(len(bim)) if np.nanstd(dosages[:, j]) > 0),
                   key=lambda j: (bim[j][0], bim[j][3], j))
    chromosome, position = np.array([(bim[j][0], bim[j][3]) for j in order]).T
    place = position if window.endswith("kb") else np.arange(len(order))
    reach = 1000 * float(window[:-2]) if window.endswith("kb") else int(window) - 1
    linked = ((r_squared(dosages[:, order]) > limit * (1 + 1e-13))
              & (chromosome == chromosome[:, None]) & (abs(place - place[:, None]) <= reach))
    kept = np.zeros(len(order), bool)
    for step in range(len(order)):
        kept[step] = not (linked[step] & kept).any()
    return [bim[j][1] for j in sorted(np.array(order)[kept])]


def prune(source, limit, window, *options, out, **how):
    outputs = analyse("pca", source, "--prune", limit, "--prune-window", window, *ROUGH, *options,
                      out=out, **how)
    return outputs, outputs.path("prune.in").read_text().split()


@pytest.mark.parametrize("samples, missing, limit, window, kernel", [
    (150, 0, 0.2, "50", None), (150, 0.02, 0.2, "200", None), (60, 0.7, 0.5, "2", None),
    (513, 0.3, 0.1, "25kb", None), (40, 0.1, 0.02, "0.5kb", "portable"),
    (600, 0.05, 0.8, "1000000", "portable"), (30, 0.1, 1, "50", None), (30, 0.1, 0, "5", None)])
def test_keeps_the_defined_markers(tmp_path, samples, missing, limit, window, kernel):
    dosages, bim = linked_markers(samples, samples, 700, missing)
    outputs, kept = prune(write_bed(tmp_path / "in", dosages, bim=bim), limit, window,
                          *(["--kernel", kernel] if kernel else []), out=tmp_path / "o")
    assert kept == expected_ids(dosages, bim, limit, window)
    counts = outputs.record["counts"]
    assert counts["markers_used"] == len(kept) == 700 - sum(counts["markers_dropped"].values())
    assert (counts["markers_dropped"]["prune"] > 0) == (limit < 1)


def test_every_kernel_on_a_tall_input(tmp_path):
    dosages, bim = linked_markers(1, 13000, 130, 0.02)
    source = write_bed(tmp_path / "in", dosages, bim=bim)
    expected = expected_ids(dosages, bim, 0.2, "200")
    outputs, kept = prune(source, 0.2, 200, "--threads", 3, out=tmp_path / "o")
    assert kept == expected
    kernels = ["avx512", "avx2", "portable"]
    for kernel in kernels[kernels.index(outputs.record["kernel"]) + 1:]:
        assert prune(source, 0.2, 200, "--kernel", kernel, out=tmp_path / "o")[1] == expected


@pytest.fixture(scope="module")
def shuffled(tmp_path_factory):
    """Markers in no order, and samples that are not all members."""
    dosages, bim = linked_markers(2, 1700, 1100, 0.05)
    order = np.random.default_rng(3).permutation(len(bim))
    dosages, bim = dosages[:, order], [bim[j] for j in order]
    groups = ["out" if i % 3 == 0 else "in" for i in range(len(dosages))]
    source = write_bed(tmp_path_factory.mktemp("prune") / "in", dosages, groups, bim=bim)
    return source, expected_ids(dosages[np.array(groups) == "in"], bim, 0.2, "50")


@pytest.mark.parametrize("ranks, layout", [
    (None, ""), (3, "--grid 1x3 --block 12"), (2, "--grid 2x1 --block 4"), (4, "--grid 2x2"),
    (3, "--grid 1x3 --block 600")])
def test_same_markers_on_any_grid(shuffled, tmp_path, ranks, layout):
    source, expected = shuffled
    assert expected == prune(source, 0.2, 50, "--groups", f"{source}.groups.tsv", "--reference",
                             "in", *layout.split(), ranks=ranks, out=tmp_path / "o")[1]


def test_plink_finds_no_pair_left_in_a_window(tmp_path):
    dosages, bim = linked_markers(4, 200, 1500, 0.05)
    source = write_bed(tmp_path / "in", dosages, bim=bim)
    outputs, kept = prune(source, 0.2, "60kb", out=tmp_path / "o")
    again = plink2("--bfile", source, "--extract", outputs.path("prune.in"), "--indep-pairwise",
                   "60kb", 0.2, out=tmp_path / "again")
    assert list(read_columns(f"{again}.prune.in")[0]) == kept
    theirs = plink2("--bfile", source, "--mac", 1, "--indep-pairwise", "60kb", 0.2,
                    out=tmp_path / "plink")
    assert len(kept) == pytest.approx(len(read_columns(f"{theirs}.prune.in")[0]), rel=0.15)


@pytest.mark.parametrize("named, placed", [(True, True), (False, True), (False, False)])
def test_the_list_repeats_the_run(tmp_path, named, placed):
    dosages, bim = linked_markers(5, 80, 300, 0.02)
    bim = [(c if placed else 0, name if named else ".", 0, 100 * (j + 1) * placed, a, b)
           for j, (c, name, _, _, a, b) in enumerate(bim)]
    source = write_bed(tmp_path / "in", dosages, bim=bim)
    first, kept = prune(source, 0.3, 50, "--maf", 0.02, out=tmp_path / "first")
    second = analyse("pca", source, "--extract", first.path("prune.in"), *ROUGH,
                     out=tmp_path / "second")
    assert second.record["counts"]["markers_used"] == len(kept) < 250
    np.testing.assert_allclose(second.eigenvalues, first.eigenvalues, rtol=1e-9)


def test_shared_ids_are_noted(tmp_path):
    dosages = np.repeat(np.random.default_rng(6).binomial(2, 0.5, (300, 20)), 2, axis=1)
    bim = [(1, f"rs{j // 2}", 0, j + 1, "A", "G") for j in range(40)]
    outputs, kept = prune(write_bed(tmp_path / "in", dosages.astype(float), bim=bim), 0.5, 10,
                          out=tmp_path / "o")
    assert len(kept) == 20
    assert "20 of the dropped markers share an ID with a kept one, such as rs0" in outputs.stdout


def test_windows_in_kb_need_positions(tmp_path):
    dosages = np.repeat(np.random.default_rng(7).binomial(2, 0.5, (300, 10)), 2, axis=1) * 1.0
    bim = [(0 if j < 6 else 1, f"M{j}", 0, j + 1, "A", "G") for j in range(20)]
    outputs, kept = prune(write_bed(tmp_path / "in", dosages, bim=bim), 0.5, "1kb",
                          out=tmp_path / "o")
    assert len(kept) == 6 + 7 and "6 markers have no position" in outputs.stdout
    assert "cannot be in kb" in refusal("pca", tmp_path / "in", "--chr", 0, "--prune",
                                        "--prune-window", "1kb", "--out", tmp_path / "o", ranks=2)


@pytest.mark.parametrize("options", ["--prune --prune-window 1", "--prune --prune-window 2.5",
                                     "--prune --prune-window 5Mb", "--prune --prune-window nankb",
                                     "--prune-window 50"])
def test_a_wrong_window_is_refused(tmp_path, options):
    assert "--prune-window" in refusal("pca", tmp_path / "in", *options.split(), "--out",
                                       tmp_path / "o", status=2)


@measures_memory
def test_within_the_least_memory(tmp_path):
    source = tmp_path / "in"
    run("simulate", "--samples", 5000, "--markers", 32000, "--populations", 3, "--out", source)
    call = ["pca", source, "--threads", 1, *ROUGH, "--out", tmp_path / "o", "--memory"]
    least = re.search(r"--memory (\d+M)", refusal(*call, "1M", "--prune"))[1]
    held, kept = prune(source, 0.002, 20, out=tmp_path / "held")
    streamed, again = prune(source, 0.002, 20, "--threads", 1, "--memory", least,
                            out=tmp_path / "streamed")
    assert streamed.record["streamed_from_disk"] and not held.record["streamed_from_disk"]
    assert kept == again and 8000 < len(kept) < 30000


@measures_memory
def test_the_advice_covers_a_wide_window(tmp_path):
    dosages = np.random.default_rng(8).integers(0, 3, (10, 60000)).astype(float)
    call = ["pca", write_bed(tmp_path / "in", dosages), "--threads", 1, "--out", tmp_path / "o",
            "--prune", 1, "--prune-window", 60000, "--memory"]
    least = re.search(r"--memory (\d+M)", refusal(*call, "1M"))[1]
    assert "Wrote" in run(*call, least).stdout
