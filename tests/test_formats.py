"""One data set in every format, through the whole program."""
import numpy as np
import pytest

from genotype_files import convertf, gt_texts, plink2, site, to_bcf, tool, write_tgeno, write_vcf
from harness import analyse, drifted_groups, refusal, write_bed, write_rows

DOSAGES = drifted_groups(1, [30, 21, 10], 900, fst=0.1, missing=0.02)[0]
BIM = [(1 + j // 300, f"M{j + 1}", 0, 1000 * (j + 1), "A", "G") for j in range(900)]


def export(bed, ending, *how):
    return [f"{plink2('--bfile', bed, '--export', *how, out=bed.with_name('x'))}.{ending}"]


def per_chromosome(bed, *how):
    for name in (1, 2, 3):
        plink2("--bfile", bed, "--chr", name, *how, out=bed.with_name(f"chr{name}"))
    return bed.with_name("chr*")


WRITERS = {
    "pgen": lambda bed: [plink2("--bfile", bed, "--make-pgen", "vzs", out=bed.with_name("p"))],
    "vcf.gz": lambda bed: export(bed, "vcf.gz", "vcf", "bgz", "id-paste=iid"),
    "bcf": lambda bed: [to_bcf(*export(bed, "vcf", "vcf", "id-paste=iid"))],
    "ped": lambda bed: export(bed, "ped", "ped"),
    "raw": lambda bed: export(bed, "raw", "A"),
    "traw": lambda bed: export(bed, "traw", "Av"),
    "eigenstrat": lambda bed: [convertf(bed, bed.with_name("e"), "EIGENSTRAT")],
    "geno": lambda bed: [convertf(bed, bed.with_name("e"), "PACKEDANCESTRYMAP")],
    "tgeno": lambda bed: [write_tgeno(convertf(bed, bed.with_name("e"), "EIGENSTRAT"), DOSAGES)],
    "chr.pgen": lambda bed: [f"{per_chromosome(bed, '--make-pgen')}.pgen"],
    "chr.bcf": lambda bed: [f"{per_chromosome(bed, '--export', 'bcf', 'id-paste=iid')}.bcf"]}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bed")
    return analyse("pca", write_bed(folder / "a", DOSAGES, bim=BIM), "-k", 3, out=folder / "out")


@pytest.mark.parametrize("name", WRITERS)
def test_same_pca_in_every_format(tmp_path, expected, name):
    inputs = WRITERS[name](write_bed(tmp_path / "a", DOSAGES, bim=BIM))
    for ranks in (None, 3):
        got = analyse("pca", *inputs, "-k", 3, "--loadings", "--block", 16, out=tmp_path / "out",
                      ranks=ranks)
        np.testing.assert_allclose(got.eigenvalues, expected.eigenvalues, rtol=1e-6)
        scores, wanted = got.table("scores"), expected.table("scores")
        assert scores["IID"] == wanted["IID"]
        signs = np.sign((scores.axes() * wanted.axes()).sum(axis=0))  # follow the counted allele
        np.testing.assert_allclose(scores.axes() * signs, wanted.axes(), atol=1e-3)
        loadings, means = got.table("loadings"), np.nanmean(DOSAGES, axis=0)
        columns = [int(marker[1:]) - 1 for marker in loadings["ID"]]
        assert columns == list(np.flatnonzero((means > 0) & (means < 2)))
        np.testing.assert_allclose(
            loadings.numbers("mean"),
            np.where(np.array(loadings["counted"]) == "A", means[columns], 2 - means[columns]),
            rtol=1e-6)


def test_notes_count_the_calls_of_all_ranks(tmp_path):
    calls = gt_texts(np.tile(DOSAGES, 20))
    sites = [site(np.where(gts == "./.", "0/.", gts), j + 1, filters="low" if j < 5 else "PASS")
             for j, gts in enumerate(calls)]
    printed = analyse("pca", write_vcf(tmp_path / "a.vcf", sites), "-k", 2, out=tmp_path / "out",
                      ranks=3).stdout
    printed = " ".join(printed.split())
    assert "Sites with a failed FILTER: 5." in printed
    assert f"such as 0/.: {(calls[5:] == './.').sum():,}." in printed


def test_config_file_lists_the_inputs(tmp_path, expected):
    pattern = per_chromosome(write_bed(tmp_path / "a", DOSAGES, bim=BIM), "--make-bed")
    config = write_rows(tmp_path / "run.ini", [[f"input = {pattern}.bed"]])
    got = analyse("pca", "--config", config, "-k", 3, out=tmp_path / "out")
    np.testing.assert_allclose(got.eigenvalues, expected.eigenvalues, rtol=1e-6)


def test_one_error_when_a_later_rank_meets_damage(tmp_path):
    geno = convertf(write_bed(tmp_path / "a", DOSAGES, bim=BIM), tmp_path / "e", "EIGENSTRAT")
    tool("sed", "-i", "40s/./x/", geno)
    assert "e.geno, line 40, column 1" in refusal("pca", geno, "--block", 16, "--grid", "1x3",
                                                  "--out", tmp_path / "out", ranks=3)
