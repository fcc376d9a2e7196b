"""Ancestry shares: from the ends of PC1, and from source groups."""
import itertools

import numpy as np
import pytest

from harness import CASES, analyse, refusal, write_bed, write_rows
from maps import masked


def write_map(path, groups, positions):
    positions = np.asarray(positions)
    header = ["IID", "group", *(f"PC{k + 1}" for k in range(positions.shape[1]))]
    return write_rows(path, [header, *((f"s{i}", group, *position) for i, (group, position)
                                       in enumerate(zip(groups, positions)))])


def ancestry(folder, groups, positions, *options, **keywords):
    return analyse("ancestry", write_map(folder / "in.tsv", groups, positions), *options,
                   out=folder / "out", **keywords)


def shares(table, sources):
    return np.column_stack([table.numbers(name) for name in sources])


def nearest_mix(corners, point):
    """Shares and distance, by trying every face of the simplex."""
    best = None, np.inf
    for size in range(1, len(corners) + 1):
        for first, *rest in itertools.combinations(range(len(corners)), size):
            share = np.zeros(len(corners))
            share[rest] = np.linalg.lstsq((corners[rest] - corners[first]).T,
                                          point - corners[first], rcond=None)[0]
            share[first] = 1 - share.sum()
            distance = np.linalg.norm(share @ corners - point)
            if share.min() >= 0 and distance < best[1]:
                best = share, distance
    return best


@pytest.mark.parametrize("sources, axes, unit", [(2, 2, 1), (3, 2, 1e-6), (5, 6, 1e6)])
def test_shares_are_those_of_the_nearest_mix(tmp_path, sources, axes, unit):
    rng = np.random.default_rng(sources)
    names, corners = list("ABCDE"[:sources]), rng.normal(size=(sources, axes))
    points = rng.dirichlet(np.full(sources, 0.3), 80) @ corners + rng.normal(0, 0.06, (80, axes))
    out = ancestry(tmp_path, names + ["Mix"] * 80, unit * np.vstack([corners, points]),
                   "--sources", ",".join(names), "--axes", f"1-{axes}")
    table = out.table("ancestry")
    assert table.header == ["FID", "IID", "group", *names, "distance", "limit"]
    expected, distance = map(np.array, zip(*(nearest_mix(corners, p) for p in [*corners, *points])))
    near = distance * unit <= table.numbers("limit")
    assert table.numbers("distance") / unit == pytest.approx(distance, abs=1e-7)
    assert shares(table, names)[near] == pytest.approx(expected[near], abs=1e-7)
    assert np.isnan(shares(table, names)[~near]).all()
    assert near.sum() > 40 and (expected[near][sources:] == 0).any()


def test_a_sample_with_few_calls_is_no_end_of_pc1(tmp_path):
    rows = [("A", 0, 0), ("A", 0.02, 0.001), ("Mix", 0.25, 0), ("B", 0.98, 0), ("B", 1, 0.01),
            ("Old", 1.05, 0.2), ("Old", -0.6, 0.3), ("Old", "NA", "NA")]
    path = write_rows(tmp_path / "in.tsv", [
        ("IID", "group", "PC1", "PC2", "SE1"),
        *((f"s{i}", group, x, x if x == "NA" else 0, se) for i, (group, x, se) in enumerate(rows))])
    out = analyse("ancestry", path, out=tmp_path / "out")
    table = out.table("ancestry")
    assert "The ends of PC1 are s0 and s4" in out.stdout
    assert table.numbers("B") == pytest.approx([0, 0.02, 0.25, 0.98, 1, 1, np.nan, np.nan],
                                               nan_ok=True)
    assert table.numbers("distance")[5:7] == pytest.approx([0.05, 0.6])


def test_a_sample_far_from_every_mix_has_a_distance_but_no_shares(tmp_path):
    groups = ["A", "A", "B", "B", "Mix", "Mix", "Far", "Far", "Far", "Mix"]
    positions = [(0, 0.01), (0, -0.01), (1, 0.01), (1, -0.01), (0.25, 0.1), (1.1, 0),
                 (0.5, 0.5), (2, 0), (0.5, 0), (np.nan, np.nan)]
    out = ancestry(tmp_path, groups, positions, "--sources", "b, A", ranks=2)
    table = out.table("ancestry")
    assert table["B"][4:] == ["0.25", "1", "NA", "NA", "0.5", "NA"]
    assert table["distance"][4:] == ["0.1", "0.1", "0.5", "1", "0", "NA"]
    assert (table.numbers("limit")[:-1] > 0.1).all() and (table.numbers("limit")[:-1] < 0.25).all()
    assert out.table("ancestry_groups").rows[2:] == [["Mix", "0.625", "0.375", "2", "2"],
                                                     ["Far", "NA", "NA", "3", "1"]]
    assert out.record["ancestry"]["far"] == 2


