"""The simulator's files, and that they hold what it says they do."""
import hashlib

import numpy as np
import pytest
from pytest import approx

from harness import analyse, read_bed, refusal


FLAWS = ("--ld-block", 7, "--relatives", 9, "--arrays", 3, "--inversion", 20)


@pytest.mark.parametrize("flaws", [(), FLAWS])
def test_the_same_bytes_on_any_ranks(tmp_path, flaws):
    def files(name, *options, **how):
        out = analyse("simulate", "--samples", 203, "--markers", 1001, "--admixed", 6, *flaws,
                      *options, out=tmp_path / name, **how)
        return [out.path(suffix).read_bytes()
                for suffix in ("bed", "bim", "fam", "groups.tsv", "truth.tsv", "frequencies.tsv")]
    one = files("one", "--threads", 1)
    assert files("threads", "--threads", 3) == one
    assert files("ranks", ranks=3) == one
    assert files("other", "--seed", 2)[0] != one[0]


def test_calls_follow_the_truth(tmp_path):
    out = analyse("simulate", "--sizes", "150,50", "--continents", 1, "--fst", "0.05,0.2",
                  "--admixed", 30, "--missing", 0.1, "--markers", 8000, out=tmp_path / "sim")
    dosages, truth = read_bed(out.prefix), out.table("truth")
    p, q = (out.table("frequencies").numbers(name) for name in ("Pop1", "Pop2"))
    assert truth["group"] == ["Pop1"] * 150 + ["Pop2"] * 50 + ["Admixed"] * 30
    assert np.isnan(dosages).mean() == approx(0.1, abs=0.002)
    hudson = ((p - q) ** 2).sum() / (p * (1 - q) + q * (1 - p)).sum()
    assert hudson == approx((0.05 + 0.2) / 2, rel=0.05)
    assert np.nanmean((dosages[:150] - 2 * p) ** 2) == approx((2 * p * (1 - p)).mean(), rel=0.01)
    shares = np.nanmean((dosages / 2 - q) * (p - q), axis=1) / ((p - q) ** 2).mean()
    assert shares == approx(truth.numbers("share_Pop1"), abs=0.08)


def test_a_seed_gives_the_calls_that_it_gave_in_the_first_release(tmp_path):
    out = analyse("simulate", "--samples", 203, "--markers", 1001, "--admixed", 6,
                  out=tmp_path / "sim")
    files = b"".join(out.path(suffix).read_bytes() for suffix in ("bed", "bim", "fam", "truth.tsv"))
    assert hashlib.md5(files).hexdigest() == "c062a3dfd0ea3484982e292d2a73576e"


def one_group(tmp_path, people, markers, *options):
    out = analyse("simulate", "--sizes", people, "--markers", markers, "--missing", 0, *options,
                  out=tmp_path / "sim")
    return read_bed(out.prefix), out.table("truth"), out.table("frequencies").numbers("Pop1")


def test_ld_stays_in_its_block_and_keeps_the_frequencies(tmp_path):
    dosages, _, p = one_group(tmp_path, 2000, 22 * 25, "--ld-block", 10)
    position = np.arange(len(p))
    block = position // 25 * 3 + position % 25 // 10
    r = np.corrcoef(dosages.T)
    within = r[(block[:, None] == block) & (position[:, None] != position)]
    assert (within ** 2).mean() > 0.15 and (within < 0).mean() == approx(0.5, abs=0.1)
    assert (r[block[:, None] != block] ** 2).mean() == approx(1 / 2000, rel=0.1)
    assert dosages.mean(axis=0) / 2 == approx(p, abs=0.035)
    assert (dosages == 1).mean(axis=0) == approx(2 * p * (1 - p), abs=0.05)


@pytest.mark.parametrize("block", [1, 5])
def test_a_child_has_an_allele_of_each_parent(tmp_path, block):
    out = analyse("simulate", "--sizes", "40,20", "--admixed", 3, "--relatives", 25, "--ld-block",
                  block, "--missing", 0, "--markers", 4000, out=tmp_path / "sim")
    dosages, truth = read_bed(out.prefix), out.table("truth")
    assert truth["parent1"][:63] == ["NA"] * 63 and len(dosages) == 88
    for child in range(63, 88):
        a, b = (truth["IID"].index(truth[column][child]) for column in ("parent1", "parent2"))
        assert a != b and truth["group"][a] == truth["group"][b] == truth["group"][child]
        surplus = dosages[child] - dosages[a] // 2 - dosages[b] // 2
        heterozygous = dosages[a] % 2 + dosages[b] % 2
        assert ((surplus >= 0) & (surplus <= heterozygous)).all()
        assert surplus.sum() / heterozygous.sum() == approx(0.5, abs=0.05)


def test_each_array_lacks_other_markers(tmp_path):
    dosages, truth, _ = one_group(tmp_path, 90, 3000, "--arrays", 2)
    first, missing = np.array(truth["array"]) == "Array1", np.isnan(dosages)
    lacking = np.array([missing[first].all(axis=0), missing[~first].all(axis=0)])
    assert (missing == lacking[1 - first]).all() and not lacking.all(axis=0).any()
    assert lacking.mean(axis=1) == approx([1 / 3, 1 / 3], abs=0.03)


def test_a_region_follows_the_karyotype_in_children_too(tmp_path):
    dosages, truth, _ = one_group(tmp_path, 500, 22 * 200, "--inversion", 100, "--relatives", 500)
    for people in slice(500), slice(500, None):
        calls, karyotype = dosages[people, :400], truth.numbers("karyotype")[people]
        r2 = np.corrcoef(karyotype, calls.T)[0, 1:] ** 2
        assert r2[50:150].mean() == approx(0.18, abs=0.04)
        assert r2[:50].max() < 0.06 and r2[150:].max() < 0.06


def test_an_inversion_must_fit_a_chromosome(tmp_path):
    assert "only 10 markers" in refusal("simulate", "--markers", 220, "--inversion", 11, "--out",
                                        tmp_path / "sim", status=2)


def test_default_groups_fall_in_size(tmp_path):
    groups = analyse("simulate", "--samples", 2500, "--markers", 10,
                     out=tmp_path / "sim").table("groups")["group"]
    sizes = np.array([groups.count(f"Pop{g}") for g in range(1, 13)])
    assert sizes.sum() == 2500
    assert sizes[1:] / sizes[:-1] == approx([0.7] * 11, abs=0.04)


def test_a_list_of_the_wrong_length_is_refused(tmp_path):
    assert "--fst" in refusal("simulate", "--sizes", "5,5,5", "--fst", "0.1,0.2", "--out",
                              tmp_path / "sim", status=2)


def test_only_a_simulation_is_replaced(tmp_path):
    for seed in 1, 2:
        out = analyse("simulate", "--markers", 10, "--seed", seed, out=tmp_path / "data")
    genotypes = out.path("bed").read_bytes()
    out.path("truth.tsv").unlink()
    assert "data.bed exists" in refusal("simulate", "--out", out.prefix, status=2, ranks=2)
    assert out.path("bed").read_bytes() == genotypes
