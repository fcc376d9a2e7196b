"""Each flaw of raw genotypes, under the defaults: as sampled, weighted, and on several ranks."""
import re
import subprocess

import numpy as np
import pytest
from pytest import approx

import oracle
from harness import (BY_DEFAULT, Table, analyse, drifted_groups, refusal, write_bed, write_rows)
from study.linked import mosaics

MARKERS = 6000
BIM = [(1 + j // 500, f"M{j + 1}", 0, 10_000 * (1 + j % 500), "A", "G") for j in range(MARKERS)]
SIZES = [90, 50, 30]
GROUPS = [f"G{g + 1}" for g, size in enumerate(SIZES) for _ in range(size)]
WAYS = pytest.mark.parametrize("options, ranks", [
    ([], None), (["--target", "equal", "--solver", "iterative"], None),
    (["--target", "equal", "--grid", "2x2", "--block", 8], 4)], ids=["sampled", "equal", "ranks"])


def fit(folder, dosages, *options, groups=GROUPS, command="pca", name="out", **how):
    prefix = write_bed(folder / "in", dosages, groups, bim=BIM[:dosages.shape[1]])
    return analyse(command, f"{prefix}.bed", "--groups", f"{prefix}.groups.tsv", BY_DEFAULT,
                   "-k", 5, "--threads", 1, *options, out=folder / name, **how)


def above(out):
    return [flag == "yes" for flag in out.table("variance")["above_noise"]]


def explained(y, x):
    x = np.column_stack([np.ones(len(y)), x])
    return 1 - (y - x @ np.linalg.lstsq(x, y, rcond=None)[0]).var() / y.var()


def check_only_the_groups(out, complete, least=0.98):
    """Two axes are above noise, and every file puts people where their complete calls would."""
    assert above(out) == [True, True, False, False, False]
    truth = oracle.pca(complete).scores[:, :2]
    for found in (out.table("map"), Table(out.path("covar")), Table(out.path("eigenvec"))):
        assert min(explained(axis, found.axes()[:, :2]) for axis in truth.T) > least


def three_groups(seed):
    return drifted_groups(seed, SIZES, MARKERS, 0.04)[0], np.random.default_rng(seed)


@WAYS
def test_ld_makes_no_axis(tmp_path, options, ranks):
    dosages = mosaics(np.random.default_rng(1), SIZES, MARKERS, 0.05)
    out = fit(tmp_path, dosages, *options, ranks=ranks)
    assert above(out) == [True, True, False, False, False]
    assert out.table("variance").numbers("between_share")[:2].min() > 0.85
    assert out.record["counts"]["markers_dropped"]["prune"] > MARKERS / 4
    assert out.record["findings"] == []


@pytest.mark.parametrize("cleaning", ["auto", "none"])
@pytest.mark.parametrize("block", [10, 100])
def test_one_population_has_no_axis_under_any_ld(tmp_path, block, cleaning):
    prefix = write_bed(tmp_path / "in", mosaics(np.random.default_rng(2), [200], MARKERS, 0, block))
    out = analyse("pca", prefix, "--clean", cleaning, out=tmp_path / "out")
    assert not any(above(out)) and out.table("variance").numbers("p_value").min() > 0.001


@pytest.mark.parametrize("markers", [2, 3, 6])
def test_a_handful_of_independent_markers_have_no_axis(tmp_path, markers):
    draws = np.random.default_rng(markers).binomial(2, 0.4, (8, 300, markers))
    assert not any(any(above(fit(tmp_path, draw, groups=["A"] * 300))) for draw in draws)


def test_any_number_of_strong_axes(tmp_path):
    dosages, groups = drifted_groups(3, [6] * 25, MARKERS, 0.2)
    out = fit(tmp_path, dosages, "-k", 28, groups=groups)
    assert above(out) == [True] * 24 + [False] * 4
    assert out.record["counts"]["markers_dropped"]["prune"] < MARKERS / 20


@pytest.mark.parametrize("small", [3, 4])
def test_a_small_group_keeps_its_axis_and_is_no_outlier(tmp_path, small):
    dosages, groups = drifted_groups(4, [60, 60, small], 3000, [0.02, 0.02, 0.4])
    out = fit(tmp_path, dosages, groups=groups)
    assert above(out)[:3] == [True, True, False] and out.record["findings"] == []
    assert set(out.table("map")["role"]) == {"member"}


def test_two_of_a_kind_without_a_label_are_no_outliers(tmp_path):
    dosages, _ = drifted_groups(4, [60, 60, 2], 3000, [0.02, 0.02, 0.3])
    out = analyse("pca", write_bed(tmp_path / "in", dosages), BY_DEFAULT, out=tmp_path / "out")
    assert out.table("variance").numbers("effective_samples")[:2].min() < 3
    assert out.record["findings"] == []


def test_one_outlier_hides_no_axis(tmp_path):
    dosages, groups = drifted_groups(5, [22, 22, 1], 2000, [0.03, 0.03, 0.5])
    out = fit(tmp_path, dosages, groups=groups)
    people = out.table("variance").numbers("effective_samples")
    assert sum(above(out)) == 1 and people[above(out).index(True)] > 10


def test_fixed_differences_are_no_ld(tmp_path):
    dosages, rng = three_groups(6)
    dosages[:, ::4] = 2.0 * (np.arange(len(dosages)) >= 140)[:, None]
    dosages[140:][rng.random((30, MARKERS)) < 0.1] = np.nan
    out = fit(tmp_path, dosages)
    assert out.record["counts"]["markers_used"] > 0.97 * MARKERS and out.record["findings"] == []


def test_rare_alleles_are_left_out(tmp_path):
    dosages, rng = three_groups(7)
    dosages[:, :2000] = 0
    for copies in 1, 2, 3:
        dosages[40 * copies + rng.integers(0, 20, 2000 - 500 * copies),
                np.arange(500 * copies, 2000)] = 1
    dropped = fit(tmp_path, dosages).record["counts"]["markers_dropped"]
    assert dropped["maf"] == 2000
    dropped = fit(tmp_path, dosages, "--maf", 0).record["counts"]["markers_dropped"]
    assert (dropped["maf"], dropped["constant"], dropped["mac"]) == (0, 500, 1000)


@WAYS
@pytest.mark.parametrize("strength", [0.45, 0.96], ids=["below pruning", "pruned away"])
def test_an_inversion_is_left_out_and_named(tmp_path, options, ranks, strength):
    dosages, rng = three_groups(8)
    inverted = rng.random((2, len(dosages), 1)) < 0.4
    chance = 0.5 + strength * (inverted - 0.5)
    dosages[:, 1100:1400] = (rng.random((2, len(dosages), 300)) < chance).sum(axis=0)
    out = fit(tmp_path, dosages, *options, ranks=ranks)
    check_only_the_groups(out, np.delete(dosages, np.s_[1100:1400], axis=1))
    finding, = out.record["findings"]
    assert (finding["kind"], finding["chromosome"], finding["left_out"]) == ("region", "3", True)
    assert (finding["first"], finding["last"]) == approx((1_010_000, 4_000_000), abs=100_000)
    assert finding["text"] in out.stdout
    assert out.path("flagged-regions.txt").read_text().split()[0] == "3"


@pytest.mark.parametrize("markers, strength", [(30, 0.98), (150, 0.4)], ids=["short", "loose"])
def test_an_inversion_near_the_noise_is_named(tmp_path, markers, strength):
    dosages, rng = three_groups(31)
    chance = 0.5 + strength * ((rng.random((2, len(dosages), 1)) < 0.4) - 0.5)
    dosages[:, 1100:1100 + markers] = (rng.random((2, len(dosages), markers)) < chance).sum(axis=0)
    finding, = fit(tmp_path, two_arrays(dosages, rng, 0.2, 0)[0]).record["findings"]
    assert (finding["chromosome"], finding["left_out"]) == ("3", True)
    assert finding["markers"] == approx(markers, rel=0.25)


def test_local_axes_can_be_kept(tmp_path):
    dosages, rng = three_groups(8)
    copies = rng.binomial(2, 0.4, (len(dosages), 1))
    dosages[:, 1100:1400] = rng.binomial(copies, 0.75, (170, 300)) + rng.binomial(
        2 - copies, 0.25, (170, 300))
    out = fit(tmp_path, dosages, "--local-axes", "keep", "--prune", "off")
    assert explained(copies[:, 0], out.table("map").axes()) > 0.9
    assert sum(above(out)) == 2 and "left_out" not in out.record["findings"][0]


def two_arrays(dosages, rng, first, second):
    batch, draw = rng.random((len(dosages), 1)) < 0.5, rng.random(MARKERS)
    return np.where(np.where(batch, draw < first, draw > 1 - second), np.nan, dosages), batch[:, 0]


@WAYS
@pytest.mark.parametrize("lacking", [(0.45, 0), (0.35, 0.35)], ids=["nested", "overlapping"])
def test_arrays_make_no_axis(tmp_path, options, ranks, lacking):
    dosages, rng = three_groups(9)
    seen, batch = two_arrays(dosages, rng, *lacking)
    batches = write_rows(tmp_path / "batches", [(f"S{i + 1}", "AB"[b]) for i, b in
                                                enumerate(batch.astype(int))])
    out = fit(tmp_path, seen, *options, "--batch", batches, ranks=ranks)
    check_only_the_groups(out, dosages, 0.97)
    assert out.record["cleaning"]["call_patterns"] == 2 and out.record["findings"] == []
    assert out.table("variance").numbers("batch_share")[:2].max() < 0.01
    if not options:
        plain = fit(tmp_path, seen, "--missing", "mean", "--batch", batches, name="mean")
        assert plain.table("variance").numbers("batch_share").max() > 0.1


def test_arrays_without_a_common_marker_are_named(tmp_path):
    out = fit(tmp_path, two_arrays(*three_groups(10), 0.5, 0.5)[0])
    assert "too few called markers in common" in out.stdout


@WAYS
def test_uneven_missing_calls_make_no_axis(tmp_path, options, ranks):
    dosages, rng = three_groups(11)
    seen = np.where(rng.random(dosages.shape) < rng.uniform(0, 0.7, (170, 1)), np.nan, dosages)
    out = fit(tmp_path, seen, *options, ranks=ranks)
    check_only_the_groups(out, dosages, 0.97)
    assert set(out.table("map")["role"]) == {"member"}
    assert out.record["cleaning"]["missing_rate"] == approx(np.isnan(seen).mean(), abs=0.005)
    scores = out.table("scores")
    assert explained(oracle.pca(dosages).scores[:, 0], scores.axes()[:, :2]) > 0.97
    if options:
        weights = scores.numbers("weight")
        shares = [weights[np.array(GROUPS) == g].sum() for g in ("G1", "G2", "G3")]
        assert shares == approx([1 / 3] * 3)


@WAYS
def test_poor_samples_that_lack_the_same_poor_markers_copy_no_axis(tmp_path, options, ranks):
    """As in RADseq, a call fails more often the worse both its sample and its marker are."""
    dosages, groups = drifted_groups(34, [85, 85], MARKERS, 0.3)
    rng = np.random.default_rng(34)
    chance = np.outer(rng.uniform(0, 0.5, 170), rng.uniform(0, 2, MARKERS))
    dosages[rng.random(dosages.shape) < chance] = np.nan
    out = fit(tmp_path, dosages, *options, groups=groups, ranks=ranks)
    assert above(out) == [True, False, False, False, False]


@WAYS
def test_a_group_with_dropout_keeps_its_axis(tmp_path, options, ranks):
    dosages, rng = three_groups(12)
    seen = dosages.copy()
    seen[140:, rng.random(MARKERS) < 0.65] = np.nan
    out = fit(tmp_path, seen, *options, ranks=ranks)
    check_only_the_groups(out, dosages, 0.95)
    assert set(out.table("map")["role"]) == {"member"} and out.record["findings"] == []


def test_a_sparse_members_place_does_not_depend_on_the_noise_axes(tmp_path):
    """Its few calls are much of what its group has there, so it gets a late axis of its own."""
    rng = np.random.default_rng(4)
    dosages = np.vstack([drifted_groups(4, [75], 1500, 0.01)[0], np.zeros((5, 1500))])
    dosages[:, :300], dosages[75:, :300] = 0, 2
    dosages[76:, :300][rng.random((4, 300)) < 0.3] = np.nan
    dosages[75:, 300:] = rng.binomial(2, dosages[:75, 300:].mean(axis=0) / 2, (5, 1200))
    dosages[75, :220] = np.nan
    dosages = rng.permutation(dosages, axis=1)
    one, ten = (fit(tmp_path, dosages, "-k", k, groups=["A"] * 75 + ["B"] * 5, name=f"k{k}")
                .table("map").axes()[75:, 0] for k in (1, 10))
    assert ten == approx(one, rel=0.01)


def test_labels_weigh_nothing_unless_a_group_is_poorly_called(tmp_path):
    dosages, rng = three_groups(30)
    seen = np.where(rng.random(dosages.shape) < rng.uniform(0, 0.1, (170, 1)), np.nan, dosages)
    relabelled = fit(tmp_path, seen, groups=["A", "B"] * 85, name="other")
    assert fit(tmp_path, seen).eigenvalues == approx(relabelled.eigenvalues, rel=1e-9)
    seen[140:][rng.random((30, MARKERS)) < 0.7] = np.nan
    alone = fit(tmp_path, seen)
    assert alone.table("scores").numbers("weight")[140:].sum() == approx(30 / 170)
    views = fit(tmp_path, seen, "--replicates", 2, command="sensitivity", name="views")
    sampled = views.table("sampled.variance").numbers("eigenvalue")
    assert sampled == approx(alone.eigenvalues, rel=1e-5)


def test_geno_comes_before_any_sample_is_called_sparse(tmp_path):
    dosages, _ = three_groups(13)
    dosages[140:, :4000] = np.nan
    out = fit(tmp_path, dosages, "--geno", 0.1)
    assert len(out.table("scores")) == 170 and out.record["cleaning"]["missing_rate"] == 0


@pytest.mark.parametrize("options", [[], ["--scan"]], ids=len)
def test_samples_are_sparse_or_not_at_the_markers_that_geno_leaves(tmp_path, options):
    dosages, rng = three_groups(13)
    dosages[:, :5800][rng.random((170, 5800)) < 0.4] = np.nan
    dosages[4, :5800] = dosages[5, 5800:] = np.nan
    out = fit(tmp_path, dosages, "--geno", 0.1, *options)
    assert set(out.table("scores")["IID"]) == {f"S{i + 1}" for i in range(170)} - {"S6"}
    assert out.record["cleaning"]["missing_rate"] == 0


def test_inbred_lines_stay_members_beside_more_pseudo_haploids(tmp_path):
    dosages, rng = three_groups(32)
    dosages[120:] = 2.0 * rng.binomial(1, dosages[120:] / 2)
    dosages[140:][rng.random((30, MARKERS)) < 0.5] = np.nan
    assert fit(tmp_path, dosages).table("map")["role"] == ["member"] * 140 + ["placed"] * 30


@pytest.mark.parametrize("members", [2, 3, 8])
def test_a_handful_of_members_lose_no_marker_to_chance_ld(tmp_path, members):
    dosages, groups = drifted_groups(33, [1, members - 1], 3000)
    assert fit(tmp_path, dosages, groups=groups).record["counts"]["markers_dropped"]["prune"] == 0


@WAYS
def test_swapped_alleles_make_no_axis(tmp_path, options, ranks):
    dosages, rng = three_groups(14)
    swapped = np.outer(rng.random(170) < 0.5, rng.random(MARKERS) < 0.015)
    out = fit(tmp_path, np.where(swapped, 2 - dosages, dosages), *options, ranks=ranks)
    check_only_the_groups(out, dosages)
    assert 20 < out.record["counts"]["markers_dropped"]["local_axis"] < 120


@WAYS
def test_pseudo_haploids_alone_give_the_groups(tmp_path, options, ranks):
    dosages, rng = three_groups(15)
    seen = 2.0 * rng.binomial(1, dosages / 2)
    seen[rng.random(seen.shape) > np.exp(rng.uniform(np.log(0.08), 0, (170, 1)))] = np.nan
    check_only_the_groups(fit(tmp_path, seen, *options, ranks=ranks), dosages, 0.8)


@WAYS
def test_relatives_lie_on_the_members_scale(tmp_path, options, ranks):
    dosages, rng = three_groups(16)
    children = sum(rng.binomial(1, dosages[first:40:2] / 2) for first in (0, 1))
    seen = np.vstack([dosages, children, dosages[100:105]])
    seen[-5:][rng.random((5, MARKERS)) < 0.002] = np.nan
    out = fit(tmp_path, seen, *options, groups=GROUPS + ["G1"] * 20 + ["G2"] * 5, ranks=ranks)
    placed = out.table("map")
    assert placed["reason"] == ["member"] * 170 + ["relative"] * 25
    for table in placed, Table(out.path("covar")), Table(out.path("eigenvec")):
        axes = table.axes()
        assert (abs(axes[-5:] - axes[100:105]) < 0.25 * axes.std(axis=0)).all()
        assert 0.6 < np.sqrt((axes[170:190, 2:] ** 2).mean() / (axes[:90, 2:] ** 2).mean()) < 1.5


@WAYS
def test_relatives_outside_the_reference_lie_on_the_members_scale(tmp_path, options, ranks):
    dosages, rng = three_groups(16)
    children = sum(rng.binomial(1, dosages[first:40:2] / 2) for first in (0, 1))
    seen = np.vstack([dosages, children, dosages[100:105]])
    reference = write_rows(tmp_path / "reference", [[f"S{i + 1}"] for i in range(170)])
    out = fit(tmp_path, seen, *options, "--reference", reference, ranks=ranks,
              groups=GROUPS + ["G1"] * 20 + ["G2"] * 5)
    assert out.table("map")["role"] == ["member"] * 170 + ["placed"] * 25
    assert len(out.table("kinship")) == 45
    axes = out.table("map").axes()
    assert (abs(axes[-5:] - axes[100:105]) < 0.25 * axes.std(axis=0)).all()
    assert 0.6 < np.sqrt((axes[170:190, 2:] ** 2).mean() / (axes[:90, 2:] ** 2).mean()) < 1.5


def test_a_group_that_loses_most_members_is_named(tmp_path):
    dosages, _ = three_groups(17)
    dosages[150:] = dosages[149]
    out = fit(tmp_path, dosages)
    assert "lost over half of their members: G3 (10 of 30 left)" in out.stdout


@pytest.mark.parametrize("options", [[], ["--target", "equal"]], ids=len)
def test_the_model_of_a_cleaned_fit_places_newcomers_alike(tmp_path, options):
    dosages, rng = three_groups(18)
    seen, _ = two_arrays(dosages, rng, 0.45, 0)
    reference = write_rows(tmp_path / "reference", [[f"S{i + 1}"] for i in range(170) if i % 10])
    out = fit(tmp_path, seen, *options, "--reference", reference, "--model-axes", "all")
    again = analyse("project", tmp_path / "in.bed", "--model", out.path("model"),
                    out=tmp_path / "again")
    assert again.table("map")["role"] == out.table("map")["role"]
    assert "member_other_calls" not in again.table("map")["reason"]
    for suffix in "map.tsv", "covar", "eigenvec":
        np.testing.assert_allclose(Table(again.path(suffix)).axes(), Table(out.path(suffix)).axes(),
                                   atol=1e-5)
    axes, new = out.table("map").axes()[:, :2], np.arange(170) % 10 == 0
    for group in "G1", "G2", "G3":
        its = np.array(GROUPS) == group
        away = axes[its & new].mean(axis=0) - axes[its & ~new].mean(axis=0)
        assert (abs(away) < 0.15 * axes.std(axis=0)).all()


def test_clean_data_give_the_plain_pca(tmp_path):
    dosages, _ = three_groups(19)
    out = fit(tmp_path, dosages, "--loadings")
    used = [int(name[1:]) - 1 for name in out.table("loadings")["ID"]]
    assert len(used) > 0.99 * MARKERS
    assert out.eigenvalues == approx(oracle.pca(dosages[:, used]).eigenvalues[:5], rel=1e-9)


def test_few_markers_are_treated_only_for_missing_calls(tmp_path):
    dosages = np.repeat(drifted_groups(20, SIZES, 300, 0.1, 0.05)[0], 3, axis=1)
    dosages[1] = dosages[0]
    out = fit(tmp_path, dosages)
    assert "treated only the missing calls" in out.stdout
    assert (len(out.table("scores")), out.record["counts"]["markers_used"]) == (170, 900)
    assert out.record["cleaning"]["missing"] == "pairwise" and len(out.table("kinship")) == 0
    assert fit(tmp_path, dosages, "--prune").record["counts"]["markers_used"] < 310


def test_nearly_empty_data_say_so_and_blame_no_region(tmp_path):
    dosages, rng = three_groups(21)
    dosages[rng.random(dosages.shape) < 0.996] = np.nan
    out = fit(tmp_path, dosages)
    assert "nearly empty" in out.stdout and out.record["findings"] == [] and not any(above(out))


def test_a_rad_tag_is_called_one_locus(tmp_path):
    dosages, groups = drifted_groups(22, [30, 30], 240, 0.1)
    dosages[:, 100:110] = np.random.default_rng(22).binomial(2, 0.5, (60, 1))
    dosages[:, 200:203] = np.random.default_rng(23).binomial(2, 0.5, (60, 1))
    tag = [100 if 100 <= j < 110 else 200 if 200 <= j < 203 else j for j in range(240)]
    bim = [(f"tag{tag[j]}", f"M{j}", 0, 3 * j, "A", "G") for j in range(240)]
    out = analyse("pca", write_bed(tmp_path / "in", dosages, bim=bim), BY_DEFAULT,
                  out=tmp_path / "out")
    assert out.stdout.count("one locus") == 1 and "inversion" not in out.stdout


@pytest.mark.parametrize("cleaning", [BY_DEFAULT, "--clean=none"])
def test_signs_do_not_depend_on_the_counted_allele(tmp_path, cleaning):
    dosages, rng = three_groups(23)
    other = np.where(rng.random(MARKERS) < 0.5, 2 - dosages, dosages)
    maps = [analyse("pca", write_bed(tmp_path / "in", calls), cleaning, out=tmp_path / "out")
            .table("scores").axes() for calls in (dosages, other)]
    np.testing.assert_allclose(*maps, atol=1e-6)
    assert (maps[0].max(axis=0) >= -0.999 * maps[0].min(axis=0)).all()


@WAYS
def test_outliers_stay_unless_asked(tmp_path, options, ranks):
    dosages, _ = three_groups(24)
    dosages[7] = drifted_groups(24, [1], MARKERS, 0.6)[0]
    if not ranks:
        assert set(fit(tmp_path, dosages, *options).table("map")["role"]) == {"member"}
    placed = fit(tmp_path, dosages, *options, "--outliers", 6, ranks=ranks).table("map")
    assert [(name, role) for name, role, why in zip(placed["IID"], placed["role"], placed["reason"])
            if why != "member"] == [("S8", "placed")] and placed["reason"][7] == "outlier"


@WAYS
def test_hwe_is_judged_beyond_structure(tmp_path, options, ranks):
    dosages, _ = drifted_groups(25, SIZES, MARKERS, 0.4)
    rng = np.random.default_rng(25)
    dosages[:, 0:1000:100] = 2 * rng.binomial(1, 0.5, (170, 10))
    dosages[:, 50:1000:100] = np.where(rng.random((170, 10)) < 0.9, 1, 0)
    out = fit(tmp_path, dosages, *options, "--hwe", 1e-6, "--loadings", ranks=ranks)
    assert out.record["counts"]["markers_dropped"]["hwe"] == 20
    assert not {f"M{j + 1}" for j in range(0, 1000, 50)} & set(out.table("loadings")["ID"])


@pytest.mark.parametrize("options, ranks", [
    ([], None), (["--solver", "iterative", "--memory", "1G", "--grid", "2x2"], 4)],
    ids=["one", "four"])
def test_sensitivity_shares_one_cleaning(tmp_path, options, ranks):
    dosages = drifted_groups(26, SIZES, MARKERS, [0.02, 0.03, 0.15])[0]
    rng = np.random.default_rng(26)
    seen, _ = two_arrays(np.vstack([dosages, dosages[:3]]), rng, 0.45, 0)
    seen[rng.random(seen.shape) < rng.uniform(0, 0.4, (173, 1))] = np.nan
    groups = GROUPS + ["G1"] * 3
    out = fit(tmp_path, seen, "--replicates", 4, *options, groups=groups, command="sensitivity",
              ranks=ranks)
    truth = fit(tmp_path, dosages, "--replicates", 4, command="sensitivity", name="truth")
    for view, target in ("sampled", "sampled"), ("target", "equal"):
        alone = fit(tmp_path, seen, "--target", target, groups=groups, name=view)
        eigenvalues = out.table(f"{view}.variance").numbers("eigenvalue")
        assert eigenvalues == approx(alone.eigenvalues, rel=1e-5)
    found, wanted = out.table("stability"), truth.table("stability")
    assert found["verdict"] == wanted["verdict"]
    assert found.numbers("angle")[:2] == approx(wanted.numbers("angle")[:2], abs=5)
    assert found.numbers("strength")[:2] == approx(wanted.numbers("strength")[:2], rel=0.15)
    for name, most in ("strength", 0.2), ("correlation", 0.1):
        drawn = [run.table("replicates") for run in (out, truth)]
        first = [table.numbers(name)[np.array(table["PC"]) == "1"].mean() for table in drawn]
        assert first[0] == approx(first[1], rel=most)


@pytest.mark.parametrize("options, words", [
    (["--kinship", "0.9"], "--kinship"), (["--clean", "some"], "auto|none"),
    (["--prune", "off", "--prune-window", 50], "--prune-window")])
def test_wrong_steps_are_refused(tmp_path, options, words):
    prefix = write_bed(tmp_path / "in", three_groups(1)[0][:, :50])
    assert words in refusal("pca", prefix, BY_DEFAULT, *options, "--out", tmp_path / "out",
                            status=2)


def test_1000_genomes_has_no_family_axis_and_plink_reads_its_covariates(data, tmp_path):
    source = data / "kg1092" / "kg1092"
    labels = tmp_path / "labels.tsv"
    labels.write_text((data / "kg1092" / "labels.tsv").read_text().replace("CEU", "Utah CEU"))
    out = analyse("pca", source, "--groups", labels, BY_DEFAULT, "-k", 20, out=tmp_path / "out")
    assert out.table("variance").numbers("effective_samples").min() > 20
    assert out.record["findings"] == []
    log = subprocess.run(["plink2", "--bfile", source, "--covar", out.path("covar"),
                          "--write-covar", "--out", tmp_path / "plink"],
                         capture_output=True, text=True, check=True)
    assert re.search(r"20 covariates loaded", log.stdout)
    read = Table(tmp_path / "plink.cov")
    assert len(read) == 1092 and np.isfinite(read.axes()).all()


@pytest.mark.parametrize("folder, pattern, axes", [
    ("scrubjay-rad", "*.vcf.gz", 5), ("hgdp-euro", "*.bed", 4)])
def test_real_groups_keep_their_axes(data, tmp_path, folder, pattern, axes):
    source, = (data / folder).glob(pattern)
    out = analyse("pca", source, "--groups", data / folder / "labels.tsv", BY_DEFAULT,
                  out=tmp_path / "out")
    assert all(above(out)[:axes])
    assert out.table("variance").numbers("between_share")[:axes].min() > 0.8


def test_the_celts_are_placed(data, tmp_path):
    folder = data / "euro-ancient-merged"
    out = analyse("pca", folder / "merged.geno", BY_DEFAULT, "-k", 2, out=tmp_path / "out")
    modern = (folder / "modern.poplist").read_text().split()
    placed = out.table("map")
    roles = [role for role, group in zip(placed["role"], placed["group"]) if group not in modern]
    assert "member" not in roles and roles.count("placed") >= 20 and all(above(out))
