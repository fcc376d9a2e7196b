"""Finding the files, joining several, and what chromosome names mean."""
import os
import threading

import numpy as np
import pytest

from genotype_files import Reader, edit, gt_texts, plink2, site, write_vcf
from harness import drifted_groups, refusal, write_bed, write_rows

DOSAGES = drifted_groups(1, [9], 33, missing=0.05)[0]
CHROMOSOMES = [1, 2, 10]


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


def write_chromosomes(folder, ending):
    for k, name in enumerate(CHROMOSOMES):
        sites = [site(gts, j + 1, chromosome=name)
                 for j, gts in enumerate(gt_texts(DOSAGES[:, 11 * k:11 * k + 11]))]
        vcf = write_vcf(folder / f"chr{name}.vcf", sites)
        if ending != "vcf":
            plink2("--vcf", vcf, f"--make-{ending}", out=folder / f"chr{name}")
    return [f"chr{name}.{ending}" for name in CHROMOSOMES]


@pytest.mark.parametrize("ending", ["vcf", "bed", "pgen"])
def test_one_file_per_chromosome(tmp_path, read, ending):
    paths = write_chromosomes(tmp_path, ending)
    write_rows(tmp_path / "list", [["# autosomes"], [], *zip(paths)])
    for inputs, block in [(paths, 4), (paths, 11), ([f"chr*.{ending}"], 30), (["@list"], 33)]:
        got = read(*inputs, block=block, readers=2)
        assert got.holds(DOSAGES) and got.chromosome[::11] == ["1", "2", "10"]


def test_several_pipes_and_a_file_without_sites(tmp_path, read):
    paths, pipes = write_chromosomes(tmp_path, "vcf"), []
    header = (tmp_path / paths[0]).read_text().split("\n1\t")[0]
    (tmp_path / "none.vcf").write_text(header)
    for path in paths:
        out, into = os.pipe()
        os.write(into, (tmp_path / path).read_bytes())
        os.close(into)
        pipes.append(out)
    got = read("none.vcf", *(f"/dev/fd/{pipe}" for pipe in pipes), options={"pass_fds": pipes})
    for pipe in pipes:
        os.close(pipe)
    assert got.holds(DOSAGES)


def test_prefix_that_looks_like_a_pattern(tmp_path, read):
    assert read(write_bed(tmp_path / "copy [1]", DOSAGES)).holds(DOSAGES)


def test_files_that_do_not_go_together(tmp_path, read):
    write_chromosomes(tmp_path, "bed")
    ids = ["S1", "S3", "S2", "S4", "S5", "S6", "S7", "S8", "S9"]
    write_vcf(tmp_path / "order.vcf", [site(["0/1"] * 9)], ids)
    write_vcf(tmp_path / "few.vcf", [site(["0/1"] * 8)])
    (tmp_path / "copy.vcf").write_bytes((tmp_path / "chr2.vcf").read_bytes())
    assert "sample 2 is 'S3' in order.vcf, but 'S2' in chr1.vcf" in read.refusal("chr1.vcf",
                                                                                 "order.vcf")
    assert "few.vcf has 8 samples, but chr1.vcf has 9" in read.refusal("chr1.vcf", "few.vcf")
    assert "chr2.vcf and copy.vcf both start with the marker at 2:1" in read.refusal("c*.vcf")
    assert "Give all inputs in one format" in read.refusal("chr1.bed", "chr2.vcf")
    assert "./chr1.bed is given twice" in read.refusal("chr1", "./chr1.bed", status=2)


@pytest.mark.parametrize("path, words", [
    ("absent", "cannot read absent: No such file or directory"),
    (".", "cannot read .: Is a directory"),
    ("chr1.bim", "holds no genotypes. Give the genotype file of its set, such as chr1.bed"),
    ("chr2", "chr2.fam is missing"),
    ("chr10", "both chr10.bed and chr10.pgen exist"),
    ("b", "Did you mean b.vcf.gz?"),
    ("a.tped", "Convert it with plink2"),
    ("a.bed.gz", "Unpack it first"),
    ("x*", "no file matches x*"),
    ("@a.bgen", "a.bgen lists no files"),
    ("@chr1.bim", "chr1.bim, line 1: expected one file or prefix")])
def test_wrong_paths(tmp_path, read, path, words):
    for name in ["chr1", "chr2", "chr10"]:
        write_bed(tmp_path / name, DOSAGES)
    (tmp_path / "chr2.fam").unlink()
    for name in ["chr10.pgen", "b.vcf.gz", "a.bgen", "a.tped", "a.bed.gz"]:
        (tmp_path / name).touch()
    assert words in read.refusal(path)


HUMAN = {1: 249, 22: 51, 23: 155, 24: 57, 25: 2, 26: 0.016}


@pytest.mark.parametrize("megabases, settings, dropped", [
    (HUMAN, {}, {23, 24, 25, 26}),
    (HUMAN, {"species": "other"}, set()),
    ({1: 249, 23: 155, 90: 0.016, 91: 2}, {}, {23, 90, 91}),
    ({1: 197, 23: 6, 26: 6, 28: 5}, {}, set()),  # chicken
    ({1: 197, 23: 6, "Z": 82, "W": 7}, {}, {"Z", "W"}),
    ({1: 60, 22: 39, 23: 46, 25: 37}, {}, set()),  # zebrafish
    ({1: 275, 23: 62, 26: 44, "X": 135}, {}, {"X"}),  # sheep
    ({1: 197, 23: 6, 28: 5}, {"species": "human"}, {23}),
    ({"chrIX": 1, "chrX": 1, "chrXI": 1, "chrM": 1}, {}, {"chrM"}),  # yeast
    ({"Pseudochr23": 6, "PseudochrZ": 70, "PseudochrZ_EQ833367_random": 1, "PseudochrM": 1}, {},
     {"PseudochrZ", "PseudochrZ_EQ833367_random", "PseudochrM"}),
    ({"chr1": 1, "chrUn_1": 1, "chrY_KI270740v1_random": 1, "SUPER_Z": 1, "Chromosome_X": 1}, {},
     {"chrY_KI270740v1_random", "SUPER_Z", "Chromosome_X"})])
def test_which_chromosomes_are_autosomes(tmp_path, read, megabases, settings, dropped):
    bim = [(name, ".", 0, int(length * 50_000 * k), "A", "G")
           for name, length in megabases.items() for k in range(1, 21)]
    got = read(write_bed(tmp_path / "a", np.ones((4, len(bim))), bim=bim), **settings)
    assert got.autosomal == [row[0] not in dropped for row in bim]


@pytest.mark.parametrize("ending", ["bed", "bim", "pgen", "vcf"])
def test_input_that_changes_during_the_run(tmp_path, ending):
    """The run waits for its list of samples after it has opened the genotypes."""
    path = write_chromosomes(tmp_path, ending.replace("bim", "bed"))[0]
    changed = tmp_path / f"chr1.{ending}"
    os.utime(changed, (0, 0))
    os.mkfifo(tmp_path / "remove")

    def overwrite():
        with open(tmp_path / "remove", "w") as pipe:
            edit(changed, lambda old: old)
            pipe.write("S1\n")
    writer = threading.Thread(target=overwrite, daemon=True)
    writer.start()
    assert f"{changed} changed while it was being read" in refusal(
        "pca", tmp_path / path, "--remove", tmp_path / "remove", "--out", tmp_path / "out")
    writer.join()
