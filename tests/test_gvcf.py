"""One person, written with every site or with blocks of 0/0, has one position."""
import numpy as np
import pytest

from genotype_files import gt_texts, site, to_bcf, write_vcf
from harness import analyse, drifted_groups, refusal, write_bed

DOSAGES = drifted_groups(3, [30, 30, 21], 1200, fst=0.1)[0]
PANEL, PERSON = DOSAGES[1:], DOSAGES[0]


def position(j):
    return 100 * (j + 1)


def fit(folder, dosages, alleles):
    bim = [(1, f"M{position(j)}", 0, position(j), *alleles) for j in range(1200)]
    analyse("pca", write_bed(folder / "panel", dosages, bim=bim), "-k", 2, out=folder / "panel")
    return folder / "panel.model"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("model"), PANEL, "GA")


def write_gvcf(path, unseen, unread=(), shift=0):
    """A block takes a whole run of 0/0, and starts at another base before its first marker."""
    sites = []
    for j, call in enumerate(gt_texts(PERSON[None])[:, 0]):
        depth = f"{call}:{0 if j in unread else 9}"
        if call != "0/0":
            sites.append(site([depth], position(j) + shift, ",".join(["G", *unseen]),
                              fields="GT:DP", chromosome="chr1"))
            continue
        if not sites or sites[-1][9] != depth:
            sites.append(["chr1", position(j) - 7, ".", "T", *(unseen or "."), ".", ".", ".",
                          "GT:DP", depth])
        sites[-1][7] = f"END={position(j) + 9}"
    for row in sites:
        row[2] = "."
    return write_vcf(path, sites)


@pytest.mark.parametrize("unseen, encode", [([], str), (["<NON_REF>"], str), (["<*>"], to_bcf)])
def test_blocks_give_the_position_of_all_sites(tmp_path, model, unseen, encode):
    unread = range(100, 200)
    calls = gt_texts(np.where(np.isin(range(1200), unread), np.nan, PERSON)[None])
    every = write_vcf(tmp_path / "all.vcf", [site(g, position(j)) for j, g in enumerate(calls)])
    blocks = encode(write_gvcf(tmp_path / "g.vcf", unseen, unread))
    expected, got = (analyse("project", path, "--model", model, out=tmp_path / name).table("map")
                     for name, path in [("a", every), ("b", blocks)])
    assert got["called"] == expected["called"]
    np.testing.assert_allclose(got.axes(), expected.axes(), atol=1e-4)


def test_blocks_need_the_same_build_and_a_model_that_counts_alt(tmp_path, model):
    def refused(path, model):
        return refusal("project", path, "--model", model, "--out", tmp_path / "out")
    assert "genome build" in refused(write_gvcf(tmp_path / "g.vcf", [], shift=20), model)
    assert "counts the reference allele" in refused(write_gvcf(tmp_path / "g.vcf", []),
                                                    fit(tmp_path, 2 - PANEL, "AG"))