def admixed_cohort(folder):
    """Sources A, B and Cline, which is part A and part a people that was not sampled; true mixes of
    the sources, some with few calls; and strangers, who are a mix that has since drifted."""
    rng, markers = np.random.default_rng(0), 6000

    def drift(p, fst):
        return rng.beta(p * (1 / fst - 1), (1 - p) * (1 / fst - 1)).clip(0.001, 0.999)

    root = rng.uniform(0.2, 0.8, markers)
    ancestors = np.array([drift(root, 0.1) for _ in range(3)])
    cline, mixes = rng.uniform(0.1, 0.9, (60, 1)), rng.dirichlet([1, 1, 1], 90)
    shares = np.vstack([np.repeat(np.eye(3)[:2], 60, axis=0), cline * [-1, 0, 1] + [1, 0, 0],
                        mixes @ [[1, 0, 0], [0, 1, 0], [0.5, 0, 0.5]]])
    strangers = np.tile(drift([0.4, 0.2, 0.4] @ ancestors, 0.025), (50, 1))
    dosages = rng.binomial(2, np.vstack([shares @ ancestors, strangers]).clip(0, 1)).astype(float)
    dosages[240:270] = masked(dosages[240:270], 0.95, 0)
    groups = np.repeat(["A", "B", "Cline", "Mix", "Sparse", "Stranger"], [60] * 4 + [30, 50])
    return write_bed(folder / "cohort", dosages, groups), mixes


def test_strangers_get_no_shares_and_true_mixes_keep_theirs(tmp_path):
    prefix, mixes = admixed_cohort(tmp_path)
    fit = analyse("pca", prefix, "--groups", f"{prefix}.groups.tsv", "--reference",
                  "A,B,Cline,Mix,Stranger", out=tmp_path / "fit")
    for axes in "1-3", "1-10":
        table = analyse("ancestry", fit.path("map.tsv"), "--sources", "A,B,Cline", "--axes", axes,
                        out=tmp_path / "out").table("ancestry")
        group, share = np.array(table["group"]), table.numbers("B")
        assert np.isnan(share[group == "Stranger"]).all()
        assert not np.isnan(share[group != "Stranger"]).any()
        assert share[group == "Mix"] == pytest.approx(mixes[:60, 1], abs=0.08)


def test_strangers_are_judged_on_every_axis_above_noise_and_on_no_other(tmp_path):
    groups = ["A"] * 20 + ["B"] * 20 + ["Stranger"] * 20 + ["Noisy"]
    centres = np.repeat([[0, 0, 0, 0], [1, 0, 0, 0], [0.5, 0, 0.9, 0], [0.5, 0, 0, 0.9]],
                        [20, 20, 20, 1], axis=0)
    path = write_map(tmp_path / "fit.map.tsv", groups,
                     np.random.default_rng(0).normal(centres, 0.02))
    write_rows(tmp_path / "fit.variance.tsv",
               [("PC", "above_noise"), *enumerate(["yes", "yes", "yes", "no"], 1)])
    for axes in "1,2", "1-4":
        table = analyse("ancestry", path, "--sources", "A,B", "--axes", axes,
                        out=tmp_path / "out").table("ancestry")
        assert [share == "NA" for share in table["A"]] == [g == "Stranger" for g in groups]


@pytest.mark.parametrize("sources, status, cause", [
    ("A", 2, "at least two groups"),
    ("A,A", 2, "at least two groups"),
    ("A,Yoruab", 1, "Did you mean 'Yoruba'?"),
    ("A,B,Half,Yoruba", 1, "Give --axes 1-3"),
    ("A,B,Half", 1, "cannot tell the source 'Half' from a mix of the others"),
    ("A,Twin", 1, "cannot tell the source 'A' from 'Twin'"),
    ("A,Blur", 1, "cannot tell the source 'A' from 'Blur'"),
    ("A,Lost", 1, "no sample of the source 'Lost' has coordinates")])
def test_sources_that_define_no_shares(tmp_path, sources, status, cause):
    table = write_map(tmp_path / "in.tsv", "A B Half Yoruba Twin Blur Blur Lost".split(),
                      [(0, 0, 0), (1, 0, 0), (0.5, 0, 1), (0, 1, 0), (0, 0, 1), (-0.5, 0, 0),
                       (0.7, 0, 0), [np.nan] * 3])
    assert cause in refusal("ancestry", table, "--sources", sources, "--out", tmp_path / "out",
                            status=status)


