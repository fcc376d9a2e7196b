"""Reports of the runs that are out of the ordinary."""
import shutil

import numpy as np
import pytest

from figures import (FIGURES, NAMES, clashes, in_both, map_panel, page_data, place_of, same_map,
                     same_points, write_map)
from harness import analyse, drifted_groups, read_columns, write_bed, write_rows


def test_a_diagnosed_region_is_told_and_marked(browser, tmp_path):
    dosages, _ = drifted_groups(2, [150], 1500, 0)
    rng = np.random.default_rng(3)
    dosages[:, 600:660] = np.where(rng.random((150, 60)) < 0.9, rng.binomial(2, 0.5, (150, 1)),
                                   dosages[:, 600:660])
    outputs = analyse("pca", write_bed(tmp_path / "in", dosages), "-k", 2, out=tmp_path / "out")
    finding, = outputs.record["findings"]
    assert finding["text"] in browser.open(outputs.path("html")).find("#diagnoses").text
    assert browser.figures() == ["map", "variance", "loadings"]
    assert browser.find("#finding").text.startswith("No axis stands above the noise")
    assert "one region" in map_panel(browser).parts("x-label")[0].element.text
    browser.control("diagnoses", "show-loadings").click()
    first, second = browser.drawing("loadings").parts("panel")
    assert (len(first.parts("largest")), len(second.parts("largest"))) == (2, 1)


@in_both
def test_one_axis_is_enough(browser, runs, tmp_path):
    one = [*runs.given[:-1], 1]
    pca = analyse("pca", *one, out=tmp_path / "pca")
    panel = map_panel(browser.open(pca.path("html")))
    across = np.concatenate([part.starts()[:, 0] for part in panel.parts("marks")])
    assert np.sort(panel.scale("x")(across)) == pytest.approx(
        np.sort(pca.table("map").numbers("PC1")), abs=1e-3)
    browser.search("S107")
    browser.control("map", "to-selection").click()
    assert "PC2" not in browser.columns("selection") and map_panel(browser).parts("found")
    for command, *given in [("sensitivity", *one, "--replicates", 1),
                            ("rescale", pca.path("map.tsv"), "--axes", 1),
                            ("ancestry", pca.path("map.tsv"), "--axes", 1, "--sources",
                             f"{NAMES['G1']},{NAMES['G3']}")]:
        browser.open(analyse(command, *given, out=tmp_path / command).path("html"))
        assert browser.figures() == FIGURES[command] and clashes(browser) == []


def test_no_groups(browser, runs, tmp_path):
    outputs = analyse("pca", runs.given[0], "-k", 2, out=tmp_path / "out")
    panel = map_panel(browser.open(outputs.path("html")))
    assert list(panel.by_group("marks")) == ["All samples"] and "mixture" not in browser.figures()
    browser.click("map", place_of(panel, outputs.table("map").axes()[108]))
    told = browser.columns("selection")
    assert told["Sample"] == ["S108"] and "Group" not in told and clashes(browser) == []


def test_a_rotated_axis(browser, tmp_path):
    dosages, labels = drifted_groups(1, [150, 150, 20, 20], 3000, [0.02, 0.02, 0.08, 0.15])
    write_bed(tmp_path / "in", dosages, labels)
    outputs = analyse("sensitivity", tmp_path / "in.bed", "--groups", tmp_path / "in.groups.tsv",
                      "-k", 3, "--replicates", 2, out=tmp_path / "out")
    verdicts = outputs.table("stability")["verdict"]
    a = verdicts.index("rotated")
    told = browser.open(outputs.path("html")).columns("verdicts")
    assert told["Verdict"] == verdicts and browser.find_all("#verdicts .rotated")
    assert "on the sampling" in browser.find("#finding p").text
    browser.choose("map", "x", f"PC{a + 1}")
    browser.choose("map", "y", f"PC{(a + 1) % 3 + 1}")
    for panel, view in zip(browser.drawing("map").parts("panel"), ["sampled", "target"]):
        same_map(panel, outputs.table(f"{view}.map"), (a, (a + 1) % 3))
    assert browser.drawing("centres").parts("x-label")[0].element.text.startswith(f"PC{a + 1}")


@in_both
def test_a_lost_axis(browser, tmp_path):
    dosages, labels = drifted_groups(1, [60, 60, 60], 3000, [0.3, 0.03, 0.03])
    write_bed(tmp_path / "in", dosages, labels)
    shares = write_rows(tmp_path / "shares.tsv", [("G1", 1), ("G2", 1), ("G3", 0.01)])
    given = [tmp_path / "in.bed", "--groups", tmp_path / "in.groups.tsv", "--target", shares,
             "-k", 3]
    outputs = analyse("sensitivity", *given, "--replicates", 2, out=tmp_path / "s")
    told = browser.open(outputs.path("html")).columns("verdicts")["Verdict"]
    assert told == outputs.table("stability")["verdict"] and told[1] == "lost"
    assert outputs.table("target.variance")["above_noise"][:2] == ["yes", "no"]
    assert ["↔" in cell for cell in browser.columns("verdicts")["Ends when weighted"]] == [
        True, False, False]
    assert "PC2 depends on the sampling" in browser.find("#finding p").text
    assert "lost" in browser.drawing("angles").texts() and clashes(browser) == []
    browser.open(analyse("pca", *given, out=tmp_path / "p").path("html"))
    assert "is lost under this target" in browser.find("#finding").text


