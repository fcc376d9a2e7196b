"""pca --pairwise-fst."""
import subprocess

import numpy as np
import pytest

from harness import BY_DEFAULT, Table, analyse, drifted_groups, write_bed, write_rows


def fst_of(prefix, *options, **launch):
    return analyse("pca", f"{prefix}.bed", "--groups", f"{prefix}.groups.tsv", "--pairwise-fst",
                   "-k", 2, *options, out=f"{prefix}.out", **launch)


def by_pair(outputs, column="fst"):
    table = outputs.table("fst")
    assert table.header == ["group_a", "group_b", "fst", "se"]
    return dict(zip(map(frozenset, zip(table["group_a"], table["group_b"])), table.numbers(column)))


@pytest.mark.parametrize("ranks, options", [(None, []), (4, ["--grid", "2x2"]),
                                            (None, ["--maf", 0.2])])
def test_it_is_plinks_without_cleaning(tmp_path, ranks, options):
    dosages, groups = drifted_groups(1, [40, 25, 3, 1], 3001, missing=0.1)
    dosages[40:65, ::7] = np.nan
    bim = [(1 + j % 3, f"M{j}", 0, j + 1, "A", "G") for j in range(3001)]
    prefix = write_bed(tmp_path / "unsorted", dosages, groups, bim=bim)
    ours = by_pair(fst_of(prefix, *options, ranks=ranks))
    order = np.argsort([row[0] for row in bim], kind="stable")
    prefix = write_bed(tmp_path / "sorted", dosages[:, order], groups, bim=[bim[j] for j in order])
    write_rows(tmp_path / "pheno", [("#FID", "IID", "POP"), *(
        (f"S{i + 1}", f"S{i + 1}", group) for i, group in enumerate(groups))])
    subprocess.run(["plink2", "--bfile", prefix, "--pheno", tmp_path / "pheno", "--fst", "POP",
                    "--threads", "1", "--memory", "1000", "--out", prefix,
                    *map(str, [] if ranks else options)], check=True, capture_output=True)
    theirs = Table(f"{prefix}.fst.summary")
    assert len(ours) == len(theirs) == 6
    for a, b, value in theirs.rows:
        assert ours[frozenset((a, b))] == pytest.approx(float(value), abs=1e-5)


def test_intervals_cover_under_ld(tmp_path):
    """Runs of ten markers share their frequencies and most of their calls."""
    dosages, groups = drifted_groups(2, [8] * 60, 400, fst=0.05)
    rng = np.random.default_rng(2)
    dosages = np.repeat(dosages, 10, axis=1)[:, 3:]
    dosages[rng.random(dosages.shape) < 0.05] = np.nan
    outputs = fst_of(write_bed(tmp_path / "ld", dosages, groups))
    fst, se = (outputs.table("fst").numbers(name) for name in ("fst", "se"))
    assert 0.92 < np.mean(np.abs(fst - 0.05) < 1.96 * se) < 0.98


def test_inbred_samples_and_groups_of_one(tmp_path):
    dosages, groups = drifted_groups(3, [30, 6, 1, 1], 8000, fst=0.05)
    lines = [*range(30, 36), 37]
    dosages[lines] = 2 * np.random.default_rng(3).binomial(1, dosages[lines] / 2)
    fst = by_pair(fst_of(write_bed(tmp_path / "inbred", dosages, groups), BY_DEFAULT))
    assert fst[frozenset(("G1", "G2"))] == pytest.approx(0.05, abs=0.008)
    assert fst[frozenset(("G1", "G3"))] == pytest.approx(0.05, abs=0.02)
    assert np.isnan(fst[frozenset(("G1", "G4"))])


def test_relatives_the_target_and_other_groups_change_nothing(tmp_path):
    dosages, groups = drifted_groups(4, [120, 40, 8], 4000, fst=[0.02, 0.02, 0.1])
    dosages[:160, :200] = 0
    dosages[160:, :200] = np.random.default_rng(4).binomial(2, 0.1, (8, 200))
    alone = fst_of(write_bed(tmp_path / "two", dosages[120:], groups[120:]), BY_DEFAULT)
    prefix = write_bed(tmp_path / "twins", np.vstack([dosages, dosages[-2:]]), groups + ["G3"] * 2)
    pair = frozenset(("G2", "G3"))
    for options in [], ["--reference", "G1,G2"], ["--target", "equal", "--min-group", 20]:
        outputs = fst_of(prefix, BY_DEFAULT, *options)
        assert outputs.record["fst"]["samples"] == 168
        assert by_pair(outputs)[pair] == pytest.approx(by_pair(alone)[pair], rel=1e-5)


def from_vcf(folder, field, cells, groups):
    ids = [f"S{i + 1}" for i in range(len(groups))]
    path = write_rows(folder / "d.vcf", [
        ["##fileformat=VCFv4.2"],
        ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *ids],
        *([1, j + 1, f"M{j}", "A", "G", ".", ".", ".", field, *row]
          for j, row in enumerate(cells))])
    return analyse("pca", path, BY_DEFAULT, "--calls", field, "--pairwise-fst", "--scan",
                   "--groups", write_rows(folder / "groups", zip(ids, groups)), out=folder / "d")


def test_low_depth_does_not_bring_groups_closer(tmp_path):
    calls, groups = drifted_groups(1, [30, 30], 2000, fst=0.05)
    rng = np.random.default_rng(1)
    depth = rng.poisson(1.5, calls.T.shape + (1,))
    reads = rng.binomial(depth, np.clip(calls.T[..., None] / 2, 0.005, 0.995))
    chance = np.array([0.005, 0.5, 0.995])
    phred = -10 * (reads * np.log10(chance) + (depth - reads) * np.log10(1 - chance))
    phred = np.round(phred - phred.min(axis=2, keepdims=True)).astype(int)
    cells = [[",".join(map(str, cell)) for cell in row] for row in phred.tolist()]
    fst = from_vcf(tmp_path, "PL", cells, groups).table("fst").numbers("fst")
    assert fst == pytest.approx([0.05], abs=0.008)


def test_dosages_count_as_they_are(tmp_path):
    calls, groups = drifted_groups(5, [20, 15], 1200)
    dosages = np.round(127 * (0.8 * calls + 0.2 * calls.mean(axis=0))) / 127
    outputs = from_vcf(tmp_path, "DS", np.round(dosages.T, 4), groups)
    a, b = dosages[:20] / 2, dosages[20:] / 2
    p, q = a.mean(axis=0), b.mean(axis=0)
    apart = (p - q) ** 2 - a.var(axis=0, ddof=1) / 20 - b.var(axis=0, ddof=1) / 15
    assert outputs.table("fst").numbers("fst") == pytest.approx(
        apart.sum() / (p + q - 2 * p * q).sum(), abs=1e-5)
    assert 0.02 < np.mean(outputs.table("markers").numbers("p_value") < 0.05) < 0.075


def test_without_groups_the_table_is_empty(tmp_path):
    prefix = write_bed(tmp_path / "plain", drifted_groups(6, [20], 200)[0])
    outputs = analyse("pca", f"{prefix}.bed", "--pairwise-fst", out=prefix)
    assert by_pair(outputs) == {}
    assert "it takes two groups" in " ".join(outputs.stdout.split())
