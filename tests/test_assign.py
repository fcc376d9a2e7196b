"""evenpca assign."""
import numpy as np
import pytest

from harness import analyse, drifted_groups, read_columns, refusal, write_bed, write_rows
from maps import fit_first, fit_some, masked

CONTINENTS = {"AFR": "YRI LWK ASW", "EUR": "CEU GBR FIN TSI IBS", "EAS": "CHB CHS JPT"}


def write_map(path, groups, positions, errors=0, ids=None):
    """A map whose labelled samples are members, and whose others are placed."""
    positions = np.asarray(positions, float)
    errors, axes = np.broadcast_to(errors, positions.shape), range(1, positions.shape[1] + 1)
    ids = ids or [f"s{i}" for i in range(len(groups))]
    return write_rows(path, [
        ["FID", "IID", "group", "role", *(f"PC{a}" for a in axes), *(f"SE{a}" for a in axes)],
        *([0, name, group, "placed" if group == "NA" else "member", *position, *error]
          for name, group, position, error in zip(ids, groups, positions, errors))])


def assign(folder, groups, positions, *options, errors=0, ids=None, **launch):
    return analyse("assign", write_map(folder / "in.tsv", groups, positions, errors, ids), *options,
                   out=folder / "out", **launch)


def clouds(rng, centres, sizes):
    """Labels and positions of groups with unit variance on every axis."""
    source = np.repeat(np.arange(len(centres)), sizes)
    positions = np.asarray(centres)[source] + rng.normal(size=(len(source), len(centres[0])))
    return [f"G{s + 1}" for s in source], positions


def calibration_error(table, truth, rows):
    """The mean gap between the stated probability and the share that is right, in five bins."""
    names = table.header[5:]
    probability = np.column_stack([table.numbers(name) for name in names])[rows]
    stated = probability.max(axis=1)
    right = np.array(names)[probability.argmax(axis=1)] == np.array(truth)[rows]
    assert 1.3 / len(names) < right.mean() < 0.97, "the groups must overlap, but not wholly"
    bins = np.array_split(np.argsort(stated), 5)
    return np.mean([abs(stated[part].mean() - right[part].mean()) for part in bins])


@pytest.mark.parametrize("clean", ["auto", "none"])
@pytest.mark.parametrize("missing", [0, 0.9])
def test_probabilities_are_calibrated_among_close_groups(tmp_path, missing, clean):
    sizes, new = [150, 60, 40], 500
    dosages, labels = drifted_groups(1, [size + new for size in sizes], 3000, 0.004 + missing / 100)
    member = np.concatenate([np.arange(size + new) < size for size in sizes])
    order = np.argsort(~member, kind="stable")
    dosages, labels, members = dosages[order], [labels[i] for i in order], sum(sizes)
    dosages[members:] = masked(dosages[members:], missing, 0)
    fit = fit_first(tmp_path, dosages, members, "-k", 4, "--groups", tmp_path / "cohort.groups.tsv",
                    "--clean", clean, groups=labels)
    table = analyse("assign", fit.path("map.tsv"), out=tmp_path / "out").table("assigned")
    rows = members + np.flatnonzero(~np.isnan(table.numbers("probability")[members:]))
    error = calibration_error(table, labels, rows)
    print("calibration error", error, "of", len(rows))
    assert len(rows) > 1000 and error < 0.05
    assert (np.array(table["assigned"])[rows] == "NA").mean() < 0.005


@pytest.mark.parametrize("sizes", [[2000, 30, 10], [5] * 12])
def test_probabilities_are_calibrated_for_uneven_and_small_sources(tmp_path, sizes):
    rng = np.random.default_rng(0)
    centres = rng.normal(0, 1.1, (len(sizes), 4))
    groups, known = clouds(rng, centres, sizes)
    truth, new = clouds(rng, centres, 3000 // len(sizes))
    errors = np.vstack([np.zeros_like(known), rng.uniform(0, 1, (len(new), 1)) * [0.2, 3, 1, 0.5]])
    table = assign(tmp_path, groups + ["NA"] * len(new),
                   rng.normal(np.vstack([known, new]), errors), errors=errors).table("assigned")
    assert calibration_error(table, groups + truth, slice(len(groups), None)) < 0.05
    assert table["assigned"].count("NA") < 5


def test_priors_are_equal_or_the_targets_and_never_the_sizes(tmp_path):
    pattern = np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])
    groups = ["Many"] * 2000 + ["Few"] * 100 + ["NA"]
    positions = [*np.tile(pattern, (500, 1)), *np.tile(pattern, (25, 1)) + [2, 0], [1, 0]]
    table = assign(tmp_path, groups, positions).table("assigned")
    assert table.header == ["FID", "IID", "group", "assigned", "probability", "Many", "Few"]
    assert table.numbers("Few")[-1] == pytest.approx(0.5, abs=0.01)
    target = write_rows(tmp_path / "target.tsv", [("Many", 10), ("Few", 90)])
    table = assign(tmp_path, groups, positions, "--target", target).table("assigned")
    assert table["assigned"][-1] == "Few"
    assert table.numbers("probability")[-1] == pytest.approx(0.9, abs=0.01)


