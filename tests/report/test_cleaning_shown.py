"""What the report shows and says of cleaning, on a cohort with the flaws of raw data."""
from types import SimpleNamespace

import numpy as np
import pytest

from figures import clashes, in_both, map_panel, number, same_points, shown_number
from harness import BY_DEFAULT, analyse, read_columns, write_rows


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw")
    analyse("simulate", "--sizes", "120,100,60", "--markers", 6000, "--ld-block", 3, "--relatives",
            6, "--missing", 0.05, "--inversion", 150, out=folder / "in")
    ids = read_columns(folder / "in.fam")[1]
    batch = np.array([f"plate{i % 3 + 9}" for i in range(len(ids))])
    given = [folder / "in.bed", "--groups", folder / "in.groups.tsv", "-k", 4, BY_DEFAULT,
             "--batch", write_rows(folder / "batch.tsv", zip(ids, batch))]
    return SimpleNamespace(folder=folder, given=given, batch=batch,
                           pca=analyse("pca", *given, out=folder / "pca"))


@in_both
def test_the_path_accounts_for_the_input(browser, raw):
    counts = raw.pca.record["counts"]
    assert counts["set_aside"]["relative"] > 0 and counts["markers_dropped"]["prune"] > 0
    samples, markers = browser.open(raw.pca.path("html")).drawing("cleaning").parts("path")
    for path, first, steps, last in [(samples, "input_samples", "set_aside", "members"),
                                     (markers, "markers", "markers_dropped", "markers_used")]:
        told = [shown_number(step.texts()[1].replace(",", "")) for step in path.parts("step")]
        assert told == [counts[first], *(-n for n in counts[steps].values() if n), counts[last]]
    browser.click("cleaning", (20, number(samples.parts("step")[1].tags("rect")[0], "y") + 5))
    assert browser.columns("selection")["Role"] == [
        "placed: relative"] * counts["set_aside"]["relative"]
    assert clashes(browser) == []


def test_relatives_agree_with_their_table(browser, raw):
    table = raw.pca.table("kinship")
    told = browser.open(raw.pca.path("html")).columns("relatives")
    closest = np.argsort(-table.numbers("kinship"), kind="stable")[:len(told["Sample"])]
    pairs = [(table["IID1"][i], table["IID2"][i]) for i in closest]
    assert list(zip(told["Sample"], told["Relative"])) == pairs and len(pairs) >= 6
    assert [float(k) for k in told["Kinship"]] == pytest.approx(
        table.numbers("kinship")[closest], abs=6e-4)
    assert all(told["Set aside"])
    browser.centred(browser.find("#relatives tbody tr")).click()
    selected = browser.columns("selection")
    assert tuple(selected["Sample"]) == pairs[0]
    assert f"related to {pairs[0][1]} (first degree)" in selected["Notes"][0]


def test_a_region_left_out_is_told_and_marked(browser, raw):
    region, = raw.pca.record["findings"]
    assert region["text"] in browser.open(raw.pca.path("html")).find("#regions").text
    assert not browser.find_all("#diagnoses")
    gap = browser.drawing("loadings").parts("left-out")[0].element
    assert browser.hover("loadings", (number(gap, "x") + 1, 40))[0] == (
        f"{region['chromosome']}: {region['first']:,} to {region['last']:,}")


def test_batches_and_p_values(browser, raw):
    table, variance = raw.pca.table("map"), raw.pca.table("variance")
    members, names = np.array(table["role"]) == "member", ["plate9", "plate10", "plate11"]
    told = browser.open(raw.pca.path("html")).columns("axes")
    assert [shown_number(share) for share in told["Follows the batch"]] == pytest.approx(
        variance.numbers("batch_share"), abs=0.0051)
    assert [shown_number(p.lstrip("< ")) for p in told["p-value"]] == pytest.approx(
        variance.numbers("p_value"), rel=0.05, abs=1e-299)
    for panel, position in zip(browser.drawing("batch").parts("panel"), table.axes().T,
                               strict=True):
        means = sorted(panel.parts("means")[0].tags("line"), key=lambda line: number(line, "x1"))
        assert panel.scale("y")([number(line, "y1") for line in means]) == pytest.approx(
            [position[members & (raw.batch == name)].mean() for name in names], abs=1e-4)
    counts = browser.saved_drawing("batch").parts("legend")[0].tags("tspan")
    assert sum(int(count.text.strip("()")) for count in counts) == members.sum()
    browser.choose("map", "colour", "batch")
    assert browser.drawing("map").parts("legend")[0].texts() == names
    panel = map_panel(browser)
    same_points(panel, panel.parts("marks")[0], table.axes()[
        members & (raw.batch == panel.parts("marks")[0].element.get("data-group")), :2])


def test_the_methods_say_what_was_set_aside_and_why(browser, raw):
    counts, cleaning = raw.pca.record["counts"], raw.pca.record["cleaning"]
    dropped = counts["markers_dropped"]
    text = browser.open(raw.pca.path("html")).find("#methods .copy").text
    for part in [f"in {cleaning['related_pairs']} pairs",
                 f"related to a sample that was kept (n = {counts['set_aside']['relative']})",
                 f"frequency below 0.01 (n = {dropped['maf']})",
                 f"which removed {dropped['prune']:,}",
                 f"{dropped['region']} markers in 1 genomic region",
                 f"{cleaning['missing_rate']:.1%} were missing", "markers called in both"]:
        assert part in text
    assert "--" not in text


def test_sensitivity_shows_the_same(browser, raw):
    outputs = analyse("sensitivity", *raw.given, "--replicates", 2, out=raw.folder / "s")
    assert browser.open(outputs.path("html")).figures()[-3:] == ["cleaning", "missing", "batch"]
    assert browser.rows("relatives") and browser.find_all("#regions") and clashes(browser) == []
