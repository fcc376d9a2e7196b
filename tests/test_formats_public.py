"""The readers on public data."""
import gzip

import numpy as np
import pytest

from genotype_files import NA, Reader, plink2


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


def plain_reading(path):
    """The calls of a VCF's sites that have a GT, by the rules of docs/inputs.md."""
    content = path.read_bytes()
    text = (gzip.decompress(content) if path.suffix == ".gz" else content).decode()
    rows = [line.split("\t") for line in text.splitlines() if line and line[0] != "#"]

    def dosage(keys, call):
        fields = dict(zip(keys.split(":"), call.split(":")))
        alleles = fields["GT"].replace("|", "/").removeprefix("/").split("/")
        if "." in alleles or fields.get("DP" if "DP" in keys.split(":") else "MIN_DP") == "0":
            return NA
        share = 1 - alleles.count("0") / len(alleles)
        return np.floor(2 * share * 127 + 0.5) / 127

    return [[dosage(row[8], call) for call in row[9:]] for row in rows
            if (row[6] == "." or "PASS" in row[6].split(";")) and row[8].startswith("GT")]


@pytest.mark.parametrize("name", [
    "scrubjay-rad/unlinked.filtered.recode", "vcf-quirks/1kg_pilot",
    "vcf-quirks/arenosa_ploidy_example"])
def test_vcf(data, read, name):
    path = data / f"{name}.vcf.gz"
    assert read(path).holds_sites(*plain_reading(path))


def test_examples_of_the_vcf_specification(data, read):
    paths = sorted((data / "hts-specs-vcf").rglob("*.vcf"))
    assert len(paths) > 70
    for path in paths:
        lines = path.read_text().splitlines()
        header = next(line for line in lines if line.startswith("#CHROM")).split()
        if len(header) <= 9:
            assert "has no samples" in read.refusal(path)
        elif not plain_reading(path):
            assert "has no markers" in read.refusal(path)
        else:
            assert read(path).holds_sites(*plain_reading(path))


@pytest.mark.parametrize("name", ["all_ploidy", "chr21_phase3_start", "mt_mixed_phase"])
def test_pgen(tmp_path, data, read, name):
    """plink2 makes a .bed only of sites with two alleles."""
    got = read(data / "pgen" / name, keep_filtered=1, block=10, readers=3)
    got.dosages = got.dosages[:, ["," not in alleles for alleles in got.counted]]
    assert got.holds_bed(plink2("--pfile", data / "pgen" / name, "vzs", "--max-alleles", 2,
                                "--make-bed", out=tmp_path / "b"))


@pytest.mark.parametrize("text, others", [
    ("euro-ancient-merged/merged.geno", ["packed.geno"]),
    ("eig-formats/example.eigenstratgeno",
     ["example.tgeno", "example.packedancestrymapgeno", "example.ancestrymapgeno", "example.bed"])])
def test_eigensoft(data, read, text, others):
    digits = np.array([list(line) for line in (data / text).read_text().split()], float).T
    for path in [data / text, *map((data / text).with_name, others)]:
        got = read(path)
        assert got.holds(np.where(digits == 9, NA, digits)) and got.notes == []


def test_mallard(data, read):
    folder = data / "mallard"
    matrix = folder / "mallard_genotype_Kraus2012"
    digits = np.loadtxt(matrix).T
    labels = folder / "labels.tsv"
    got = read(matrix, sample_names=labels, marker_names=folder / "mallard_snps_Kraus2013")
    assert got.holds(np.where(digits == 9, NA, digits))
    assert (got.iid[0], got.id[0]) == ("ATHO001", "ss263068950")
    published = folder / "mallard_samples_Kraus2013"  # region, site and ID, without headings
    assert got.iid == [line.split()[2] for line in published.read_text().splitlines()]
    assert "put them first, or head their column ID" in read.refusal(matrix, sample_names=published)
    numbered = read(matrix, labels=labels, rows="markers")
    assert numbered.iid == [str(i + 1) for i in range(len(digits))]


def test_hgdp_is_taken_for_human(data, read):
    got = read(data / "hgdp-euro" / "H938_Euro.LDprune")
    assert got.autosomal == [int(name) < 23 for name in got.chromosome] and not all(got.autosomal)
