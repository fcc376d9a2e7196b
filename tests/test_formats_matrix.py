"""Text matrices: either way round, with or without names, as people save them."""
import numpy as np
import pytest

from genotype_files import NA, Reader, edit, plink2
from harness import CASES, analyse, drifted_groups, read_bed, write_bed, write_rows

DOSAGES = drifted_groups(1, [6], 15, missing=0.1)[0]
SAMPLES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]
MARKERS = [f"rs{j}" for j in range(15)]


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


def write(path, dosages, down=None, across=None, corner="ID", missing="NA"):
    rows = [[missing if np.isnan(g) else int(g) for g in row] for row in dosages]
    rows = [[name, *row] for name, row in zip(down, rows)] if down else rows
    header = [corner] * (bool(down) and corner is not None) + (across or [])
    return write_rows(path, [header] * bool(across) + rows)


@pytest.mark.parametrize("corner", ["ID", "", None, "whatever"])
@pytest.mark.parametrize("missing", ["NA", "9", "-9", "-1", ".", "nan", "na", "?", ""])
def test_named_either_way_round(tmp_path, read, corner, missing):
    for shape in [(DOSAGES, SAMPLES, MARKERS), (DOSAGES.T, MARKERS, SAMPLES)]:
        got = read(write(tmp_path / "m", *shape, corner, missing), block=4)
        assert got.holds(DOSAGES) and (got.iid, got.id, got.notes) == (SAMPLES, MARKERS, [])


@pytest.mark.parametrize("change", [
    lambda old: old.replace(b"\t", b","),
    lambda old: old.replace(b"\t", b"; "),
    lambda old: old.replace(b"\t", b"  "),
    lambda old: old.replace(b"\t1", b"\t1.0"),
    lambda old: old.replace(b"\t1", b"\t1,00").replace(b"\t", b";"),
    lambda old: old.replace(b"\n", b"\t\r\n\t\t\r\n"),
    lambda old: old.replace(b"\n", b"\r"),
    lambda old: b'"' + old.replace(b"\t", b'","').replace(b"\n", b'"\n"')[:-1],
    lambda old: b"\xef\xbb\xbfOur genotypes, March 2020\n\n" + old,
    lambda old: old.decode().encode("utf-16"),
    lambda old: old.replace(b"\n", b"\t1\n").replace(b"\t1\n", b"\tStatus\n", 1),
    lambda old: b"## made by a script\n" + old])
def test_as_people_save_it(tmp_path, read, change):
    got = read(edit(write(tmp_path / "m", DOSAGES, SAMPLES, MARKERS), change))
    assert got.holds(DOSAGES) and (got.iid, got.id, got.notes) == (SAMPLES, MARKERS, [])


def test_a_name_may_hold_another_separator(tmp_path, read):
    (tmp_path / "m").write_text("IID,rs1,rs2\nAnn; twin,0,1\nBo,2,1\n")
    assert read("m").iid == ["Ann; twin", "Bo"]


def test_other_columns_before_and_after(tmp_path, read):
    rows = [["Pekin", *np.nan_to_num(row, nan=9), name, "checked", 1]
            for name, row in zip(SAMPLES, DOSAGES)]
    got = read(write_rows(tmp_path / "m", [["breed", *MARKERS, "Sample ID", "note", "sex"], *rows]))
    assert got.holds(DOSAGES) and (got.iid, got.id) == (SAMPLES, MARKERS)


@pytest.mark.parametrize("header", [",0,1,2", "ID,1,2,3"])
def test_numbers_as_headings(tmp_path, read, header):
    (tmp_path / "m").write_text(f"{header}\n0,2,1,0\n1,0,1,1\n")
    got = read("m", rows="samples")
    assert got.holds([[2, 1, 0], [0, 1, 1]]) and got.id == header.split(",")[1:]


def test_ref_heads_alleles_or_a_sample(tmp_path, read):
    (tmp_path / "m").write_text("SNP POS REF ALT Ann Bo Cy Ref\nx 5 A G 0 1 2 0\n")
    got = read("m")
    assert got.holds_sites([0, 1, 2, 0]) and (got.iid[3], got.counted) == ("Ref", ["G"])


