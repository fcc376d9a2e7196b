"""Entropy rescaling, and the tables of coordinates that it shares with `ancestry`."""
import itertools

import numpy as np
import pytest

from harness import analyse, refusal, write_rows

HEADER = ("IID", "group", "PC1", "PC2")


def entropy(rho):
    return -np.sign(rho) * np.log(1 - np.square(rho)) / 2


def rescale(folder, rows, *options, **keywords):
    table = write_rows(folder / "in.tsv", [HEADER, *rows])
    return analyse("rescale", table, *options, out=folder / "out", **keywords)


def test_values_of_the_curve(tmp_path):
    rows = [(f"s{i}", "A", rho, -rho) for i, rho in enumerate([0.1, 0.3, 0.85, 0, 1e-9])]
    table = rescale(tmp_path, rows).table("rescaled")
    assert table.numbers("PC1")[:4] == pytest.approx([0.005025, 0.047155, 0.640967, 0], abs=5e-7)
    assert table.numbers("PC1")[4] == pytest.approx(5e-19, rel=1e-8, abs=0)
    assert list(table.numbers("PC2")) == list(-table.numbers("PC1"))
    assert list(table.numbers("plain_PC1")) == [row[2] for row in rows]


def test_individuals_are_rescaled_before_they_are_averaged(tmp_path):
    out = rescale(tmp_path, [("a", "A", 0.1, 0), ("b", "A", 0.85, 0), ("c", "B", 0, 0)])
    first_rescaled, first_averaged = (0.005025 + 0.640967) / 2, entropy(0.475)
    assert first_rescaled > 2 * first_averaged
    assert out.table("centres").numbers("PC1") == pytest.approx([first_rescaled, 0], abs=1e-6)
    assert out.table("distances").numbers("rescaled") == pytest.approx([first_rescaled], abs=1e-6)
    assert out.table("distances").numbers("plain") == pytest.approx([0.475])


@pytest.mark.parametrize("ranks", [None, 2])
def test_centres_distances_and_neighbours(tmp_path, ranks):
    rng = np.random.default_rng(1)
    group = np.arange(60) % 9
    plain = rng.uniform(-0.7, 0.7, (9, 2))[group] + rng.uniform(-0.2, 0.2, (60, 2))
    rows = [(f"s{i}", f"G{group[i]}", *plain[i]) for i in range(60)]
    out = rescale(tmp_path, rows, ranks=ranks)
    pairs, neighbours = list(itertools.combinations(range(9), 2)), out.table("neighbours")
    distances = out.table("distances")
    assert list(zip(distances["group_a"], distances["group_b"])) == [
        (f"G{a}", f"G{b}") for a, b in pairs]
    nearest = []
    for name, stem, values in ("plain", "plain_PC", plain), ("rescaled", "PC", entropy(plain)):
        centres = np.array([values[group == g].mean(0) for g in range(9)])
        gaps = np.linalg.norm(centres[:, None] - centres, axis=2)
        assert out.table("centres").axes(stem) == pytest.approx(centres, rel=1e-8)
        assert distances.numbers(name) == pytest.approx([gaps[pair] for pair in pairs], rel=1e-8)
        order = np.argsort(gaps)[:, 1:6]
        assert neighbours[f"{name}_neighbour"] == [f"G{g}" for g in order.ravel()]
        assert neighbours.numbers(name) == pytest.approx(np.sort(gaps)[:, 1:6].ravel(), rel=1e-8)
        nearest.append(order[:, 0])
    assert out.record["rescaling"]["changed_neighbours"] == sum(nearest[0] != nearest[1]) > 0


def test_coordinates_outside_the_curve_need_an_edge(tmp_path):
    table = write_rows(tmp_path / "in.tsv", [
        (*HEADER, "PC3"), ("in", "A", 0.5, 0.2, 90), ("on", "A", 1, 0, 0), ("out", "B", 0, -4, 0)])
    message = refusal("rescale", table, "--out", tmp_path / "out")
    assert "2 of 3 samples" in message and "on, out" in message and "--edge" in message
    assert not list(tmp_path.glob("out*"))
    out = analyse("rescale", table, "--edge", 0.8, out=tmp_path / "out")
    plain = np.array([[0.1, 0.04], [0.2, 0], [0, -0.8]])
    assert out.table("rescaled").axes("plain_PC") == pytest.approx(plain)
    assert out.table("rescaled").axes() == pytest.approx(entropy(plain))


def test_axes_keep_their_numbers(tmp_path):
    table = write_rows(tmp_path / "in.tsv", [("IID", "PC4", "PC1", "PC2", "PC3"),
                                             ("a", 0.4, 5, 0.2, 0.3)])
    out = analyse("rescale", table, "--axes", "PC4,2-3", out=tmp_path / "out").table("rescaled")
    assert out.header[:6] == ["FID", "IID", "group", "PC4", "PC2", "PC3"]
    assert list(out.axes("plain_PC")[0]) == [0.4, 0.2, 0.3]


