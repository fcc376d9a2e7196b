"""pca --scan."""
import numpy as np
import pytest

from harness import BY_DEFAULT, analyse, drifted_groups, run, write_bed, write_rows
from test_ranks_agree import assert_stages_kept_to_the_plan, follow_advice

MARKERS = 20000
NEUTRAL = {
    "strong drift": dict(sizes=[50] * 3, fst=0.2),
    "weak drift": dict(sizes=[120] * 3, fst=0.004),
    "unequal groups": dict(sizes=[200, 40, 12], fst=0.05),
    "rare alleles": dict(sizes=[150, 80, 30], fst=0.01, rare=True),
    "LD": dict(sizes=[80] * 3, fst=0.01, ld=True),
    "uneven missing calls": dict(sizes=[80] * 4, fst=0.008, continents=0.1, missing=True),
    "a small diverged group": dict(sizes=[100, 100, 8], fst=[0.01, 0.01, 0.3], rare=True),
    "two species": dict(sizes=[30] * 4, fst=0.1, continents=0.8),
}


def drift(rng, p, fst):
    p = np.clip(p, 1e-9, 1 - 1e-9)
    return rng.beta(p * (1 / fst - 1), (1 - p) * (1 / fst - 1))


def simulate(sizes, fst, continents=1e-6, rare=False, ld=False, missing=False, planted=0):
    """In the first group, the odds of the minor allele are e^3 times higher at the planted markers,
    which come first."""
    rng = np.random.default_rng(1)
    root = np.exp(rng.uniform(-5.8, -0.7, MARKERS)) if rare else rng.uniform(0.05, 0.5, MARKERS)
    tops = [drift(rng, root, continents) for _ in range(2)]
    p = np.array([drift(rng, tops[g % 2], f)
                  for g, f in enumerate(np.broadcast_to(fst, len(sizes)))])
    p[0, :planted] /= p[0, :planted] + (1 - p[0, :planted]) * np.exp(-3)
    group = np.repeat(range(len(sizes)), sizes)
    dosages = np.zeros((len(group), MARKERS))
    for _ in range(2):
        draws = rng.random(dosages.shape)
        if ld:
            draws = np.where(rng.random(draws.shape) < 0.8, np.repeat(draws[:, ::10], 10, 1), draws)
        dosages += draws < p[group]
    if missing:
        rates = np.outer(rng.uniform(0, 0.4, len(group)), rng.uniform(0, 2, MARKERS))
        dosages[rng.random(dosages.shape) < rates] = np.nan
        dosages[np.ix_(group == 2, rng.random(MARKERS) < 0.2)] = np.nan
    return dosages, [f"G{g + 1}" for g in group]


def scan(prefix, *options, **launch):
    return analyse("pca", f"{prefix}.bed", BY_DEFAULT, "--groups", f"{prefix}.groups.tsv", "--scan",
                   *options, out=f"{prefix}.out", **launch)


def p_values(outputs):
    return outputs.table("markers").numbers("p_value")


@pytest.mark.parametrize("kind", NEUTRAL)
def test_neutral_markers_are_calibrated(tmp_path, kind):
    p = p_values(scan(write_bed(tmp_path / "neutral", *simulate(**NEUTRAL[kind]))))
    p = p[~np.isnan(p)]
    assert len(p) > (0.5 if kind == "two species" else 0.9) * MARKERS
    assert np.mean(p < 0.001) <= 0.0015
    assert 0.01 < np.mean(p < 0.05) < 0.06


def test_planted_markers_are_found_for_the_mixture_that_has_them(tmp_path):
    prefix = write_bed(tmp_path / "planted", *simulate([40, 120, 80], 0.02, planted=200))
    for options in [], ["--target", "equal"]:
        p = p_values(scan(prefix, *options))
        assert np.mean(p[:200] < 0.001) > 0.85
        assert np.mean(p[200:] < 0.001) <= 0.0015
    shares = write_rows(tmp_path / "shares", [("G1", 0), ("G2", 0.5), ("G3", 0.5)])
    assert np.mean(p_values(scan(prefix, "--target", shares))[:200] < 0.001) < 0.02


