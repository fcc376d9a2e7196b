"""The map that pca writes."""
import numpy as np
import pytest

from harness import CASES, analyse, drifted_groups, read_bed, read_columns, write_bed, write_rows
from maps import fit_first, fit_some, leave_one_out, masked, relative_error, slope


def split_study(prefix, ids, labels, sizes, seed, folder, *options):
    """The group centres of that many members from each group, and of everyone else."""
    rng = np.random.default_rng(seed)
    member = np.zeros(len(ids), bool)
    for group, size in sizes.items():
        member[rng.permutation(np.flatnonzero(labels == group))[:size]] = True
    fit = fit_some(prefix, ids[member], folder / "split", "-k", 4, "--threads", 1, *options)
    positions = fit.table("map").axes()
    return [np.array([positions[side & (labels == group)].mean(axis=0) for group in sizes])
            for side in (member, ~member)]


@pytest.fixture(scope="module")
def kg1092(data):
    prefix = data / "kg1092" / "kg1092"
    label = dict(zip(*read_columns(data / "kg1092" / "labels.tsv")))
    ids = np.array(read_columns(f"{prefix}.fam")[1])
    return prefix, ids, np.array([label[i] for i in ids])


def test_held_out_halves_of_1000_genomes_are_on_the_members_scale(kg1092, tmp_path):
    sizes = {group: size // 2 for group, size in zip(*np.unique(kg1092[2], return_counts=True))}
    studies = [split_study(*kg1092, sizes, seed, tmp_path) for seed in range(20)]
    slopes = np.mean([slope(held, members) for members, held in studies], axis=0)
    print("slopes", slopes)
    assert slopes[:3] == pytest.approx(1, abs=0.05)


def test_groups_of_60_and_of_8_in_1000_genomes_are_on_one_scale(kg1092, data, tmp_path):
    groups, counts = np.unique(kg1092[2], return_counts=True)
    errors = []
    for seed in range(20):
        large = np.random.default_rng(seed).choice(groups[counts >= 80], 3, replace=False)
        sizes = {group: 60 if group in large else 8 for group in groups}
        errors.append(relative_error(*split_study(
            *kg1092, sizes, seed, tmp_path, "--groups", data / "kg1092" / "labels.tsv",
            "--target", "equal")))
    print("errors", np.mean(errors, axis=0))
    assert np.mean(errors, axis=0)[:2].max() <= 0.08


def test_european_members_stand_where_they_would_be_placed(data, tmp_path):
    prefix = data / "hgdp-euro" / "H938_Euro.LDprune"
    autosomal = np.array(read_columns(f"{prefix}.bim")[0], int) <= 22
    maps = [analyse("pca", f"{prefix}.bed", "-k", k, out=tmp_path / "fit").table("map").axes()
            for k in (2, 10)]
    truth = leave_one_out(read_bed(prefix)[:, autosomal], 2, maps[0])
    errors = np.array([relative_error(positions[:, :2], truth) for positions in maps])
    print("errors", errors)
    assert errors.max() <= 0.15


def test_members_stand_where_they_would_be_placed(tmp_path):
    dosages, _ = drifted_groups(1, [30, 25, 20], 6000, fst=[0.03, 0.01, 0.015], missing=0.02)
    fit = analyse("pca", write_bed(tmp_path / "cohort", dosages), "-k", 2, out=tmp_path / "fit")
    positions = fit.table("map").axes()
    truth = leave_one_out(dosages, 2, positions)
    scores = fit.table("scores").axes() / fit.record["fit"]["radius"]
    assert relative_error(positions, truth).max() < 0.06
    assert relative_error(scores, truth).min() > 0.4


@pytest.mark.parametrize("noise", ["even", "keep"])
def test_heavy_and_light_members_are_on_the_newcomers_scale(noise, tmp_path):
    dosages, labels = drifted_groups(2, [100, 50, 50], 8000, fst=[0.12, 0.06, 0.08], missing=0.05)
    prefix = write_bed(tmp_path / "cohort", dosages, labels)
    ids = np.array([f"S{i + 1}" for i in range(len(labels))])
    members, held = split_study(prefix, ids, np.array(labels), {"G1": 60, "G2": 8, "G3": 12}, 0,
                                tmp_path, "--groups", f"{prefix}.groups.tsv", "--target", "equal",
                                "--noise", noise)
    assert relative_error(members, held)[:2].max() < 0.05


@pytest.mark.parametrize("members, markers", [(100, 5000), (300, 150)])
def test_axes_in_the_noise_spread_members_like_newcomers(members, markers, tmp_path):
    dosages, _ = drifted_groups(3, [members + 200], markers, fst=0)
    table = fit_first(tmp_path, dosages, members).table("map")
    ratio = table.axes()[:members].std(axis=0) / table.axes()[members:].std(axis=0)
    assert 0.6 < ratio.min() and ratio.max() < 1.5
    assert set(table["role"]) == {"member", "placed"}


def masking_study(dosages, rows, share, members, folder, *options):
    """Slopes on PC1 and PC2, and the share of 95% intervals that hold the unmasked position."""
    whole = fit_first(folder, dosages, members, *options).table("map").axes()[:, :2]
    thinned = dosages.copy()
    thinned[rows] = masked(dosages[rows], share, 0)
    table = fit_first(folder, thinned, members, *options).table("map")
    positions, errors = table.axes()[:, :2], table.axes("SE")[:, :2]
    assert all((table["role"][i] == "member") == (i < members) for i in rows)
    # Masking members moves the axes and the radius a little, which the other samples measure.
    others = np.setdiff1d(np.arange(len(dosages)), rows)
    frame = np.column_stack([whole, np.ones(len(whole))])
    whole = frame @ np.linalg.lstsq(frame[others], positions[others], rcond=None)[0]
    covered = abs(positions - whole)[rows] <= 1.96 * errors[rows]
    return slope(positions[rows], whole[rows]), covered.mean(axis=0)


def check_masking(dosages, members, folder, *options):
    for rows, share in ((np.arange(members + 10, len(dosages)), 0.9),
                        (np.arange(0, members, 3), 0.45)):
        slopes, coverage = masking_study(dosages, rows, share, members, folder, *options)
        print(share, "slopes", slopes, "coverage", coverage)
        assert slopes == pytest.approx(1, abs=0.03)
        assert 0.91 <= coverage.mean() <= 0.98


@pytest.mark.parametrize("scale", ["binomial", "none"])
def test_masked_calls_in_1000_genomes_leave_honest_intervals(scale, kg1092, tmp_path):
    dosages = np.random.default_rng(0).permutation(read_bed(kg1092[0]))
    check_masking(dosages, 700, tmp_path, "--scale", scale)


def test_masked_calls_leave_honest_intervals(tmp_path):
    dosages, _ = drifted_groups(4, [300, 250, 150], 4000, fst=[0.15, 0.08, 0.1])
    check_masking(np.random.default_rng(0).permutation(dosages), 450, tmp_path, "-k", 3)


def test_pseudo_haploid_intervals_hold_the_diploid_position(tmp_path):
    dosages, _ = drifted_groups(5, [200, 150], 4000)
    rng = np.random.default_rng(0)
    dosages = rng.permutation(dosages)
    single = 2.0 * rng.binomial(1, dosages[100:] / 2)
    table = fit_first(tmp_path, np.vstack([dosages, single]), 100, "-k", 2).table("map")
    miss = abs(table.axes()[350:] - table.axes()[100:350]) / table.axes("SE")[350:]
    assert 0.91 <= (miss <= 1.96).mean() <= 0.98


@pytest.mark.parametrize("kernel", [(), ("--kernel", "portable")])
@pytest.mark.parametrize("axes", [1, 10, 23])
def test_placed_samples_are_least_squares_over_their_calls(axes, kernel, tmp_path):
    dosages, labels = drifted_groups(6, [30, 10, 20], 4500, fst=0.1, missing=0.01)
    dosages = np.vstack([dosages, masked(dosages[::10], np.c_[[0, .3, .5, .7, .9, .95]], 0)])
    fit = fit_first(tmp_path, dosages, 60, "-k", axes, "--loadings", "--target", "equal",
                    "--groups", tmp_path / "cohort.groups.tsv", *kernel,
                    groups=labels + labels[::10])
    loadings, table = fit.table("loadings"), fit.table("map")
    used = [int(name[1:]) - 1 for name in loadings["ID"]]
    z = (dosages[:, used] - loadings.numbers("mean")) / loadings.numbers("scale")
    z -= fit.table("scores").numbers("weight") @ np.nan_to_num(z[:60])
    assert table.numbers("called").tolist() == (~np.isnan(z)).sum(axis=1).tolist()
    for row, position in zip(z[60:], table.axes()[60:]):
        seen = ~np.isnan(row)
        wanted = np.linalg.lstsq(loadings.axes()[seen], row[seen], rcond=None)[0]
        assert position == pytest.approx(wanted / fit.record["fit"]["radius"], abs=1e-6)


def test_every_sample_has_its_role_and_reason(tmp_path):
    dosages, labels = drifted_groups(7, [20, 20, 3], 3000, fst=0.1)
    dosages[0] = np.nan
    dosages[1, 6:] = np.nan
    dosages[2, 250:] = np.nan
    dosages[3] = 2.0 * (dosages[3] > 0.5 + np.arange(3000) % 2)
    dosages[3, 2000:] = np.nan
    prefix = write_bed(tmp_path / "cohort", dosages, labels)
    options = ("--groups", f"{prefix}.groups.tsv", "--target", "equal", "-k", 2, "--clean", "auto")
    fit = analyse("pca", prefix, *options, "--evec", out=tmp_path / "fit")
    table = fit.table("map")
    assert table.header == "FID IID group role called PC1 PC2 SE1 SE2 reason".split()
    assert list(zip(table["role"], table["reason"])) == [
        ("unplaced", "no_calls"), ("unplaced", "too_few_calls"), ("placed", "sparse"),
        ("placed", "pseudo_haploid"), *[("member", "member")] * 36,
        *[("placed", "small_group")] * 3]
    assert np.isnan(table.axes()[:2]).all() and (abs(table.axes()[2:]) < 1).all()
    assert (table.axes("SE")[2:4] > 0).all() and (table.axes("SE")[4:] == 0).all()
    assert "36 members, 5 placed, 2 unplaced: S1 (no_calls), S2 (too_few_calls)" in fit.stdout

    head, *rows = (line.split() for line in fit.path("evec").read_text().splitlines())
    assert head[0] == "#eigvals:" and len(head) == 3
    assert [(row[0], row[-1]) for row in rows] == list(zip(table["IID"], labels))[2:]
    assert np.array([row[1:-1] for row in rows], float) == pytest.approx(table.axes()[2:], abs=1e-8)

    table = analyse("pca", prefix, *options, "--mind", 0.5, out=tmp_path / "fit").table("map")
    assert (table["role"][2], table["reason"][2], table["PC1"][2]) == ("unplaced", "mind", "NA")


def test_evec_keeps_one_word_for_each_name(tmp_path):
    dosages, _ = drifted_groups(8, [6, 6], 200)
    groups = write_rows(tmp_path / "groups.tsv", [(f"S{i + 1}", "North Sea") for i in range(11)])
    prefix = write_bed(tmp_path / "cohort", dosages)
    ids = [f"S{i + 1}" for i in range(11)] + ["#12"]
    write_rows(f"{prefix}.fam", [(0, i, 0, 0, 0, -9) for i in ids])
    fit = analyse("pca", prefix, "--groups", groups, "-k", 2, "--evec", out=tmp_path / "fit")
    rows = [line.split() for line in fit.path("evec").read_text().splitlines()[1:]]
    assert [row[3] for row in rows] == ["North_Sea"] * 11 + ["Unknown"] and rows[11][0] == "_12"


@pytest.mark.parametrize("target", ["sampled", "equal"])
def test_data_without_noise_keep_their_scores(target, tmp_path):
    fit = analyse("pca", CASES / "three-groups", "--groups", CASES / "three-groups.groups.tsv",
                  "--scale", "none", "--target", target, out=tmp_path / "fit")
    assert fit.table("map").axes() * fit.record["fit"]["radius"] == pytest.approx(
        fit.table("scores").axes(), abs=1e-6)


@pytest.mark.parametrize("samples, markers", [(2, 500), (3, 500), (7, 500), (12, 500), (40, 9)])
def test_tiny_cohorts_keep_their_members_on_the_map(samples, markers, tmp_path):
    dosages, _ = drifted_groups(9, [samples // 2, samples - samples // 2], markers, 0.3, 0.05)
    fit = analyse("pca", write_bed(tmp_path / "cohort", dosages), out=tmp_path / "fit")
    table = fit.table("map")
    assert set(table["role"]) == {"member"}
    assert (abs(table.axes()) < 1.5).all()
    if samples > 3:
        assert np.corrcoef(table.numbers("PC1"), fit.table("scores").numbers("PC1"))[0, 1] > 0.9


def test_the_gain_stays_bounded_deep_in_the_noise(tmp_path):
    dosages = np.array([[0, 1, 2], [1, 2, 2], [0, 0, 1], [2, 1, 2]], float)
    fit = analyse("pca", write_bed(tmp_path / "cohort", dosages), out=tmp_path / "fit")
    assert abs(fit.table("map").axes()).max() < 0.6


def test_complete_members_lie_within_one_on_a_handful_of_markers(tmp_path):
    dosages, _ = drifted_groups(1, [6, 6], 12, fst=0.2)
    weights = write_rows(tmp_path / "weights.tsv", [(f"S{i}", i * i) for i in range(1, 13)])
    fit = analyse("pca", write_bed(tmp_path / "cohort", dosages), "--weights", weights,
                  out=tmp_path / "fit")
    assert abs(fit.table("map").axes()).max() == pytest.approx(1)


def test_the_map_is_the_same_on_any_grid(tmp_path):
    dosages, labels = drifted_groups(10, [40, 15, 25], 5000, fst=[0.1, 0.03, 0.05], missing=0.1)
    dosages[::9] = masked(dosages[::9], 0.8, 0)
    prefix = write_bed(tmp_path / "cohort", dosages, labels)
    options = (prefix, "--groups", f"{prefix}.groups.tsv", "--target", "equal", "-k", 4)
    alone = analyse("pca", *options, out=tmp_path / "alone").table("map")
    for grid, block in (("2x2", 12), ("4x1", 32)):
        table = analyse("pca", *options, "--grid", grid, "--block", block, ranks=4,
                        out=tmp_path / grid).table("map")
        assert table["role"] == alone["role"] and table["called"] == alone["called"]
        assert table.axes() == pytest.approx(alone.axes(), abs=1e-6)
        assert table.axes("SE") == pytest.approx(alone.axes("SE"), abs=1e-6)


@pytest.mark.parametrize("scale", ["binomial", "sd"])
def test_axes_that_rest_on_rare_alleles_keep_one_scale(scale, tmp_path):
    """Without the divisors' correction, newcomers lie about a tenth further out."""
    rng = np.random.default_rng(11)
    root = np.exp(rng.uniform(np.log(0.001), np.log(0.5), 8000))
    dosages = np.vstack([rng.binomial(2, rng.beta(root * size, (1 - root) * size), (100, 8000))
                         for size in (40, 70, 50)]).astype(float)
    ids, labels = np.array([f"S{i + 1}" for i in range(300)]), np.repeat([1, 2, 3], 100)
    members, held = split_study(write_bed(tmp_path / "cohort", masked(dosages, 0.05, 0)), ids,
                                labels, {1: 50, 2: 50, 3: 50}, 0, tmp_path, "--scale", scale)
    assert slope(held, members)[:2] == pytest.approx(1, abs=0.03)