@pytest.mark.parametrize("rows, dosages", [("samples", DOSAGES), ("markers", DOSAGES.T)])
def test_bare_matrix_is_never_guessed(tmp_path, read, rows, dosages):
    path = write(tmp_path / "m", dosages)
    assert "--matrix-rows samples or --matrix-rows markers" in read.refusal(path)
    got = read(path, rows=rows)
    assert got.holds(DOSAGES) and got.iid == ["1", "2", "3", "4", "5", "6"]

    names = write_rows(tmp_path / "names", [(name, "north") for name in SAMPLES])
    got = read(path, sample_names=names, marker_names=write_rows(tmp_path / "ids", zip(MARKERS)))
    assert got.holds(DOSAGES) and (got.iid, got.id) == (SAMPLES, MARKERS)
    assert "--matrix-rows" in read.refusal(path, labels=names)
    short = write_rows(tmp_path / "short", zip(SAMPLES[1:]))
    assert "m has 6 samples, but short lists 5" in read.refusal(path, rows=rows, sample_names=short)


@pytest.mark.parametrize("export, ending", [
    (["A"], "raw"), (["A", "include-alt"], "raw"), (["Av"], "traw")])
def test_exports_of_plink2(tmp_path, read, export, ending):
    ids = ["a_1", *SAMPLES[1:]]
    plink2("--bfile", write_bed(tmp_path / "a", DOSAGES, ids=ids), "--export", *export,
           out=tmp_path / "x")
    got = read(f"x.{ending}")
    assert got.holds(2 - DOSAGES) and (got.fid, got.iid) == (ids, ids)
    assert (got.id[0], got.counted[0], got.position[0]) == ("M1", "G", 1000 * (ending == "traw"))


def test_dominance_columns_are_refused(tmp_path, read):
    plink2("--bfile", write_bed(tmp_path / "a", DOSAGES), "--export", "AD", out=tmp_path / "x")
    assert "dominance columns such as M1_HET" in read.refusal("x.raw")


def test_vcftools_012(tmp_path, read):
    write(tmp_path / "v.012", DOSAGES, list(map(str, range(6))), missing=-1)
    write_rows(tmp_path / "v.012.indv", zip(SAMPLES))
    write_rows(tmp_path / "v.012.pos", [("chr2", 10 * j) for j in range(15)])
    got = read("v.012")
    assert got.holds(DOSAGES) and (got.iid, got.chromosome[3], got.position[3]) == (
        SAMPLES, "chr2", 30)


@pytest.mark.parametrize("rows", ["samples", "markers"])
def test_fractions_are_dosages(tmp_path, read, rows):
    given = np.array([[0, 1, 2], [0.1, NA, 1.5], [1.9, 2.01, 0.95]])
    got = read(write_rows(tmp_path / "m", given), rows=rows)
    expected = np.minimum(given if rows == "samples" else given.T, 2)
    np.testing.assert_allclose(got.dosages, expected, atol=0.5 / 127)