def test_an_uncertain_axis_counts_for_little(tmp_path):
    groups, known = clouds(np.random.default_rng(0), [[0, 0], [8, 8]], 50)
    errors = np.vstack([np.zeros_like(known), [0, 20], [20, 0], [0, 0], [0, 0]])
    out = assign(tmp_path, groups + ["NA"] * 4, [*known, *[[0, 8]] * 3, [np.nan] * 2],
                 errors=errors)
    assert out.table("assigned")["assigned"][-4:] == ["G1", "G2", "NA", "NA"]
    assert out.table("assigned").rows[-1][4:] == ["NA"] * 3
    assert out.record["assignment"]["unassigned"] == 1


def test_an_admixed_source_keeps_its_own_shape(tmp_path):
    rng = np.random.default_rng(0)
    groups, known = clouds(rng, [[0, 0, 0], [60, 0, 0], [30, 20, 0]], 60)
    known[120:, :2] += rng.normal(size=(60, 1)) * [6, 4]
    out = assign(tmp_path, groups + ["NA"] * 3, [*known, [42, 28, 0], [38, 8, 0], [14, 0, 0]])
    assert out.table("assigned")["assigned"][-3:] == ["G3", "NA", "NA"]
    assert out.record["assignment"]["accuracy"] == 1


def test_members_are_cross_validated(tmp_path):
    """Labels that mean nothing are learnt by heart on many axes, unless a member is left out."""
    groups, positions = clouds(np.random.default_rng(0), np.zeros((10, 30)), 6)
    out = assign(tmp_path, groups + ["Lone"], [*positions, [50] * 30])
    assigned, confusion = out.table("assigned"), out.table("confusion")
    assert out.record["assignment"]["accuracy"] < 0.25
    for row in confusion.rows[:-1]:
        went = [to for to, group in zip(assigned["assigned"], groups) if group == row[0]]
        assert list(map(int, row[3:])) == [went.count(to) for to in [*assigned.header[5:], "NA"]]
    assert confusion.rows[-1][:3] == ["Lone", "0", "NA"] and assigned["assigned"][-1] == "Lone"


def test_a_mislabelled_member_does_not_stretch_its_source(tmp_path):
    groups, known = clouds(np.random.default_rng(0), [[0, 0], [40, 0]], 15)
    groups[-1] = "G1"
    out = assign(tmp_path, groups + ["NA"], [*known, [16, 0]])
    assert out.table("assigned")["assigned"][-2:] == ["G2", "NA"]
    assert "without 1 member far from the rest of their group: s29" in out.stdout


def test_sources_that_hardly_scatter(tmp_path):
    groups = ["Twins", "Twins", "Pair", "Pair", "Lone", "NA", "NA"]
    positions = [[0, 0, 0], [1e-12] * 3, [1, 1, 1], [1.01, 1.02, 1.03], [0, 1, 0], [0, 0, 0.01],
                 [2, 0, 0]]
    table = assign(tmp_path, groups, positions).table("assigned")
    assert table["assigned"] == [*groups[:5], "Twins", "NA"]
    assert sum(table.numbers(name) for name in table.header[5:]) == pytest.approx(1)


