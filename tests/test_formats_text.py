"""HapMap, DArT and STRUCTURE files give the calls that they were written from."""
import numpy as np
import pytest

from genotype_files import NA, Reader, edit
from harness import analyse, drifted_groups, write_bed, write_rows

DOSAGES, GROUPS = drifted_groups(3, [8, 8], 40, fst=0.2, missing=0.05)
SAMPLES = [f"S{i + 1}" for i in range(16)]
CODES = np.nan_to_num(DOSAGES, nan=3).astype(int)


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


def spelled(*texts):
    """Samples x markers, from the texts for 0, 1 and 2 copies and for missing."""
    return np.array(texts)[CODES]


def hapmap(calls, alleles="A/G"):
    header = "rs# alleles chrom pos strand assembly# center protLSID assayLSID panelLSID QCcode"
    return [[*header.split(), *SAMPLES[:len(calls)]],
            *([f"m{j}", alleles, 2, 10 * j, "+", *["NA"] * 6, *row]
              for j, row in enumerate(np.array(calls).T))]


@pytest.mark.parametrize("alleles, texts", [
    ("A/G", ["AA", "GA", "GG", "NN"]), ("A/G", ["A", "R", "G", "N"]),
    ("T/C", ["t/t", "t/c", "c/c", "--"]), ("+/-", ["+", "0", "-", "N"])])
def test_hapmap(tmp_path, read, alleles, texts):
    got = read(write_rows(tmp_path / "a.txt", hapmap(spelled(*texts), alleles)), block=7)
    assert got.holds(DOSAGES) and (got.format, got.iid, got.notes) == ("TASSEL HapMap", SAMPLES, [])
    assert (got.id[3], got.chromosome[3], got.position[3]) == ("m3", "2", 30)
    assert f"{got.other[3]}/{got.counted[3]}" == alleles


@pytest.mark.parametrize("alleles, calls, expected, counted", [
    ("NA", "CC CT TT CN", [0, 1, 2, NA], "T"), ("A/G", "CC CT TT NN", [0, 1, 2, NA], "T"),
    ("G/A/T", "GG GT AT AA", [0, 1, 2, 2], "."), ("A/G", "GG GG GG GG", [2, 2, 2, 2], "G")])
def test_hapmap_alleles(tmp_path, read, alleles, calls, expected, counted):
    got = read(write_rows(tmp_path / "a", hapmap([[call] for call in calls.split()], alleles)))
    assert got.holds_sites(expected) and got.counted == [counted]


def dart(rows, whole=True):
    lines = []
    for j, (present, snp, one) in enumerate(zip(
            spelled(1, 1, 0, "-").T, spelled(0, 1, 1, "-").T, spelled(0, 2, 1, "-").T)):
        about = ["chr3", 100 + j, 0.98]
        lines += [[f"{j}|F|0--9:C>T", "", *about, *present]] * (rows == 2)
        lines += [[f"{j}|F|0-9:C>T-9:C>T", "9:C>T", *about, *(snp if rows == 2 else one)]]
    lines.insert(0, ["AlleleID", "SNP", "Chrom_v1", "ChromPos_v1", "Score", *SAMPLES])
    if not whole:
        return [[line[0], *line[5:]] for line in lines]
    return [["*", "*", "", "*", "*", *["plate1"] * 16], ["*"] * 5 + ["1"] * 16, *lines]


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("rows, name", [(1, "one row"), (2, "two rows")])
def test_dart(tmp_path, read, rows, name, whole):
    path = edit(write_rows(tmp_path / "a", dart(rows, whole)), lambda old: old.replace(b"\t", b","))
    got = read(path, block=7)
    assert got.holds(DOSAGES) and (got.format, got.iid) == (f"DArT report, {name}", SAMPLES)
    assert (got.id[1], got.other[1], got.counted[1]) == ("1|F|0-9:C>T-9:C>T", "C", "T")
    assert (got.chromosome[1], got.position[1]) == (("chr3", 101) if whole else ("0", 0))


@pytest.mark.parametrize("name, texts, coding, expected", [
    ("{}|F|0-9:C>T-9:C>T", "012-", "0..2", DOSAGES), ("{}", "021-", "dart", DOSAGES),
    ("{}", "011-", "0..1", 2 * np.minimum(DOSAGES, 1))])
def test_a_dart_heading_over_other_calls(tmp_path, read, name, texts, coding, expected):
    path = write_rows(tmp_path / "a", [["AlleleID", *SAMPLES], *(
        [name.format(j), *row] for j, row in enumerate(spelled(*texts).T))])
    assert f"--coding {coding}" in read.refusal(path)
    assert read(path, coding=coding).holds(expected)


def structure(rows, lead=lambda i: [], codes=(1, 2, -9), top=()):
    a, b, missing = codes
    pairs = np.stack([spelled(a, a, b, missing), spelled(a, b, b, missing)], axis=2)
    lines = pairs.reshape(16, 1, -1) if rows == 1 else pairs.transpose(0, 2, 1)
    return [*top, *([name, *lead(i), *line] for i, name in enumerate(SAMPLES) for line in lines[i])]


