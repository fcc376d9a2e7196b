"""Planted faults are named, their remedies work, and clean data raise no alarm."""
import re
import shlex

import numpy as np
import pytest

from genotype_files import plink2
from harness import analyse, drifted_groups, read_columns, run, write_bed

MARKERS = 6000
BIM = [(j // 1500 + 1, f"M{j}", 0, 10000 * (j % 1500 + 1), "A", "G") for j in range(MARKERS)]


def cohort():
    dosages, groups = drifted_groups(1, [100, 80, 60], MARKERS, fst=0.04, missing=0.002)
    return dosages, groups, np.random.default_rng(2)


def fit(folder, dosages, groups, *options, bim=BIM, name="o", **how):
    source = write_bed(folder / "in", dosages, groups, bim=bim)
    return analyse("pca", source, "--groups", f"{source}.groups.tsv", *options, out=folder / name,
                   **how)


def only_finding(outputs, kind):
    finding, = outputs.record["findings"]
    assert finding["kind"] == kind
    assert finding["text"] in outputs.stdout and finding["remedy"] in outputs.stdout
    return finding


def remedies(finding):
    """Each option that the remedy names, as a shell would split it."""
    found = re.findall(r"--[a-z-]+(?: (?:'[^']*'|[/\d])[^\s,]*)?", finding["remedy"])
    return [shlex.split(option) for option in found]


def check_remedies(folder, finding, options):
    assert [remedy[0] for remedy in remedies(finding)] == options
    for remedy in remedies(finding):
        again = analyse("pca", folder / "in", *remedy, out=folder / "again")
        assert again.record["findings"] == [] and "Warning" not in again.stdout


def ids(samples):
    return [sample["IID"] for sample in samples]


def plant_inversion(dosages, rng, first=2000, count=120):
    copies = rng.binomial(2, 0.4, (len(dosages), 1))
    dosages[:, first:first + count] = (rng.binomial(copies, 0.95, (len(dosages), count))
                                       + rng.binomial(2 - copies, 0.05, (len(dosages), count)))


def test_an_inversion_is_named(tmp_path):
    dosages, groups, rng = cohort()
    plant_inversion(dosages, rng)
    order = rng.permutation(MARKERS)
    outputs = fit(tmp_path, dosages[:, order], groups, bim=[BIM[j] for j in order], name="a b")
    finding = only_finding(outputs, "region")
    assert (finding["chromosome"], finding["first"], finding["last"], finding["markers"]) == (
        "2", 5_010_000, 6_200_000, 120)
    assert "chromosome 2 from 5,010,000 to 6,200,000" in finding["text"]
    check_remedies(tmp_path, finding, ["--prune", "--exclude-regions"])


def test_a_region_on_a_late_axis_is_named(tmp_path):
    dosages, groups = drifted_groups(3, [30] * 8, MARKERS, fst=0.1)
    plant_inversion(dosages, np.random.default_rng(4), 4600, 50)
    finding = only_finding(fit(tmp_path, dosages, groups), "region")
    assert (finding["axes"], finding["chromosome"]) == ([8], "4")
    # On so weak an axis, a neighbour may load enough by chance to be taken in.
    assert finding["first"] <= 1_010_000 and finding["last"] >= 1_500_000
    assert finding["markers"] <= 55


def test_a_region_with_two_fifths_of_the_markers_is_named(tmp_path):
    dosages, groups, rng = cohort()
    plant_inversion(dosages, rng, 100, 2400)
    finding = only_finding(fit(tmp_path, dosages, groups, bim=None), "region")
    assert (finding["first"], finding["last"]) == (101_000, 2_500_000)


def test_duplicates_are_named(tmp_path):
    dosages, groups, rng = cohort()
    copies = {10: 3, 50: 20, 120: 110, 121: 110, 200: 199}
    for copy, original in copies.items():
        dosages[copy] = np.where(rng.random(MARKERS) < 0.005, np.nan, dosages[original])
    outputs = fit(tmp_path, dosages, groups)
    finding = only_finding(outputs, "relatives")
    assert finding["axes"] == [3, 4, 5, 6]
    assert {tuple(ids(relation["pair"])) for relation in finding["relations"]} == {
        ("S121", "S122"), *((f"S{a + 1}", f"S{b + 1}") for b, a in copies.items())}
    assert {relation["kinship"] for relation in finding["relations"]} == {0.5}
    assert ids(finding["samples"]) == [f"S{copy + 1}" for copy in copies]
    assert "S4 and S11 (duplicates)" in finding["text"]
    check_remedies(tmp_path, finding, ["--remove"])
    left = plink2("--bfile", tmp_path / "in", "--remove", outputs.path("flagged-samples.txt"),
                  "--make-just-fam", out=tmp_path / "left")
    assert len(read_columns(f"{left}.fam")[0]) == len(dosages) - len(copies)


def test_many_duplicates_are_named(tmp_path):
    dosages, groups, _ = cohort()
    dosages[1:100:4] = dosages[:100:4]
    assert len(only_finding(fit(tmp_path, dosages, groups), "relatives")["samples"]) == 25


def test_duplicates_among_inbred_lines_are_named(tmp_path):
    dosages, groups, rng = cohort()
    dosages = np.where(dosages == 1, 2 * rng.integers(0, 2, dosages.shape), dosages)
    dosages[1:8:2] = dosages[:8:2]
    assert len(only_finding(fit(tmp_path, dosages, groups), "relatives")["relations"]) == 4


def test_kinship_is_plinks(tmp_path):
    dosages, groups, rng = cohort()
    for child in 2, 3:
        dosages[child] = rng.binomial(1, np.nan_to_num(dosages[:2]) / 2).sum(axis=0)
    finding = only_finding(fit(tmp_path, dosages, groups), "relatives")
    king = plink2("--bfile", tmp_path / "in", "--make-king-table", "cols=id,kinship",
                  "--king-table-filter", 0.0884, out=tmp_path / "king")
    theirs = {(b, a): float(value) for a, b, value in list(zip(*read_columns(f"{king}.kin0")))[1:]}
    assert len(theirs) == 5
    assert {tuple(ids(r["pair"])): r["kinship"] for r in finding["relations"]} == pytest.approx(
        theirs, abs=1e-5)
    assert {relation["degree"] for relation in finding["relations"]} == {"first degree"}


@pytest.mark.parametrize("strays", [[7], [7, 150, 151]])
def test_outliers_are_named(tmp_path, strays):
    dosages, groups, rng = cohort()
    dosages[strays] = rng.binomial(2, rng.uniform(0.1, 0.9, MARKERS), (len(strays), MARKERS))
    finding = only_finding(fit(tmp_path, dosages, groups), "outliers")
    assert ids(finding["samples"]) == [f"S{i + 1}" for i in strays]
    check_remedies(tmp_path, finding, ["--remove"])


def another_chip(dosages, batch, rng):
    dosages[batch, :2400] = np.nan


def allele_dropout(dosages, batch, rng):
    lost = (dosages[batch] == 2) & (rng.random(dosages[batch].shape) < 0.6)
    dosages[batch] = np.where(lost, np.nan, dosages[batch])


def low_coverage(dosages, batch, rng):
    dosages[batch] = np.where(rng.random(dosages[batch].shape) < 0.4, np.nan, dosages[batch])


@pytest.mark.parametrize("fault, options", [
    (another_chip, ["--geno", "--mind", "--remove"]), (allele_dropout, ["--mind", "--remove"]),
    (low_coverage, ["--mind", "--remove"])])
def test_a_missingness_batch_is_named(tmp_path, fault, options):
    dosages, groups, rng = cohort()
    fault(dosages, slice(None, None, 4), rng)
    finding = only_finding(fit(tmp_path, dosages, groups), "missingness")
    assert ids(finding["samples"]) == [f"S{i + 1}" for i in range(0, len(dosages), 4)]
    check_remedies(tmp_path, finding, options)


def test_geno_clears_a_population_on_another_chip(tmp_path):
    dosages, groups, _ = cohort()
    dosages[:100, :1200] = np.nan
    only_finding(fit(tmp_path, dosages, groups), "missingness")
    assert fit(tmp_path, dosages, groups, "--geno").record["findings"] == []


def test_findings_do_not_depend_on_the_grid(tmp_path):
    dosages, groups = drifted_groups(8, [60, 50, 30], 40000, fst=0.02)
    rng = np.random.default_rng(9)
    plant_inversion(dosages, rng, 33000, 600)
    dosages[100] = dosages[70]
    allele_dropout(dosages, slice(3, None, 4), rng)
    runs = [fit(tmp_path, dosages, groups, "--target", "equal", *layout, bim=None, ranks=ranks)
            .record["findings"]
            for ranks, layout in [(None, []), (4, ["--grid", "2x2", "--block", 12])]]
    assert sorted(finding["kind"] for finding in runs[0]) == ["missingness", "region", "relatives"]
    assert [len(f["relations"]) for f in runs[0] if f["kind"] == "relatives"] == [1]
    for alone, shared in zip(*runs, strict=True):
        assert alone.pop("strength") == pytest.approx(shared.pop("strength"), rel=1e-3)
        assert alone == shared


@pytest.mark.parametrize("simulation, analysis", [
    ("", ""), ("--seed 2", "--target equal"), ("--seed 3", "--target equal --noise keep"),
    ("--samples 300 --populations 1 --markers 5000 --missing 0.1 --min-frequency 0", ""),
    ("--sizes 300,300 --markers 150 --admixed 100", "--scale none"),
    ("--sizes 100,8,8 --markers 20000 --fst 0.3", ""), ("--sizes 4,4 --markers 3000", "")])
def test_clean_simulations_raise_no_alarm(tmp_path, simulation, analysis):
    source = tmp_path / "in"
    run("simulate", *simulation.split(), "--out", source)
    outputs = analyse("pca", source, "--groups", f"{source}.groups.tsv", *analysis.split(),
                      out=tmp_path / "o")
    assert outputs.record["findings"] == []
    assert [path.read_text() for path in tmp_path.glob("o.flagged*")] == ["", ""]


def test_relatives_in_1000_genomes(data, tmp_path):
    source = data / "kg1092" / "kg1092"
    finding = only_finding(analyse("pca", source, out=tmp_path / "o"), "relatives")
    assert finding["axes"] == [7, 8, 9, 10]
    king = plink2("--bfile", source, "--make-king-table", "cols=id,kinship", "--king-table-filter",
                  0.0884, out=tmp_path / "king")
    theirs = {frozenset(pair) for pair in zip(*read_columns(f"{king}.kin0")[:2])}
    assert {frozenset(ids(relation["pair"])) for relation in finding["relations"]} <= theirs
