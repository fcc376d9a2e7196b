"""The one selection that the search box, the pointer, the warnings and the tables share."""
import re

import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

from figures import (NAMES, ODD_SAMPLE, domains, in_both, inside, map_panel, place_of, same_points,
                     shown_number, write_map)
from harness import analyse, drifted_groups, write_bed


def selected(browser):
    return browser.columns("selection")["Sample"]


def numbers(texts):
    return np.array([shown_number(text) for text in texts])


@in_both
def test_a_search_gives_coordinates_errors_and_reasons(browser, runs):
    table = runs.pca.table("map")
    assert browser.open(runs.pca.path("html")).search("S3, S108") == "2 samples."
    browser.choose("map", "y", "PC3")
    told, rows = browser.columns("selection"), [3, 108]
    assert told["Sample"] == ["S3", "S108"] and told["Group"] == [NAMES["G1"], "few"]
    assert told["Role"] == ["member", "placed: " + table["reason"][108].replace("_", " ")]
    assert numbers(told["Missing"]) == pytest.approx([0, 2 / 3], abs=0.01)
    for a in 1, 3:
        assert numbers(told[f"PC{a}"]) == pytest.approx(table.numbers(f"PC{a}")[rows], abs=6e-4)
        assert numbers(told[f"SE of PC{a}"]) == pytest.approx(table.numbers(f"SE{a}")[rows],
                                                              rel=0.05, abs=1e-6)
    panel = map_panel(browser)
    same_points(panel, panel.parts("selected")[0].parts("marks")[0], table.axes()[[3]][:, [0, 2]])
    assert len(panel.parts("found")) == 2
    assert {"S3", "S108"} <= set(browser.saved_drawing("map").texts())
    assert browser.download("selection", "list").read_text() == "S3\tS3\nS108\tS108\n"


def test_every_page_gives_the_errors_that_its_tables_have(browser, runs):
    for outputs, view, table in [
            (runs.sensitivity, ", as sampled", runs.sensitivity.table("sampled.map")),
            (runs.sensitivity, ", weighted to equal shares", runs.sensitivity.table("target.map")),
            (runs.ancestry, "", runs.pca.table("map"))]:
        browser.open(outputs.path("html")).search("S3, S108")
        assert table.numbers("SE1")[108] > 0
        assert numbers(browser.columns("selection")[f"SE of PC1{view}"]) == pytest.approx(
            table.numbers("SE1")[[3, 108]], rel=0.05, abs=1e-6)


@pytest.mark.parametrize("text, found, unmatched", [
    ("S1", ["S1"], ""),
    ("s1", ["S1"], ""),
    ("<IMG", [ODD_SAMPLE], ""),
    ("FEW", ["S107", "S108", "S109"], ""),
    ("east", [f"S{i}" for i in range(95, 107)], ""),
    ("S5 S5 S7 S7", ["S5", "S7"], ""),
    ("S9; nobody, Sámi 'east' S2", ["S9", *(f"S{i}" for i in range(95, 107)), "S2"], "nobody"),
    ("S2, east", ["S2", *(f"S{i}" for i in range(95, 107))], ""),
    ("S1000", [], "S1000"),
])
def test_what_a_search_finds(browser, runs, text, found, unmatched):
    status = browser.open(runs.pca.path("html")).search(text)
    assert [row[0] for row in browser.rows("selection")] == found
    assert re.findall(r"Not found: (.*)\.", status) == [unmatched] * bool(unmatched)


def test_typing_changes_nothing_and_what_is_found_is_shown(browser, runs):
    table = runs.pca.table("map")
    cluster = map_panel(browser.open(runs.pca.path("html"))).by_group("marks")[NAMES["G2"]].starts()
    browser.drag("map", cluster.min(axis=0) - 4, cluster.max(axis=0) + 4)
    next(e for e in browser.find_all("#map .entry") if e.text.startswith("<script>")).click()
    before = domains(map_panel(browser))
    browser.control("selection", "find").send_keys("S12")
    assert (domains(map_panel(browser)) == before).all() and browser.status() == ""

    browser.search("S70")
    assert (domains(map_panel(browser)) == before).all()
    browser.search("S12")
    panel = map_panel(browser)
    assert inside(panel, table.axes()[[12, *range(70, 95)]]).all()
    same_points(panel, panel.by_group("marks")["<script>"], table.axes()[[12], :2])


def test_a_found_group_stands_out_without_rings(browser, runs):
    browser.open(runs.pca.path("html")).search(NAMES["G2"])
    panel = map_panel(browser)
    assert list(panel.parts("selected")[0].by_group("marks")) == [NAMES["G2"]]
    assert not panel.parts("found") and browser.status() == "25 samples."
    browser.control("selection", "find").send_keys(Keys.ESCAPE)
    assert not map_panel(browser).parts("selected")[0].parts("marks") and browser.status() == ""


@in_both
def test_the_pointer_selects(browser, runs):
    position = runs.pca.table("map").axes()[:, :2]
    panel = map_panel(browser.open(runs.pca.path("html")))
    browser.click("map", place_of(panel, position[107]))
    assert selected(browser) == ["S107"]
    browser.click("map", place_of(map_panel(browser), position[108]), Keys.SHIFT)
    assert selected(browser) == ["S107", "S108"]
    browser.click("map", place_of(map_panel(browser), position[107]), Keys.SHIFT)
    assert selected(browser) == ["S108"]
    browser.control("map", "select").click()
    cluster = panel.by_group("marks")[NAMES["G2"]].starts()
    browser.drag("map", cluster.min(axis=0) - 4, cluster.max(axis=0) + 4)
    assert selected(browser) == [f"S{i}" for i in range(70, 95)]
    assert len(browser.drawing("mixture").parts("selected")) == 1