def same_but_for_the_counted_allele(got):
    flipped = np.where((got.dosages == DOSAGES).sum(0) < (got.dosages == 2 - DOSAGES).sum(0),
                       2 - got.dosages, got.dosages)
    return np.array_equal(flipped, DOSAGES, equal_nan=True)


LOCI = [f"L{j}" for j in range(40)]


@pytest.mark.parametrize("lines, coding, labelled", [
    (structure(1), None, False), (structure(2), None, False),
    (structure(1, lambda i: [1 + i // 8]), None, True),
    (structure(2, lambda i: [GROUPS[i]], (3, 4, 0), [["# Stacks"], ["", "", *LOCI]]), None, True),
    (structure(1, lambda i: [1 + i // 8], (1, 2, 0), [LOCI, [-1] * 40]), None, True),
    (structure(2, lambda i: [""] * 4, (0, 3, -9)), None, False),
    (structure(2, lambda i: [1 + i // 8]), "structure:2", True),
    (structure(1, lambda i: [1 + i // 8, 1]), "structure:3", True)],
    ids=["one row", "two rows", "population", "Stacks", "PLINK", "ipyrad", "two rows, population",
         "population and flag"])
def test_structure(tmp_path, read, lines, coding, labelled):
    path = write_rows(tmp_path / "a.str", lines)
    if coding:
        assert "populations or alleles" in read.refusal(path)
    got = read(path, **({"coding": coding} if coding else {}))
    assert same_but_for_the_counted_allele(got) and (got.iid, got.notes) == (SAMPLES, [])
    assert (got.label[0] != got.label[15]) == labelled
    assert got.id[1] == ("L1" if len(lines) % 16 else "2")


def test_structure_under_another_name(tmp_path, read):
    path = write_rows(tmp_path / "a.txt", structure(1))
    assert "--coding structure" in read.refusal(path, rows="samples")
    assert same_but_for_the_counted_allele(read(path, coding="structure"))


def changed(lines, row, column, text):
    lines[row][column] = text
    return lines


@pytest.mark.parametrize("name, lines, words", [
    ("a", changed(hapmap(spelled(*"ARGN")), 2, 12, "2"), "line 3: '2' in column 13 is not a"),
    ("a", changed(hapmap(spelled(*"ARGN")), 2, 3, "x"), "line 3: the position 'x'"),
    ("a", [row[:8] + row[9:] for row in hapmap(spelled(*"ARGN"))], "column 11 is headed 'S1'"),
    ("a", hapmap(spelled(*"ARGN")) + [["m", "A/G"]], "line 42: expected 27 columns"),
    ("a", hapmap(spelled(*"ARGN")) + [["Total", *[""] * 26]], "'Total' has neither alleles"),
    ("a", hapmap(spelled(*"ARGN")) + [["Total", "", 80, 7800, *[""] * 23]], "'Total' has neither"),
    ("a", [row[1:] for row in hapmap(spelled(*"ARGN"))], "column 1 is headed 'alleles'"),
    ("a", [row[:2] + row[3:1:-1] + row[4:] for row in hapmap(spelled(*"ARGN"))],
     "column 3 is headed 'pos'"),
    ("a", [[j, *row] for j, row in enumerate(dart(1, False))], "AlleleID heads column 2"),
    ("a", changed(dart(1, False), 0, 0, "SNP"), "has DArT's marker IDs"),
    ("a.str", changed(structure(1), 0, 1, "#DIV/0!"), "may be populations or alleles"),
    ("a", dart(2)[:-1], "clone '39' lacks its second row"),
    ("a", dart(2)[:4] + dart(2)[6:], "line 5: the rows of clone '0' do not pair up"),
    ("a", changed(dart(2), 4, 6, 2), "line 5: '2' in column 7 is not a score of a two-row"),
    ("a.str", structure(2)[:5] + structure(2)[6:], "line 6: 'S3' lacks the second line"),
    ("a.str", changed(structure(1), 7, 20, "A"), "line 8: 'A' in column 21 is not an allele"),
    ("a.str", structure(1) + [["S", 1, 2]], "line 17: expected 81 columns"),
    ("a.str", [[i, 100 + i, 102, 120, 122 + i] for i in range(9)], "not microsatellites")])
def test_damaged_files(tmp_path, read, name, lines, words):
    assert words in read.refusal(write_rows(tmp_path / name, lines))


@pytest.mark.parametrize("name, lines", [
    ("a.hmp.txt", hapmap(spelled(*"ARGN"))), ("a.csv", dart(1, False)), ("b.csv", dart(2, False)),
    ("a.str", structure(1))])
def test_the_same_axes_as_from_a_bed(tmp_path, name, lines):
    expected = analyse("pca", write_bed(tmp_path / "a", DOSAGES), "-k", 2, out=tmp_path / "e")
    ours = analyse("pca", write_rows(tmp_path / name, lines), "-k", 2, out=tmp_path / "o")
    assert ours.eigenvalues == pytest.approx(expected.eigenvalues, rel=1e-6)
