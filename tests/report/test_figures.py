"""Each figure of the reports agrees with its table, and can be read on screen and when saved."""
import re
import shlex
import shutil

import numpy as np
import pytest

from figures import (FIGURES, NAMES, clashes, in_both, map_panel, number, page_data, same_map,
                     same_points, shown_number, styles, write_map)
from harness import analyse, drifted_groups, run, write_bed, write_rows


@in_both
@pytest.mark.parametrize("command", FIGURES)
def test_page_stands_alone_and_names_stay_text(browser, runs, command, tmp_path):
    outputs = getattr(runs, command)
    browser.open(shutil.copy(outputs.path("html"), tmp_path))
    assert browser.figures() == FIGURES[command]
    assert len(browser.find_all("script")) == 2 and not browser.find_all("img, p b, svg b")
    assert browser.find("#command pre").text == outputs.record["command"]
    assert clashes(browser) == []
    for figure in FIGURES[command]:
        saved = browser.saved_drawing(figure)
        assert saved.element.get("width").endswith("mm") and saved.tags("desc")[0].text
        assert set(saved.texts()) >= {
            label.element.text for label in browser.drawing(figure).parts("x-label")}
        assert not saved.tags("script") and "NaN" not in str([e.attrib for e in saved.tags("*")])
    assert set(browser.saved_drawing("map").parts("legend")[0].texts()) >= set(NAMES.values()) - {
        "few"}


@in_both
@pytest.mark.parametrize("command", FIGURES)
def test_a_narrow_window_keeps_text_whole_and_at_its_size(browser, runs, command):
    browser.open(getattr(runs, command).path("html"))
    with browser.window_of(520):
        sizes, width = browser.driver.execute_script("""
            return [[...document.querySelectorAll('.drawing text')].map(text =>
                text.getAttribute('font-size') * text.ownerSVGElement.getScreenCTM().a),
                document.documentElement.scrollWidth]""")
        assert min(sizes) >= 10.4 and width <= 520 and clashes(browser) == []
        assert browser.saved_drawing("map").element.get("width") == "180.0mm"


def test_the_command_repeats_the_run(browser, runs):
    before = runs.rescale.path("rescaled.tsv").read_bytes()
    runs.rescale.path("rescaled.tsv").unlink()
    browser.open(runs.rescale.path("html")).control("command", "copy").click()
    run(*shlex.split(browser.driver.execute_script("return getSelection().toString()"))[1:])
    assert runs.rescale.path("rescaled.tsv").read_bytes() == before


def test_map_agrees_with_its_table_on_chosen_axes(browser, runs):
    table, shares = runs.pca.table("map"), runs.pca.table("variance").numbers("proportion")
    panel = map_panel(browser.open(runs.pca.path("html")))
    same_map(panel, table)
    assert panel.scale("x")[1] == pytest.approx(-panel.scale("y")[1], rel=1e-3)
    assert list(panel.by_group("placed")) == ["few"]
    browser.choose("map", "x", "PC5")
    browser.choose("map", "y", "PC1")
    browser.control("map", "even").click()
    panel = map_panel(browser)
    same_map(panel, table, (4, 0))
    assert panel.scale("x")[1] != pytest.approx(-panel.scale("y")[1], rel=0.1)
    assert panel.parts("y-label")[0].element.text == f"PC1 ({shares[0]:.1%})"
    assert panel.parts("x-label")[0].element.text == f"PC5 ({shares[4]:.1%}, not above noise)"