CLINE = np.column_stack([np.linspace(-2, 6, 9), np.resize([0.1, -0.1], 9)])


@pytest.mark.parametrize("sign", [1, -1])
def test_ends_are_named_after_the_groups_there(tmp_path, sign):
    table = ancestry(tmp_path, "WWMMMMMEE", sign * CLINE).table("ancestry")
    assert table.numbers("E") == pytest.approx(np.linspace(0, 1, 9))
    assert table.numbers("W") == pytest.approx(np.linspace(1, 0, 9))


@pytest.mark.parametrize("groups", [["NA"] * 9, ["All"] * 9, "ABABABABA"])
def test_ends_that_belong_to_no_group(tmp_path, groups):
    table = ancestry(tmp_path, groups, CLINE).table("ancestry")
    assert table.header[3:5] == ["PC1_low", "PC1_high"]


def test_a_sample_off_the_line_has_no_shares(tmp_path):
    table = ancestry(tmp_path, "WWMMMMMEEX", [*CLINE, (2, 3)]).table("ancestry")
    assert [share == "NA" for share in table["E"]] == [False] * 9 + [True]


def test_pc1_must_dominate_every_axis_of_the_table(tmp_path):
    table = write_map(tmp_path / "in.tsv", "WWMMMMMEE", np.column_stack([CLINE, 20 * CLINE[:, 1]]))
    message = refusal("ancestry", table, "--out", tmp_path / "out")
    assert "does not clearly dominate" in message and "PC3" in message and "--sources" in message


def test_unit_length_axes_are_judged_by_their_eigenvalues(tmp_path):
    unit = (CLINE - CLINE.mean(0)) / CLINE.std(0) / 3
    table = write_rows(tmp_path / "a.eigenvec", [(0, f"s{i}", *row) for i, row in enumerate(unit)])
    assert "equally long" in refusal("ancestry", table, "--out", tmp_path / "out")
    write_rows(tmp_path / "a.eigenval", [[3], [1]])
    assert "3.00 times" in refusal("ancestry", table, "--out", tmp_path / "out")
    write_rows(tmp_path / "a.eigenval", [[30], [1]])
    out = analyse("ancestry", table, out=tmp_path / "out")
    assert out.table("ancestry").numbers("PC1_high") == pytest.approx(np.linspace(0, 1, 9))


@pytest.mark.parametrize("unit_length", [False, True])
def test_distances_in_an_evec_keep_the_axes_in_proportion(tmp_path, unit_length):
    scale = CLINE.std(0) if unit_length else np.ones(2)
    table = write_rows(tmp_path / "a.evec", [
        ("#eigvals:", *CLINE.var(0)),
        *((f"s{i}", *row, "A") for i, row in enumerate(CLINE / scale))])
    out = analyse("ancestry", table, out=tmp_path / "out")
    expected = (0.1 - CLINE[:, 1]) / scale[0]
    assert out.table("ancestry").numbers("distance") == pytest.approx(expected)


@pytest.mark.parametrize("name, expected", [
    ("scores.tsv", 0.9976), ("eigenvec", 0.9976), ("map.tsv", 0.9975)])
def test_admixed50(tmp_path, name, expected):
    """R's prcomp gives 0.9976. The map differs from the scores by each member's own noise."""
    groups = "--groups", CASES / "admixed50.groups.tsv"
    fit = analyse("pca", CASES / "admixed50", "--scale", "sd", *groups, out=tmp_path / "fit")
    table = analyse("ancestry", fit.path(name), *groups, out=tmp_path / "out").table("ancestry")
    truth = [{"Pop1": 1, "Pop2": 0, "Mix80": 0.8, "Mix30": 0.3}[group] for group in table["group"]]
    assert np.corrcoef(table.numbers("Pop1"), truth)[0, 1] == pytest.approx(expected, abs=5e-5)


def test_thousand_genomes(tmp_path, data):
    fit = analyse("pca", data / "kg1092" / "kg1092", "--groups", data / "kg1092" / "labels.tsv",
                  out=tmp_path / "fit")
    for path in fit.path("scores.tsv"), fit.path("map.tsv"):
        assert "does not clearly dominate" in refusal("ancestry", path, "--out", tmp_path / "out")
        out = analyse("ancestry", path, "--sources", "CEU,YRI", out=tmp_path / "out")
        table = out.table("ancestry")
        group, share = np.array(table["group"]), table.numbers("YRI")
        assert np.nanmean(share[group == "ASW"]) == pytest.approx(0.77, abs=0.02)
        assert np.isnan(share[group == "CHB"]).all()
        assert not np.isnan(share[np.isin(group, ["CEU", "YRI", "GBR", "TSI", "LWK"])]).any()