@pytest.mark.parametrize("options, status, cause", [
    (("--edge", 1), 2, "below 1"), (("--edge", 0), 2, "above 0"),
    (("--axes", "1,1"), 2, "twice"), (("--axes", "one"), 2, "not a list"),
    (("--axes", "1-3"), 1, "has no PC3"), (("--edge", 0.5), 1, "every coordinate"),
    (("--group-column", "grup"), 1, "Did you mean 'group'?")])
def test_wrong_options(tmp_path, options, status, cause):
    table = write_rows(tmp_path / "in.tsv", [HEADER, ("a", "A", 0, 0)])
    assert cause in refusal("rescale", table, *options, "--out", tmp_path / "out", status=status)


NAMED = [["0", "a", "A"], ["0", "b", "B"], ["0", "c", "B"]]
FAMILIES = [["A", "a", "NA"], ["B", "b", "NA"], ["B", "c", "NA"]]
PREFIXED = [["A", "a", "A"], ["B", "b", "B"], ["B", "c", "B"]]
LAYOUTS = {
    "scores.tsv": ("FID\tIID\tgroup\tweight\tPC1\tPC2\n0\ta\tA\t0.5\t0.1\t-0.2\n"
                   "0\tb\tB\t0.25\t0.3\t0\n0\tc\tB\t0.25\t-0.5\t6e-1\n", NAMED),
    "smartpca.evec": ("   #eigvals:  2.5  1.5 \n   a  0.1000  -0.2000   A\n"
                      "   b  0.3000   0.0000   B\n   c -0.5000   0.6000   B\n", NAMED),
    "from-plink.evec": ("#eigvals: 2 1\nA:a .1 -.2 ???\nB:b .3 0 ???\nB:c -.5 .6 ???\n", FAMILIES),
    "plink1.eigenvec": ("A a 0.1 -0.2\nB b 0.3 0\nB c -0.5 0.6\n", FAMILIES),
    "plink2.eigenvec": ("#FID\tIID\tPC1\tPC2\nA\ta\t.1\t-.2\nB\tb\t.3\t0\nB\tc\t-.5\t.6\n",
                        FAMILIES),
    "numbered.eigenvec": ("1.1 1.1 .1 -.2\n1.2 1.2 .3 0\n-3 -3 -.5 .6\n",
                          [[i, i, "NA"] for i in ("1.1", "1.2", "-3")]),
    "withdrawn.txt": ("-1 -1 .1 -.2\n-2 -2 .3 0\n3 3 -.5 .6\n",
                      [[i, i, "NA"] for i in ("-1", "-2", "3")]),
    "global25.txt": (",PC1,PC2\nA:a,0.1,-0.2\nB:b,0.3,0\nB:c,-0.5,0.6\n", PREFIXED),
    "pasted.txt": ("```\nA:a,0.1,-0.2\n\nB:b,0.3,0\nB:c,-0.5,0.6\n```\n", PREFIXED),
    "german.csv": ("\ufeffPC1 und PC2;;;\r\n;;;\r\nSample;Pop;pc 1;pc 2\r\na;A;0,1;-0,2\r\n"
                   "b;B;0,3;0\r\nc;B;\u22120,5;0,6\r\n", NAMED),
    "titled.txt": ("PCA of 3 samples\nID pop PC1 PC2\na A .1 -.2\nb B .3 0\nc B -.5 .6\n", NAMED),
    "remark.txt": ("# PC1 and PC2 of all\na .1 -.2 A\nb .3 0 B\n# b 1 2\nc -.5 .6 B\n", NAMED),
    "numpy.txt": ("# ID pop PC1 PC2\na A .1 -.2\n#z B 0 0\nb B .3 0\nc B -.5 .6\n", NAMED),
    "r.txt": ('"PC1" "PC2" "pop"\n"a" .1 -.2 "A"\n"b" .3 0 "B"\n"c" -.5 .6 "B"\n', NAMED),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(tmp_path, name):
    text, names = LAYOUTS[name]
    (tmp_path / name).write_bytes(text.encode())
    table = analyse("rescale", tmp_path / name, out=tmp_path / "out").table("rescaled")
    assert [row[:3] for row in table.rows] == names
    assert table.axes("plain_PC").tolist() == [[0.1, -0.2], [0.3, 0], [-0.5, 0.6]]


def test_three_decimals_after_a_comma_are_not_thousands(tmp_path):
    (tmp_path / "in.csv").write_text("ID;PC1;PC2\na;1,500;0,250\nb;-2,000;1,000\n")
    out = analyse("rescale", tmp_path / "in.csv", "--edge", 0.5, out=tmp_path / "out")
    assert out.table("rescaled").axes("plain_PC").tolist() == [[0.375, 0.0625], [-0.5, 0.25]]


def test_unplaced_samples_stay_in_the_table_and_out_of_the_centres(tmp_path):
    table = write_rows(tmp_path / "in.map.tsv", [
        ("FID", "IID", "group", "role", "called", "PC1", "PC2", "SE1", "SE2", "reason"),
        ("#7", "a", "Lost", "unplaced", 0, "NA", "NA", "NA", "NA", "too few calls"),
        (0, "b", "A", "member", 900, 0.2, 0.4, 3, 3, ""),
        (0, "c", "A", "unplaced", 2, "NA", "NA", "NA", "NA", "too few calls"),
        ("#8", "d", "NA", "placed", 900, 0.5, 0.5, 3, 3, "has no group"),
        (0, "e", "B", "member", 900, 0.2, -0.4, 3, 3, "")])
    out = analyse("rescale", table, out=tmp_path / "out")
    assert out.table("rescaled")["IID"] == list("abcde")
    assert out.table("rescaled")["plain_PC1"] == ["NA", "0.2", "NA", "0.5", "0.2"]
    assert out.table("centres")["samples"] == ["0", "1", "1"]
    assert [row[:3] for row in out.table("distances").rows] == [["A", "B", "0.8"]]
    assert out.table("neighbours")["plain_neighbour"] == ["B", "A"]
    by_role = analyse("rescale", table, "--group-column", "role", out=tmp_path / "out")
    assert by_role.table("centres")["group"] == ["unplaced", "member", "placed"]


def test_guarded_and_quoted_text_is_read_back(tmp_path):
    names = ["=1+1", "@home", "-x", "-5", 'the "old" one', "a\tb", "two\nlines"]
    quoted = ['"' + name.replace('"', '""') + '"' for name in names]
    first = rescale(tmp_path, [(name, name, 0.1, 0.2) for name in quoted])
    assert first.table("rescaled")["IID"] == ["'=1+1", "'@home", "'-x", *names[3:]]
    again = tmp_path / "again.tsv"
    again.write_text(first.path("rescaled.tsv").read_text().replace("plain_PC", "other"))
    labels = write_rows(tmp_path / "labels.tsv", zip(quoted, "ABCDEFG"))
    table = analyse("rescale", again, "--groups", labels, out=tmp_path / "b").table("rescaled")
    assert table["IID"] == first.table("rescaled")["IID"]
    assert table["group"] == list("ABCDEFG")


@pytest.mark.parametrize("text, cause", [
    ("", "has no rows of coordinates"),
    ("IID PC1 PC2\n", "has no rows of coordinates"),
    ("IID,height,age\na,1.7,30\n", "has no columns of coordinates"),
    ("IID PC1 PC2\na NA NA\n", "all are NA"),
    ("IID PC1 PC2\na 0.1 NA\n", "line 2: 'a' has a coordinate on only one of PC1 and PC2"),
    ("IID PC1 PC2\na 0.1 0.2\nb 0.1 inf\n", "line 3: 'inf' in column 3 (PC2) is not a number"),
    ("IID PC1 PC2\na 0.1 0.2\nb 0.1 1e200\n", "line 3: 1e+200 is too large"),
    ("IID PC1 PC2\na 0.1 0.2\nb 0.1\n", "line 3: there are 2 cells where 3 are expected"),
    (",PC1,PC2,PC3\nA:a,0.1,0.2,0.3\nA:b,0.1,0.3\n", "line 3: there are 3 cells where 4 are"),
    ("IID,PC1,PC2\na,0,1,0,2\n", "line 2: there are 5 cells where 3 are expected"),
    ("IID,PC1,PC2\na,0.1,0.2\nb,0.1,0.3\nTotal,0.2,0.5\n", "line 4: 'Total' may sum up"),
    ("a A .1 .2\nb B .3 0\nc B .5 .6\n", "column 2 may hold IDs, groups or coordinates"),
    ("7 1 .1 .2\n7 2 .3 0\n", "column 2 may hold IDs, groups or coordinates"),
    ("IID PC1 PC2\ntwin 0.1 0.2\ntwin 0.3 0.4\n", "twin"),
    ("IID PC1 PC2 PC1\na 0.1 0.2 0.3\n", "has axis 1 twice")])
def test_faulty_tables(tmp_path, text, cause):
    (tmp_path / "in.txt").write_text(text)
    message = refusal("rescale", tmp_path / "in.txt", "--out", tmp_path / "out")
    assert "in.txt" in message and cause in message


@pytest.mark.parametrize("command", ["rescale", "ancestry"])
@pytest.mark.parametrize("table", ["rescaled.tsv", "centres.tsv"])
def test_a_rescaled_table_is_refused(tmp_path, command, table):
    out = rescale(tmp_path, [("a", "A", 0.1, 0), ("b", "B", 0.8, 0)])
    assert "already rescaled" in refusal(command, out.path(table), "--out", tmp_path / "again")


def test_too_many_groups_for_all_pairs(tmp_path):
    table = write_rows(tmp_path / "in.tsv", [HEADER, *((i, i, 0.1, 0.2) for i in range(10001))])
    assert "the limit is 10,000" in refusal("rescale", table, "--out", tmp_path / "out")


def test_west_eurasia(tmp_path, data):
    path = data / "coords" / "pca.WestEurasia.evec"
    out = analyse("rescale", path, "--edge", 0.95, out=tmp_path / "out")
    given = np.loadtxt(path, usecols=(1, 2))
    assert given.shape == (1289, 2)
    assert out.table("rescaled").axes() == pytest.approx(entropy(given / abs(given).max() * 0.95))
    assert len(out.table("distances")) == 116 * 115 // 2