def test_variance_loadings_and_shares_agree_with_the_tables(browser, runs):
    table, fit = runs.pca.table("variance"), runs.pca.record["fit"]
    scree, sums = browser.open(runs.pca.path("html")).drawing("variance").parts("panel")
    between = table.numbers("proportion") * table.numbers("between_share")
    for panel, expected in [(scree, [between, table.numbers("proportion")]),
                            (sums, [between.cumsum(), table.numbers("cumulative")])]:
        tops = [[number(rect, "y") for rect in bar.tags("rect")] for bar in panel.parts("bar")]
        assert panel.scale("y")(np.array(tops).T) == pytest.approx(np.array(expected), abs=1e-4)
    assert scree.scale("y")(number(scree.parts("noise")[0].element, "y1")) == pytest.approx(
        fit["noise_edge"] / fit["trace"], abs=1e-4)

    loadings = runs.pca.table("loadings")
    browser.choose("loadings", "axes", "PC5")
    strip, = browser.drawing("loadings").parts("panel")
    assert strip.parts("x-ticks")[0].texts() == ["1", "2", "3", "4"]
    peaks = [strip.scale("y")(part.starts()[:, 1]).max() for part in strip.parts("largest")]
    assert peaks == pytest.approx([np.abs(loadings.numbers("PC5"))[loadings.numbers("CHROM") == c]
                                   .max() for c in range(1, 5)], abs=3e-4)

    panel, = browser.drawing("mixture").parts("panel")
    shares = {name: panel.scale("x")([number(row.tags("rect")[0], "x") +
                                      number(row.tags("rect")[0], "width"),
                                      number(row.parts("target")[0].element, "x1")])
              for name, row in panel.by_group("row").items()}
    assert shares == {NAMES[g]: pytest.approx([size / 107, 1 / 3], abs=1e-3)
                      for g, size in [("G1", 70), ("G2", 25), ("G3", 12)]}


def test_each_axis_against_the_missing_rate(browser, tmp_path):
    dosages, _ = drifted_groups(3, [40, 40], 1200, 0.1)
    rates = np.linspace(0, 0.3, 80)[:, None]
    dosages[np.random.default_rng(3).random(dosages.shape) < rates] = np.nan
    outputs = analyse("pca", write_bed(tmp_path / "in", dosages), "-k", 5, out=tmp_path / "out")
    table = outputs.table("map")
    missing = 1 - table.numbers("called") / outputs.record["counts"]["markers_used"]
    panels = browser.open(outputs.path("html")).drawing("missing").parts("panel")
    browser.choose("missing", "axes", "PC5")
    panels += browser.drawing("missing").parts("panel")
    for panel, position in zip(panels, table.axes().T, strict=True):
        same_points(panel, panel.parts("marks")[0], np.column_stack([missing, position]))
    told = [shown_number(r) for r in browser.columns("axes")["Correlation with missing rate"]]
    assert told == pytest.approx(np.corrcoef(missing, table.axes().T)[0, 1:], abs=0.0051)
    assert clashes(browser) == []


def test_the_scan_and_fst_agree_with_their_tables(browser, tmp_path):
    dosages, labels = drifted_groups(6, [50, 40, 30], 2000, 0.02)
    dosages[:, 1500] = np.where(np.arange(120) < 50, 2, np.arange(120) % 9 == 0)
    write_bed(tmp_path / "in", dosages, labels)
    outputs = analyse("pca", tmp_path / "in.bed", "--groups", tmp_path / "in.groups.tsv", "-k", 3,
                      "--scan", "--pairwise-fst", out=tmp_path / "out")
    markers, fst = outputs.table("markers"), outputs.table("fst")
    strongest = np.argsort(-markers.numbers("statistic"))
    told = browser.open(outputs.path("html")).columns("strongest")
    assert told["Marker"] == [markers["ID"][j] for j in strongest[:10]] and strongest[0] == 1500
    panel, = browser.saved_drawing("scan").parts("panel")
    starts, height = panel.parts("markers")[0].starts(), -np.log10(markers.numbers("p_value")[1500])
    peak = starts[starts[:, 1].argmin()]
    assert panel.scale("y")(peak[1]) == pytest.approx(height, rel=0.01)
    assert (peak[0] - starts[:, 0].min()) / np.ptp(starts[:, 0]) == pytest.approx(0.75, abs=0.01)
    assert panel.scale("y")(number(panel.parts("limit")[0].element, "y1")) == pytest.approx(
        -np.log10(outputs.record["scan"]["limit"]), rel=0.01)
    assert browser.hover("scan", peak)[0] == "M1501" and clashes(browser) == []

    assert {(a, b): float(value) for a, b, value, _ in browser.rows("fst")} == pytest.approx(
        dict(zip(zip(fst["group_a"], fst["group_b"]), fst.numbers("fst"))), abs=6e-6)
    browser.choose("fst", "with", "G3")
    assert ["G3" in row for row in browser.rows("fst")] == [True, True]