def test_between_species_of_jay_p_values_are_ranks(tmp_path, data):
    """Chi-squared would put a fifth of the markers beyond the Bonferroni limit."""
    outputs = analyse("pca", data / "scrubjay-rad" / "unlinked.filtered.recode.vcf.gz", BY_DEFAULT,
                      "--scan", out=tmp_path / "jays")
    statistic, p = outputs.table("markers").numbers("statistic"), p_values(outputs)
    statistic, p = statistic[~np.isnan(p)], p[~np.isnan(p)]
    assert p == pytest.approx((statistic >= statistic[:, None]).mean(axis=1), abs=0.002)
    assert outputs.record["scan"]["by_rank"]
    assert "as large a statistic" in " ".join(outputs.record["notes"])


def test_every_marker_has_a_row_and_the_fit_is_unchanged(tmp_path):
    dosages, groups = drifted_groups(2, [50, 40, 30], 3000, missing=0.03)
    dosages[:, 1] = dosages[:, 0]
    dosages[:, 2] = 0
    bim = [("X" if j == 2999 else 1, f"M{j}", 0, 1000 * (j + 1), "A", "G") for j in range(3000)]
    prefix = write_bed(tmp_path / "rows", dosages, groups, bim=bim)
    outputs = scan(prefix)
    table, eigenvalues = outputs.table("markers"), outputs.eigenvalues
    assert table.header == ["CHROM", "POS", "ID", "used", "reason", "statistic", "p_value"]
    assert table["ID"] == [row[1] for row in bim]
    assert sorted(row[3:5] for row in table.rows[:2]) == [["no", "prune"], ["yes", "NA"]]
    statistic = table.numbers("statistic")
    assert statistic[0] == pytest.approx(statistic[1])
    assert table.rows[-1] == ["X", "3000000", "M2999", "no", "not_autosomal", "NA", "NA"]
    assert np.flatnonzero(np.isnan(statistic)).tolist() == [2, 2999]
    assert table.numbers("p_value")[3:-1] == pytest.approx(np.exp(-statistic[3:-1] / 2), rel=1e-4)

    without = analyse("pca", f"{prefix}.bed", BY_DEFAULT, out=tmp_path / "without")
    assert without.eigenvalues == pytest.approx(eigenvalues, rel=1e-6)
    write_bed(prefix, 2 - dosages, groups, bim=bim)
    flipped = scan(prefix, "--grid", "2x2", ranks=4).table("markers").numbers("statistic")
    assert flipped == pytest.approx(statistic, abs=1e-3, nan_ok=True)


def test_without_an_axis_above_noise_nothing_is_tested(tmp_path):
    outputs = scan(write_bed(tmp_path / "noise", *drifted_groups(3, [60], 1500, fst=0)))
    assert outputs.table("markers")["p_value"] == ["NA"] * 1500
    assert "no axis is above noise" in " ".join(outputs.stdout.split())


def test_streamed_calls_give_the_same_tables_within_the_plan(tmp_path):
    prefix = tmp_path / "large"
    run("simulate", "--sizes", "1000,1000,1000", "--markers", 30000, "--missing", 0.01,
        "--out", prefix)
    arguments = ["pca", prefix, "--groups", f"{prefix}.groups.tsv", "--clean", "none", "--maf", 0.4,
                 "--scan", "--pairwise-fst", "-k", 2, "--threads", 1]
    whole = analyse(*arguments, out=tmp_path / "whole")
    streamed = follow_advice(arguments, tmp_path / "streamed", None, 30)
    assert "streamed_from_disk\": true" in streamed.path("run.json").read_text()
    assert streamed.table("fst").rows == whole.table("fst").rows
    assert p_values(streamed) == pytest.approx(p_values(whole), rel=1e-2, nan_ok=True)
    assert_stages_kept_to_the_plan(whole)
    assert_stages_kept_to_the_plan(streamed)
