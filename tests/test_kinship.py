"""Relatives, through the program. tests/unit/test_kinship.c has each kind of hard cohort."""
import subprocess

import numpy as np
import pytest
from pytest import approx

from harness import Table, analyse, drifted_groups, read_bed, write_bed


def cleaned(prefix, out, *options, **how):
    return analyse("pca", f"{prefix}.bed", "--clean", "auto", "-k", 2, *options, out=out, **how)


def pairs_of(table, value="kinship"):
    return {frozenset(pair): float(cell)
            for *pair, cell in zip(table["IID1"], table["IID2"], table[value])}


def placed_relatives(out):
    table = out.table("map")
    return {name for name, reason in zip(table["IID"], table["reason"]) if reason == "relative"}


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """Two groups with LD and 12 children, then two copies of an inbred line. More samples than
    one exchange between ranks carries, and more markers than kinship uses."""
    folder = tmp_path_factory.mktemp("kinship")
    made = analyse("simulate", "--sizes", "200,70", "--relatives", 12, "--ld-block", 4,
                   "--markers", 26000, "--missing", 0.02, out=folder / "sim")
    p = made.table("frequencies").numbers("Pop1")
    lines = 2.0 * (np.random.default_rng(1).random((9, len(p))) < p)
    prefix = write_bed(folder / "in", np.vstack([read_bed(made.prefix), lines, lines[-1]]))
    return prefix, made.table("truth"), cleaned(prefix, folder / "one", "--threads", 1)


def test_children_and_duplicates_are_placed(cohort):
    _, truth, out = cohort
    children = {name: parents for name, *parents in
                zip(truth["IID"], truth["parent1"], truth["parent2"]) if parents[0] != "NA"}
    expected = {frozenset((child, parent)): 1 for child in children for parent in children[child]}
    expected[frozenset(("S291", "S292"))] = 0
    for a in children:
        for b in children:
            shared = len(set(children[a]) & set(children[b]))
            if a < b and shared:
                expected[frozenset((a, b))] = 3 - shared
    assert pairs_of(out.table("kinship"), "degree") == expected
    assert placed_relatives(out) == {*children, "S292"}


@pytest.mark.parametrize("ranks, options", [
    (None, ("--threads", 3, "--kernel", "portable")),
    (2, ("--grid", "2x1")), (3, ("--grid", "1x3")), (4, ("--grid", "2x2"))])
def test_the_pairs_are_the_same_on_any_grid(cohort, tmp_path, ranks, options):
    prefix, _, one = cohort
    out = cleaned(prefix, tmp_path / "out", *options, ranks=ranks)
    assert out.path("kinship.tsv").read_bytes() == one.path("kinship.tsv").read_bytes()
    assert placed_relatives(out) == placed_relatives(one)


def test_the_limit_is_the_users(cohort, tmp_path):
    prefix = cohort[0]
    assert placed_relatives(cleaned(prefix, tmp_path / "high", "--kinship", 0.354)) == {"S292"}
    assert not placed_relatives(cleaned(prefix, tmp_path / "off", "--kinship", "off"))


def test_a_breeding_population_keeps_its_families(tmp_path):
    rng = np.random.default_rng(2)
    parents = drifted_groups(2, [10], 3000)[0].reshape(5, 2, 1, -1)
    sibs = (rng.random((5, 2, 10, 3000)) < parents / 2).sum(axis=1).reshape(50, -1)
    out = cleaned(write_bed(tmp_path / "in", np.vstack([sibs, sibs[0]])), tmp_path / "out")
    assert placed_relatives(out) == {"S51"}
    assert len(out.table("kinship")) == 5 * 45 + 10
    assert "famil" in out.stdout


def test_plinks_second_degree_pairs_are_found(data, tmp_path):
    prefix = data / "kg1092" / "kg1092"
    subprocess.run(["plink2", "--bfile", prefix, "--make-king-table", "--king-table-filter", "0.04",
                    "--threads", "1", "--memory", "1000", "--out", tmp_path / "king"],
                   check=True, capture_output=True)
    theirs = pairs_of(Table(tmp_path / "king.kin0"), "KINSHIP")
    out = cleaned(prefix, tmp_path / "out")
    ours, placed = pairs_of(out.table("kinship")), placed_relatives(out)
    close = {pair: kinship for pair, kinship in theirs.items() if kinship > 0.0884}
    assert len(close) == 41 and set(ours) <= set(theirs)
    assert {pair: ours.get(pair) for pair in close} == approx(close, abs=0.01)
    assert all(pair & placed for pair in ours)


def test_real_species_with_dropout_are_no_families(data, tmp_path):
    out = analyse("pca", data / "scrubjay-rad" / "unlinked.filtered.recode.vcf.gz", "--clean",
                  "auto", "-k", 2, out=tmp_path / "out")
    assert len(out.table("kinship")) == 0 and not placed_relatives(out)