def test_a_saved_legend_lists_what_is_drawn_under_a_heading(browser, runs):
    cluster = map_panel(browser.open(runs.pca.path("html"))).by_group("marks")[NAMES["G2"]].starts()
    browser.drag("map", cluster.min(axis=0) - 4, cluster.max(axis=0) + 4)
    saved = browser.saved_drawing("map")
    assert saved.parts("legend")[0].texts() == [*saved.by_group("marks")] == [NAMES["G2"]]
    assert saved.parts("heading")[0].element.text == "Group (samples)"
    assert len(browser.drawing("map").parts("entry")) == 4
    assert "Members" in browser.saved_drawing("mixture").texts()


def test_no_label_sits_on_another_group(browser, tmp_path):
    rng = np.random.default_rng(8)
    groups = np.repeat(np.arange(40), 30)
    position = rng.normal(0, 0.2, (40, 2))[groups] + rng.normal(0, 0.03, (1200, 2))
    table = write_map(tmp_path / "in.tsv", range(1200), [f"Group{g}" for g in groups], position)
    outputs = analyse("rescale", table, "--edge", 0.9, out=tmp_path / "out")
    for panel in browser.open(outputs.path("html")).drawing("map").parts("panel"):
        labels, marks = panel.parts("labels")[0], panel.by_group("marks")
        assert len(labels.texts()) > 10
        for name, box in zip(labels.texts(), labels.tags("rect")):
            others = np.vstack([part.starts() for group, part in marks.items() if group != name])
            offset = others - [number(box, "x"), number(box, "y")]
            assert not ((offset > 0) & (offset < [number(box, "width"), number(box, "height")])
                        ).all(axis=1).any()


def test_ancestry_bars_can_be_seen_and_a_selected_sample_has_one(browser, tmp_path):
    position = np.random.default_rng(9).normal(0, 0.01, (3000, 2))
    position[:, 0] += np.r_[np.zeros(20), np.ones(20), np.linspace(0, 1, 2960)]
    table = write_map(tmp_path / "in.tsv", [f"S{i}" for i in range(3000)],
                      ["A"] * 20 + ["B"] * 20 + ["mixed"] * 2960, position)
    browser.open(analyse("ancestry", table, "--sources", "A,B", out=tmp_path / "o").path("html"))
    browser.search("S1000 S1001")
    drawing = browser.drawing("samples")
    ends = re.findall(r"H([\d.]+)", drawing.by_group("block")["mixed"].tags("path")[0].get("d"))
    assert np.diff(np.array(ends, float)).min() > 1.98 and drawing.parts("footnote")
    assert len(drawing.parts("selected")[0].starts()) == 2


def test_a_group_keeps_its_symbol_across_figures_and_runs(browser, runs):
    legend = styles(browser.open(runs.pca.path("html")).drawing("map"), "entry")
    assert len(set(legend.values())) == 4
    assert styles(browser.drawing("map"), "marks") == legend
    assert styles(browser.drawing("mixture"), "row").items() <= legend.items()
    for outputs in runs.sensitivity, runs.rescale:
        assert styles(browser.open(outputs.path("html")).drawing("map"), "marks") == legend


def test_placed_samples_stand_apart_with_their_intervals(browser, runs):
    panel = map_panel(browser.open(runs.project.path("html")))
    same_map(panel, runs.project.table("joint"))
    assert list(panel.by_group("placed")) == ["new"]
    table, bars = runs.project.table("map"), panel.parts("intervals")[0]
    position, error = table.axes()[:, :2], table.axes("SE")[:, :2]
    same_points(panel, bars, np.vstack([position - 1.96 * error * side for side in np.eye(2)]))
    browser.control("map", "intervals").click()
    assert not map_panel(browser).parts("intervals")[0].tags("path")


def test_a_model_alone_gives_a_page(browser, runs, tmp_path):
    model = shutil.copy(runs.pca.path("model"), tmp_path / "shared.model")
    alone = analyse("project", runs.folder / "new.bed", "--model", model, out=tmp_path / "p")
    assert browser.open(alone.path("html")).figures() == ["map", "variance", "loadings"]
    panel = map_panel(browser)
    same_points(panel, panel.parts("placed")[0], alone.table("map").axes()[:, :2])
    assert page_data(alone)["loadings"]["bins"] == page_data(runs.pca)["loadings"]["bins"]