def test_unassigned_samples(browser, tmp_path):
    groups = ["A"] * 40 + ["B"] * 40 + ["new"] * 4
    position = np.random.default_rng(4).normal(0, 0.01, (84, 2))
    position[40:80, 0] += 0.5
    position[81:, 1] += 0.4
    table = write_map(tmp_path / "in.tsv", [f"S{i}" for i in range(84)], groups, position)
    outputs = analyse("assign", table, "--sources", "A,B", "--axes", "1-2", out=tmp_path / "out")
    assert outputs.table("assigned")["assigned"][80:] == ["A", "NA", "NA", "NA"]
    panel = map_panel(browser.open(outputs.path("html")))
    same_points(panel, panel.by_group("marks")["Unassigned"], position[81:].round(3))
    assert browser.columns("unassigned")["Sample"] == ["S81", "S82", "S83"]
    browser.search("new")
    told = browser.columns("selection")
    assert told["Assigned"] == ["A"] + ["Unassigned"] * 3 and told["Probability"][0] == "100.0%"
    assert clashes(browser) == []


def test_weights_without_groups_and_a_batch_that_cannot_be_placed(browser, runs, tmp_path):
    ids = runs.pca.table("map")["IID"]
    weights = write_rows(tmp_path / "weights.tsv", [(s, 1 + i // 70) for i, s in enumerate(ids)])
    outputs = analyse("sensitivity", runs.given[0], "--weights", weights, "--per-group", 30,
                      "--replicates", 3, "-k", 2, out=tmp_path / "s")
    assert browser.open(outputs.path("html")).figures() == ["map", "angles", "missing"]

    dosages = np.full((2, 1200), np.nan)
    dosages[:, 0] = 1
    write_bed(tmp_path / "bare", dosages, bim=list(zip(*read_columns(runs.folder / "in.bim"))))
    model = shutil.copy(runs.pca.path("model"), tmp_path / "shared.model")
    outputs = analyse("project", tmp_path / "bare.bed", "--model", model, out=tmp_path / "p")
    assert "places 0 of 2 samples" in browser.open(outputs.path("html")).find("#finding").text
    assert not map_panel(browser).parts("marks")


def test_500_000_samples_are_thinned_but_for_small_groups_and_outliers(browser, tmp_path):
    rng = np.random.default_rng(6)
    groups = np.repeat(["big", "next", "small"], [400_000, 99_960, 40])
    position = rng.normal(0, 0.02, (500_000, 2)) + 0.5 * (groups == "next")[:, None]
    position[:200_000, 0] -= 0.6
    # One lies among another group, and one alone at the mean of its own two clusters.
    position[300_000], position[300_001] = (0.5, 0.5), (-0.3, 0)
    names = [f"S{i}" for i in range(500_000)]
    outputs = analyse("rescale", write_map(tmp_path / "in.tsv", names, groups.tolist(), position),
                      out=tmp_path / "out")
    assert outputs.path("html").stat().st_size < 10e6
    kept = page_data(outputs)["samples"]["iid"]
    assert set(kept) >= {"S300000", "S300001", *names[-40:]} and 20_000 < len(kept) <= 25_000
    assert page_data(outputs)["samples"]["outlier"].count("1") < 100
    numbers = np.array([int(name[1:]) for name in kept])
    assert (numbers < 200_000).sum() / (numbers < 400_000).sum() == pytest.approx(0.5, abs=0.02)

    drawing = browser.open(outputs.path("html")).saved_drawing("map")
    footnote = drawing.parts("footnote")[0].element.text
    assert f"{len(kept):,} of 500,000 samples are drawn" in footnote
    assert drawing.parts("legend")[0].tags("tspan")[0].text == "(400,000)"
    gone = next(name for name in names if name not in kept)
    assert browser.search(f"S300000 {gone}") == (
        f"1 sample. Not found: {gone}. This page holds only {len(kept):,} of the 500,000 samples.")
    assert not browser.find_all("#selection [name=list]")
    plain = drawing.parts("panel")[0]
    assert np.abs(plain.values(plain.by_group("marks")["big"]) - 0.5).max(axis=1).min() < 1e-3


def test_thinning_keeps_the_samples_of_a_warning(tmp_path):
    """Long IDs fill the page, so that a small cohort is thinned."""
    dosages, _ = drifted_groups(2, [150, 150], 2000, 0.1)
    dosages[:20] = dosages[0]
    write_bed(tmp_path / "in", dosages, ids=[f"S{i}_{'x' * 30_000}" for i in range(300)])
    outputs = analyse("pca", tmp_path / "in.bed", "-k", 3, out=tmp_path / "out")
    kept = [name.split("_")[0] for name in page_data(outputs)["samples"]["iid"]]
    assert len(kept) < 200 and kept[:20] == [f"S{i}" for i in range(20)]


def test_the_size_is_bounded_whatever_the_axes_names_and_groups(browser, tmp_path):
    rng = np.random.default_rng(7)
    names = [f"{i:0200}" for i in range(26_000)]
    groups = [f"G{i % 2100}" for i in range(26_000)]
    position = rng.normal(0, 0.01, (26_000, 30))
    position[::2100] += 0.5
    table = write_map(tmp_path / "in.tsv", names, groups, position)
    outputs = analyse("ancestry", table, "--axes", "1-30", "--sources", "G0,G1",
                      out=tmp_path / "out")
    assert outputs.path("html").stat().st_size < 6e6
    assert len(browser.open(outputs.path("html")).find_all("#map [name=x] option")) == 25
    listed = page_data(outputs)["groups"]
    assert len(listed) == 2002 and sum(group["size"] for group in listed) == 26_000
