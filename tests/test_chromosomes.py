"""Which chromosomes are dropped, what the summary says of them, and how they are asked for."""
import numpy as np
import pytest

from genotype_files import Reader, edit, plink2
from harness import analyse, drifted_groups, refusal, write_bed

HUMAN = {1: 249, 22: 51, 23: 155}


def write(path, megabases, strays=()):
    """Twenty markers along each chromosome."""
    bim = [(name, f"{name}_{k}", 0, int(length * 50_000 * k), "A", "G")
           for name, length in megabases.items() for k in range(1, 21)]
    bim += [(name, "stray", 0, position, "A", "G") for name, position in strays]
    return write_bed(path, drifted_groups(1, [30], len(bim), fst=0)[0], bim=bim)


def dropped(got):
    return {name for name, kept in zip(got.chromosome, got.autosomal) if not kept}


@pytest.mark.parametrize("stray", [(99, 1), (40, 1), ("X", 5), ("Z", 5), (22, 99_000_000)])
def test_a_stray_marker_leaves_data_human(tmp_path, stray):
    assert "23" in dropped(Reader(tmp_path)(write(tmp_path / "a", HUMAN, [stray])))


def test_names_of_sex_chromosomes_and_organelles(tmp_path):
    special = ("ChrC Pltd chrCp mitochondrion_genome chrM_rCRS NC_060947.1 NC_060948.1 CM000685.2 "
               "CM000686.2").split()
    others = "Chr1 CM000663.2 NC_0609471 Cp_scaffold7 chrUn_1".split()
    read = Reader(tmp_path)
    assert dropped(read(write(tmp_path / "a", dict.fromkeys(special + others, 1)))) == {*special}
    assert not dropped(read(write(tmp_path / "a", dict.fromkeys(["chrA", "chrB", "chrC"], 1))))


@pytest.mark.parametrize("export, name", [("vcf", "p.vcf"), ("bcf", "p.bcf")])
def test_the_chromosome_set_of_a_vcf(tmp_path, export, name):
    bed = write(tmp_path / "a", {1: 150, 23: 50, 29: 50, 30: 140})
    plink2("--bfile", bed, "--cow", "--export", export, "--output-chr", 26, out=tmp_path / "p")
    assert dropped(Reader(tmp_path)(name)) == {"30"}


def test_the_chromosome_set_of_a_pvar(tmp_path):
    bed = write(tmp_path / "a", {1: 150, 23: 50, 29: 50, 30: 140})
    cattle = plink2("--bfile", bed, "--cow", "--make-pgen", "--output-chr", 26, out=tmp_path / "p")
    assert dropped(Reader(tmp_path)("p.pgen")) == {"30"}
    out = analyse("pca", f"{cattle}.pgen", "--chr", "X", "--loadings", "-k", 1, out=tmp_path / "o")
    assert {name.split("_")[0] for name in out.table("loadings")["ID"]} == {"30"}
    edit(tmp_path / "p.pvar", lambda old: old.replace(b"##chrSet", b"##other"))
    assert not dropped(Reader(tmp_path)("p.pgen"))


@pytest.mark.parametrize("megabases, named, options", [
    ({2: 249, 24: 42}, "24 (a sex chromosome, Y in humans; 20)", "--species other"),
    ({"IX": 1, "X": 1}, "X (a sex chromosome; 20)", "--chr all"),
    ({1: 9, "chrM": 0.01}, "chrM (the mitochondrion; 20)", "--chr all")])
def test_the_summary_names_what_was_dropped_and_how_to_keep_it(tmp_path, megabases, named, options):
    arguments = "pca", write(tmp_path / "a", megabases), "-k", 1
    summary = " ".join(analyse(*arguments, out=tmp_path / "o").stdout.split())
    assert named in summary and options in summary
    kept = analyse(*arguments, *options.split(), out=tmp_path / "o")
    assert kept.record["counts"]["markers_used"] == 40 and "autosome" not in kept.stdout


def test_a_pca_of_x(tmp_path):
    whole = analyse("pca", write(tmp_path / "a", {"X": 155, 1: 249}), "--chr", "X", "-k", 2,
                    out=tmp_path / "o")
    renamed = analyse("pca", write(tmp_path / "b", {7: 155, 1: 249}), "--chr", 7, "-k", 2,
                      out=tmp_path / "p")
    np.testing.assert_allclose(whole.eigenvalues, renamed.eigenvalues)
    only_x = write(tmp_path / "c", {"X": 155})
    assert "--chr X uses" in refusal("pca", only_x, "--out", tmp_path / "q")


def test_the_largest_dropped_chromosome_is_the_one_to_ask_for(tmp_path):
    bed = write(tmp_path / "a", {"PAR1": 2, "X": 155}, strays=[("X", 155_000_001)])
    assert "--chr X uses that one alone" in refusal("pca", bed, "--out", tmp_path / "o")