def test_lists_have_safe_names_and_exact_ids(tmp_path):
    names = ["../up", "a b", "A/B", "=Ö", "x" * 300]
    groups = np.repeat(names, 4).tolist()
    ids = [f"{'-+@='[i % 4]}s{i}" for i in range(20)]
    dosages, _ = drifted_groups(0, [4] * 5, 2000, 0.3)
    prefix = write_bed(tmp_path / "cohort", dosages, groups, ids)
    fit = analyse("pca", prefix, "--groups", f"{prefix}.groups.tsv", "-k", 4, out=tmp_path / "fit")
    out = analyse("assign", fit.path("map.tsv"), out=tmp_path / "out", ranks=2)
    lists = [source["list"] for source in out.record["assignment"]["sources"]]
    assert lists == ["._up.keep", ".a_b.keep", ".A_B.3.keep", "._.keep", f".{'x' * 60}.keep"]
    for s, suffix in enumerate(lists):
        assert read_columns(out.path(suffix[1:])) == [tuple(ids[4 * s:4 * s + 4])] * 2
    kept = analyse("pca", prefix, "--keep", out.path("a_b.keep"), "-k", 1, out=tmp_path / "kept")
    assert [name.lstrip("'") for name in kept.table("map")["IID"]] == ids[4:8]
    assert "would replace an input" in refusal(
        "assign", fit.path("map.tsv"), "--out", out.prefix, "--groups",
        write_rows(out.path("a_b.keep"), zip(ids, groups)), status=2)


def test_the_axes_above_noise_are_the_default(tmp_path):
    dosages, labels = drifted_groups(0, [30, 30, 30], 2000)
    prefix = write_bed(tmp_path / "cohort", dosages, labels)
    groups = "--groups", f"{prefix}.groups.tsv"
    fit = analyse("pca", prefix, *groups, "-k", 5, out=tmp_path / "fit")
    for name in "map.tsv", "scores.tsv", "eigenvec":
        out = analyse("assign", fit.path(name), *groups, out=tmp_path / "out")
        assert out.record["axes"] == [1, 2] and out.record["assignment"]["accuracy"] == 1
    placed = analyse("project", prefix, "--model", fit.path("model"), out=tmp_path / "placed")
    out = analyse("assign", placed.path("joint.tsv"), out=tmp_path / "out")
    assert out.record["axes"] == [1, 2] and not out.record["notes"]
    alone = fit.path("map.tsv").rename(tmp_path / "alone.tsv")
    out = analyse("assign", alone, out=tmp_path / "out")
    assert out.record["axes"] == [1, 2, 3, 4, 5] and "so all 5 are used" in out.stdout
    out = analyse("assign", alone, "--axes", "2-3", out=tmp_path / "out")
    assert out.record["axes"] == [2, 3] and not out.record["notes"]


@pytest.mark.parametrize("options, status, cause", [
    (["--sources", "G1"], 2, "at least two groups"),
    (["--sources", "G1,Lost"], 1, "no sample of the source 'Lost' has coordinates"),
    (["--target", "sampled"], 2, "--target equal or a file"),
    (["--target", "target.tsv", "--sources", "G1,G3"], 1, "gives the source 'G3' no share"),
    (["--group-column", "FID"], 1, "PREFIX.joint.tsv")])
def test_refusals(tmp_path, options, status, cause):
    groups, positions = clouds(np.random.default_rng(0), np.eye(3), 3)
    table = write_map(tmp_path / "in.tsv", groups + ["Lost"], [*positions, [np.nan] * 3])
    write_rows(tmp_path / "target.tsv", [("G1", 1), ("G2", 1)])
    assert cause in refusal("assign", table, *options, "--out", "out", status=status, cwd=tmp_path)


@pytest.mark.parametrize("clean", ["auto", "none"])
@pytest.mark.parametrize("absent", [None, *CONTINENTS])
def test_thousand_genomes(tmp_path, data, absent, clean):
    """Every other person is a source. A continent that is absent does not build the axes either."""
    ids, groups = map(np.array, read_columns(data / "kg1092" / "labels.tsv"))
    continent = {group: name for name, listed in CONTINENTS.items() for group in listed.split()}
    truth = np.array([continent.get(group, "NA") for group in groups])
    source = (np.arange(len(ids)) % 2 == 1) & (truth != "NA") & (truth != absent)
    labels = write_rows(tmp_path / "labels.tsv", zip(ids[source], truth[source]))
    fit = fit_some(data / "kg1092" / "kg1092", ids[source], tmp_path / "fit", "--groups", labels,
                   "--clean", clean)
    table = analyse("assign", fit.path("map.tsv"), out=tmp_path / "out").table("assigned")
    assert table["IID"] == list(ids)
    assigned = np.array(table["assigned"])
    right = (assigned == truth)[~source & (truth != "NA") & (truth != absent)].mean()
    unassigned = (assigned[truth == (absent or "NA")] == "NA").mean()
    print("right", right, "and unassigned among", absent or "the Americans", unassigned)
    assert min(unassigned, right) >= 0.95 if absent else right >= 0.98