def test_sensitivity_agrees_with_its_tables(browser, runs):
    outputs = runs.sensitivity
    stability, draws, spread = map(outputs.table, ["stability", "draws", "spread"])
    sampled, target, balanced = browser.open(outputs.path("html")).drawing("map").parts("panel")
    first, second = outputs.table("sampled.map"), outputs.table("target.map")
    signs = np.sign([np.corrcoef(first.axes()[:, a], second.axes()[:, a])[0, 1] for a in (0, 1)])
    assert [np.sign(target.scale(side)[1] * sampled.scale(side)[1]) for side in "xy"] == [*signs]
    assert ["reversed" in target.parts(f"{side}-label")[0].element.text for side in "xy"] == [
        *(signs < 0)]
    same_map(sampled, first)
    same_map(target, second)
    drawn = np.array(draws["group"])[draws.numbers("replicate") == 1]
    for name, part in balanced.by_group("marks").items():
        assert len(part.starts()) == (drawn == name).sum() == 12
        weighted = target.values(target.by_group("marks")[name]).mean(axis=0)
        assert balanced.values(part).mean(axis=0) == pytest.approx(weighted, abs=0.1)

    rows = browser.rows("verdicts")
    assert [row[1] for row in rows] == stability["verdict"]
    assert [float(row[2].split("°")[0]) for row in rows] == pytest.approx(
        stability.numbers("angle"), abs=0.051)
    assert [row[6].splitlines()[1] for row in rows[:2]] == [
        f"{share:.0%} between groups" for share in stability.numbers("between_share_sampled")[:2]]
    panel, = browser.drawing("angles").parts("panel")
    replicates = outputs.table("replicates")
    for a, axis in enumerate(panel.parts("axis")):
        def angles(kind):
            return panel.scale("y")(axis.parts(kind)[0].starts()[:, 1])
        assert angles("weighted") == pytest.approx([stability.numbers("angle")[a]], abs=0.05)
        assert angles("replicate-angles") == pytest.approx(
            replicates.numbers("angle")[replicates.numbers("PC") == a + 1], abs=0.05)
        if a < 2:
            assert np.percentile(angles("control-angles"), 95) == pytest.approx(
                stability.numbers("control_angle")[a], abs=0.2)

    panel, = browser.drawing("centres").parts("panel")
    centres = np.column_stack([
        spread.numbers("target")[(spread.numbers("PC") == a) & (spread.numbers("members") > 0)]
        for a in (1, 2)])
    same_points(panel, panel.parts("centres")[0], centres)
    assert len(panel.parts("clouds")[0].starts()) == len(centres) * 20


def test_the_ends_of_an_axis_are_those_on_its_map(browser, data, tmp_path):
    """Weighting magnifies the noise of the 14 IBS, which put them at the ends of the raw scores."""
    outputs = analyse("sensitivity", data / "kg1092" / "kg1092.bed", "--groups",
                      data / "kg1092" / "labels.tsv", "-k", 5, "--replicates", 1,
                      out=tmp_path / "out")
    table = outputs.table("target.map")
    groups, names = np.array(table["group"]), sorted(set(table["group"]))
    means = np.array([table.axes()[groups == name].mean(axis=0) for name in names])
    told = browser.open(outputs.path("html")).columns("verdicts")["Ends when weighted"]
    assert [set(cell.splitlines()[0].split(" ↔ ")) for cell in told] == [
        {names[axis.argmin()], names[axis.argmax()]} if above == "yes" else {"–"}
        for axis, above in zip(means.T, outputs.table("target.variance")["above_noise"])]


def test_rescaling_agrees_with_its_tables(browser, runs):
    outputs = runs.rescale
    _, rescaled = browser.open(outputs.path("html")).drawing("map").parts("panel")
    same_map(rescaled, outputs.table("rescaled"))
    same_points(rescaled, rescaled.parts("centres")[0], outputs.table("centres").axes())
    assert set(rescaled.parts("labels")[0].texts()) == set(NAMES.values())

    panel, = browser.drawing("distances").parts("panel")
    pairs = outputs.table("distances")
    same_points(panel, panel.parts("pairs")[0],
                np.column_stack([pairs.numbers("plain"), pairs.numbers("rescaled")]))
    panel, = browser.drawing("curve").parts("panel")
    x, y = np.array(re.split("[ ,]", panel.parts("curve")[0].element.get("points")),
                    float).reshape(-1, 2).T
    rho = panel.scale("x")(x)
    assert panel.scale("y")(y) == pytest.approx(-np.sign(rho) * np.log1p(-rho ** 2) / 2, abs=0.01)

    table, shown = outputs.table("neighbours"), {row[0]: row for row in browser.rows("neighbours")}
    for group, rank, plain, nearest in zip(*(table[column] for column in [
            "group", "rank", "plain_neighbour", "rescaled_neighbour"])):
        assert shown[group][1].splitlines()[int(rank) - 1].startswith(plain)
        assert shown[group][2].splitlines()[int(rank) - 1].startswith(nearest)


