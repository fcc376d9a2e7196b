"""Reports of the runs that are out of the ordinary."""
import shutil

import numpy as np
import pytest

from figures import FIGURES, NAMES, clashes, map_panel, page_data, write_map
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
    first, second = browser.drawing("loadings").parts("panel")
    assert (len(first.parts("largest")), len(second.parts("largest"))) == (2, 1)


def test_one_axis_is_enough(browser, runs, tmp_path):
    one = [*runs.given[:-1], 1]
    pca = analyse("pca", *one, out=tmp_path / "pca")
    panel = map_panel(browser.open(pca.path("html")))
    across = np.concatenate([part.starts()[:, 0] for part in panel.parts("marks")])
    assert np.sort(panel.scale("x")(across)) == pytest.approx(
        np.sort(pca.table("map").numbers("PC1")), abs=1e-3)
    for command, *given in [("sensitivity", *one, "--replicates", 1),
                            ("rescale", pca.path("map.tsv"), "--axes", 1),
                            ("ancestry", pca.path("map.tsv"), "--axes", 1, "--sources",
                             f"{NAMES['G1']},{NAMES['G3']}")]:
        browser.open(analyse(command, *given, out=tmp_path / command).path("html"))
        assert browser.figures() == FIGURES[command] and clashes(browser) == []


def test_weights_without_groups_and_a_batch_that_cannot_be_placed(browser, runs, tmp_path):
    ids = runs.pca.table("map")["IID"]
    weights = write_rows(tmp_path / "weights.tsv", [(s, 1 + i // 70) for i, s in enumerate(ids)])
    outputs = analyse("sensitivity", runs.given[0], "--weights", weights, "--per-group", 30,
                      "--replicates", 3, "-k", 2, out=tmp_path / "s")
    assert browser.open(outputs.path("html")).figures() == ["map", "angles"]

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
    plain = drawing.parts("panel")[0]
    assert np.abs(plain.values(plain.by_group("marks")["big"]) - 0.5).max(axis=1).min() < 1e-3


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