def test_a_sample_lights_up_with_its_interval(browser, runs):
    table = runs.project.table("map")
    position, error = table.axes()[0, :2], table.axes("SE")[0, :2]
    ends = position - 1.96 * error * np.eye(2)
    name, role, told, _ = browser.open(runs.project.path("html")).hover(
        "map", place_of(map_panel(browser), position))
    assert (name, role) == ("N1", "new · placed: projected")
    assert numbers(re.findall(r" (−?[\d.]+)", told)) == pytest.approx(
        np.column_stack([position, 1.96 * error]).ravel(), abs=6e-4)
    same_points(map_panel(browser), browser.drawing("map").parts("lit")[0], ends)
    browser.hover("map", (2, 2))
    assert not browser.drawing("map").parts("lit")
    row = next(e for e in browser.find_all("#placed tbody tr") if e.text.startswith("N1"))
    ActionChains(browser.driver, 0).move_to_element(browser.centred(row)).perform()
    same_points(map_panel(browser), browser.drawing("map").parts("lit")[0], ends)


def test_samples_are_listed_by_their_error_and_an_unplaced_one_is_found(browser, tmp_path):
    dosages, labels = drifted_groups(3, [40, 40, 5], 1500, 0.1)
    for i, calls in enumerate([300, 100, 600, 1, 200]):
        dosages[80 + i, calls:] = np.nan
    write_bed(tmp_path / "in", dosages, labels[:83] + ["lone"] + labels[84:])
    outputs = analyse("pca", tmp_path / "in.bed", "--groups", tmp_path / "in.groups.tsv", "-k", 2,
                      "--reference", "G1,G2", out=tmp_path / "out")
    listed = browser.open(outputs.path("html")).columns("placed")
    assert listed["Sample"] == ["S82", "S85", "S81", "S83", "S84"]
    browser.centred(browser.find_all("#placed tbody tr")[1]).click()
    assert selected(browser) == ["S85"] and len(browser.find_all("#placed tr.selected")) == 1
    browser.centred(browser.find("#placed [aria-sort] button")).click()
    assert browser.columns("placed")["Sample"] == ["S83", "S81", "S85", "S82", "S84"]

    assert browser.search("lone") == "1 sample. 1 of them has no position on the map."
    told = browser.columns("selection")
    assert (told["Role"], told["PC1"]) == (["unplaced: too few calls"], ["–"])


def test_a_warning_names_and_shows_all_of_its_samples(browser, tmp_path):
    dosages, labels = drifted_groups(2, [60, 60, 60], 2000, 0.1)
    dosages[:14] = dosages[0]
    write_bed(tmp_path / "in", dosages, labels)
    outputs = analyse("pca", tmp_path / "in.bed", "-k", 4, out=tmp_path / "out")
    finding, = outputs.record["findings"]
    twins, (axis,) = {f"S{i}" for i in range(1, 15)}, finding["axes"]
    names = browser.open(outputs.path("html")).find("#diagnoses").get_property("textContent")
    assert set(re.findall(r"S\d+", names)) == twins and "more" not in names
    headline = browser.find("#finding p").text
    assert f"PC{axis} may not be about populations" in headline and headline.count(f"PC{axis}") == 1
    browser.control("diagnoses", "show").click()
    assert set(selected(browser)) == twins and f"about PC{axis}" in browser.status()
    assert all(f"PC{axis}" in note for note in browser.columns("selection")["Notes"])
    panel = map_panel(browser)
    assert len(panel.parts("selected")[0].starts()) == 14
    assert any(re.match(rf"PC{axis} \(.*relatives\)", text) for text in panel.texts())


def test_shares_are_told_and_bars_select(browser, runs):
    table = runs.ancestry.table("ancestry")
    panel, = browser.open(runs.ancestry.path("html")).drawing("shares").parts("panel")
    bar = panel.by_group("row")[NAMES["G2"]].tags("rect")[-1]
    browser.click("shares", (500, float(bar.get("y")) + 5))
    assert browser.status() == f"25 samples: {NAMES['G2']}."
    assert numbers(browser.columns("selection")["Share of <script>"]) == pytest.approx(
        table.numbers("<script>")[70:95], abs=6e-4)
    assert len(browser.drawing("samples").parts("selected")[0].starts()) == 25
    assert [row.text.split()[0] for row in browser.find_all("#means .selected")] == [NAMES["G2"]]


def test_a_long_table_says_so_and_its_rows_select(browser, tmp_path):
    position = np.random.default_rng(1).normal(0, 0.1, (80, 2))
    table = write_map(tmp_path / "in.tsv", range(80), [f"G{i // 2}" for i in range(80)], position)
    browser.open(analyse("rescale", table, out=tmp_path / "out").path("html"))
    assert browser.find("#neighbours .rest").text.startswith("10 of 40 rows")
    browser.control("neighbours", "more").click()
    rows = browser.rows("neighbours")
    assert len(rows) == 40
    browser.centred(browser.find_all("#neighbours tbody tr")[-1]).send_keys(Keys.ENTER)
    assert browser.columns("selection")["Group"] == [rows[-1][0]] * 2