def test_ancestry_agrees_with_its_tables(browser, runs):
    means, samples = runs.ancestry.table("ancestry_groups"), runs.ancestry.table("ancestry")
    panel, = browser.open(runs.ancestry.path("html")).drawing("shares").parts("panel")
    rows, blocks = panel.by_group("row"), browser.drawing("samples").by_group("block")
    listed = {row[0]: row for row in browser.rows("means")}
    assert np.isnan(means.numbers("<script>")).any()
    for group, share in zip(means["group"], means.numbers("<script>")):
        widths = [number(rect, "width") * panel.scale("x")[1] for rect in rows[group].tags("rect")]
        assert widths == pytest.approx([1] if np.isnan(share) else [share, 1 - share], abs=1e-3)
        printed = [shown_number(text.element.text) for text in rows[group].parts("share")]
        assert printed == pytest.approx([s for s in (share, 1 - share) if s > 0.03], abs=0.0051)
        assert shown_number(listed[group][2]) == pytest.approx(share, abs=6e-4, nan_ok=True)
        own = samples.numbers("<script>")[np.array(samples["group"]) == group]
        tops = re.findall(r"V([\d.]+)H", blocks[group].tags("path")[-1].get("d"))
        heights = browser.drawing("samples").parts("panel")[0].scale("y")(np.array(tops, float))
        assert np.sort(heights) == pytest.approx(np.sort(np.nan_to_num(own)), abs=2e-3)


def test_150_long_names_stay_distinct_and_clear_of_each_other(browser, tmp_path):
    dosages, labels = drifted_groups(4, [5] * 150, 300, 0.3)
    names = [f"Central_Europe_EarlyBronzeAge_{'outlier_' * (int(g[1:]) % 7)}{g}" for g in labels]
    write_bed(tmp_path / "in", dosages, names)
    pca = analyse("pca", tmp_path / "in.bed", "--groups", tmp_path / "in.groups.tsv", "-k", 2,
                  out=tmp_path / "pca")
    legend = browser.open(pca.path("html")).drawing("map").parts("legend")[0]
    assert len(set(legend.texts())) == 150
    assert len({(p.get("fill"), p.get("d").split("m")[1]) for p in legend.tags("path")}) == 150
    assert len({p.get("fill") for p in legend.tags("path")[:18]}) == 18
    assert clashes(browser) == []
    for command, *given in [("rescale", "--edge", 0.9),
                            ("ancestry", "--sources", f"{names[0]},{names[30]}")]:
        outputs = analyse(command, pca.path("map.tsv"), *given, out=tmp_path / command)
        assert clashes(browser.open(outputs.path("html"))) == []


def test_further_groups_change_no_symbol_and_far_ones_take_no_rows(browser, tmp_path):
    def report(count):
        groups = np.arange(2 * count) // 2
        position = np.column_stack([groups % 2, groups > 1]) + np.arange(2 * count)[:, None] / 2e3
        names = [f"G{g}" for g in groups]
        table = write_map(tmp_path / "in.tsv", range(2 * count), names, position)
        return browser.open(analyse("ancestry", table, "--sources", "G0,G1",
                                    out=tmp_path / "out").path("html"))

    before = styles(report(108).drawing("map"), "marks")
    assert before.items() < styles(report(109).drawing("map"), "marks").items()
    assert set(browser.drawing("shares").by_group("row")) == {"G0", "G1"}
    assert "107 groups in which no sample has shares" in browser.find("#samples .caption").text


def test_names_that_are_not_clean_text(browser, tmp_path):
    rows = [("FID", "IID", "group", "PC1", "PC2")] + [
        (0, f"S{i}", ["bell\x07", "__proto__", "\u2028]]>"][i % 3], i / 10, i % 2 / 2)
        for i in range(9)]
    outputs = analyse("rescale", write_rows(tmp_path / "in.tsv", rows), out=tmp_path / "out")
    legend = browser.open(outputs.path("html")).saved_drawing("map").parts("legend")[0]
    assert set(legend.texts()) == {"bell\ufffd", "__proto__", "\u2028]]>"}