@pytest.mark.parametrize("coded, coding, expected", [
    (DOSAGES / 2, "0..1", DOSAGES), (DOSAGES - 1, "-1..1", DOSAGES),
    (DOSAGES // 2, "0..1", DOSAGES // 2 * 2), (DOSAGES // 2, "0..2", DOSAGES // 2),
    (DOSAGES // 2 + 1, "1..2", DOSAGES // 2 * 2), (DOSAGES * 2, "0..4", DOSAGES)])
def test_a_coding_in_doubt_is_asked_for(tmp_path, read, coded, coding, expected):
    rows = [[name, *row] for name, row in zip(SAMPLES, coded)]
    path = write_rows(tmp_path / "m", [["ID", *MARKERS], *rows])
    assert f"--coding {coding}" in read.refusal(path)
    assert read(path, coding=coding).holds(expected)


@pytest.mark.parametrize("coding", ["012", "2..0", "0..", "structure:0", "structure2"])
def test_unknown_codings(tmp_path, read, coding):
    path = write(tmp_path / "m", DOSAGES)
    assert "neither a range" in read.refusal(path, coding=coding, status=2)


def test_a_trait_is_not_taken_for_a_marker(tmp_path, read):
    dosages = np.column_stack([[0, 1] * 3, DOSAGES])
    path = write(tmp_path / "m", dosages, SAMPLES, ["smoker", *MARKERS])
    assert "a column 'smoker' that is not named like its markers" in read.refusal(path)
    assert read(path, coding="0..2").holds(dosages)
    assert read(write(path, dosages, SAMPLES, ["trait", *MARKERS])).holds(DOSAGES)


def test_signs_of_the_orientation_must_agree(tmp_path, read):
    path = write(tmp_path / "m", DOSAGES.T, MARKERS, SAMPLES, corner="IID")
    assert "--matrix-rows" in read.refusal(path)
    assert read(path, rows="markers").iid == SAMPLES
    path = write(path, DOSAGES, SAMPLES, [f"L{j}" for j in range(15)])
    assert read(path, labels=write_rows(tmp_path / "g", zip(SAMPLES, "AAABBB"))).holds(DOSAGES)


@pytest.mark.parametrize("text, words", [
    ("IID a b c\nA 0 1 2\nB 0 3 1\n", "m, line 3: '3' in column 3 is not a genotype"),
    ("IID a b c\nA 0 1 2\nB 0 1", "line 3: expected 4 columns, as on the other lines, found 3"),
    ("IID a b c\nA x 1 2\nB 0 1 1\n", "m, line 3: column 2 holds a genotype here, but a word"),
    ("IID,a,b,c\n,0,1,2\n", "m, line 2: the name in column 1 is empty"),
    ("IID,a,b,c,d\nA,0,1,2,0\nNotes,,,,\n", "m, line 3: 'Notes' has no genotypes"),
    ("Title\nloc1\nloc2\nPop\nA , 0101 0102\nB , 0202 0102\n", "seems to be a Genepop file"),
    ("rs0, A, G, 1, 2, 0.5, 0\nrs1, A, G, 2, 2, 0, 1\n", "seems to be in BIMBAM's format"),
    ("1 rs1 500 A G 1 0 0 0 1 0\n", "seems to be in the Oxford .gen format"),
    ("numoutevec: 10\ngenotypename: a.geno\n", "seems to be a parameter file of smartpca"),
    ("IID a b c\nA 0 1 2\nA 0 1 1\n", "duplicate sample IDs: 'A'"),
    ("IID a b c\nA AG GG AA\n", "m is in no genotype format that is known"),
    ("0 " * 20 + "x x x\n" + "0 " * 23 + "\n", "m, line 1: 'x' in column 21"),
    ("PK\x03\x04", "a spreadsheet workbook"),
    ("", "m is empty")])
def test_refusals(tmp_path, read, text, words):
    (tmp_path / "m").write_text(text)
    assert words in read.refusal("m")


def test_admixed50(read):
    assert read(CASES / "admixed50.tsv").holds(read_bed(CASES / "admixed50"))


def test_the_parents_of_a_trio_are_samples(tmp_path, read):
    names = ["mat", "pat", *SAMPLES[2:]]
    got = read(write(tmp_path / "m", DOSAGES.T, MARKERS, names, "SNP"))
    assert got.holds(DOSAGES) and got.iid == names


def test_the_axes_of_a_matrix_of_dosages(tmp_path):
    rng = np.random.default_rng(2)
    calls = drifted_groups(2, [15, 15], 300, fst=0.1)[0]
    dosages = np.round(0.6 * calls + rng.uniform(0, 0.8, calls.shape), 2)
    out = analyse("pca", write_rows(tmp_path / "m", dosages), "--matrix-rows", "samples", "--scale",
                  "none", "-k", 1, out=tmp_path / "o")
    expected = np.linalg.svd(dosages - dosages.mean(0))[0][:, 0]
    assert abs(np.corrcoef(out.table("scores").numbers("PC1"), expected)[0, 1]) > 0.9999
