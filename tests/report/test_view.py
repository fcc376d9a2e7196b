"""What a map shows: its frame, its hidden groups and its colours."""
import numpy as np
import pytest
from selenium.webdriver import ActionChains, Keys

from figures import (NAMES, domains, in_both, inside, map_panel, place_of, same_map, same_points,
                     write_map)
from harness import analyse


def spans(panel):
    return np.diff(domains(panel)).ravel()


def entry(browser, name):
    return browser.centred(next(e for e in browser.find_all("#map .entry")
                                if e.text.startswith(name)))


def shown(browser):
    return set(map_panel(browser).by_group("marks"))


def test_hiding_groups(browser, runs):
    entry(browser.open(runs.pca.path("html")), "<script>").click()
    assert shown(browser) == set(NAMES.values()) - {"<script>"}
    assert "<script>" not in browser.saved_drawing("map").texts()
    alone = entry(browser, "<script>")
    ActionChains(browser.driver, 0).key_down(Keys.SHIFT).click(alone).key_up(Keys.SHIFT).perform()
    assert shown(browser) == {"<script>"}
    entry(browser, "few").send_keys(Keys.SPACE)
    assert shown(browser) == {"<script>", "few"}
    browser.control("map", "none").click()
    assert shown(browser) == set()
    browser.control("map", "all").click()
    browser.control("map", "members").click()
    assert shown(browser) == {"few"}


def test_the_frame_fits_what_is_shown_with_its_intervals(browser, runs):
    table = runs.project.table("map")
    position, reach = table.axes()[:, :2], 1.96 * table.axes("SE")[:, :2]
    browser.open(runs.project.path("html")).control("map", "members").click()
    browser.control("map", "even").click()
    for ends in np.vstack([position - reach, position + reach]), position:
        panel = map_panel(browser)
        assert inside(panel, ends).all()
        assert spans(panel) == pytest.approx(1.1 * np.ptp(ends, axis=0), rel=0.01)
        browser.control("map", "intervals").click()


@in_both
def test_zooming(browser, runs):
    table = runs.pca.table("map")
    whole = map_panel(browser.open(runs.pca.path("html")))
    cluster = whole.by_group("marks")[NAMES["G2"]].starts()
    browser.drag("map", cluster.min(axis=0) - 4, cluster.max(axis=0) + 4)
    near = map_panel(browser)
    assert (spans(near) < spans(whole) / 3).all() and browser.status() == ""
    same_map(near, table, rows=np.array(table["group"]) == NAMES["G2"])
    browser.control("map", "zoom-out").click()
    assert spans(map_panel(browser)) == pytest.approx(2 * spans(near), rel=1e-3)
    browser.control("map", "reset").click()
    same_map(map_panel(browser), table)

    for factor in 2, 4, 8, 16:
        browser.control("map", "zoom-in").click()
        near = map_panel(browser)
        assert spans(near) == pytest.approx(spans(whole) / factor, rel=1e-3)
        assert inside(near, table.axes()).sum() > 10
    browser.click("map", (70, 16), times=2)
    same_map(map_panel(browser), table)

    browser.search(NAMES["G3"])
    browser.control("map", "to-selection").click()
    same_map(map_panel(browser), table, rows=np.array(table["group"]) == NAMES["G3"])


def test_the_wheel_zooms_only_with_control_and_about_the_pointer(browser, runs):
    point = runs.pca.table("map").axes()[80, :2]
    whole = map_panel(browser.open(runs.pca.path("html")))
    place = place_of(whole, point)
    for key, factor in (None, 1), (Keys.CONTROL, 2 ** -0.5):
        step, = browser.moves("map", place)
        browser.act([{**step, "type": "scroll", "deltaX": 0, "deltaY": -100}], key, "wheel")
        expected = pytest.approx(factor * spans(whole), rel=1e-3)
        browser.wait(lambda: spans(map_panel(browser)) == expected)
        assert place_of(map_panel(browser), point) == pytest.approx(place, abs=1)


@in_both
def test_panning(browser, runs):
    point = runs.pca.table("map").axes()[0, :2]
    before = map_panel(browser.open(runs.pca.path("html")))
    browser.control("map", "pan").click()
    browser.drag("map", (300, 300), (380, 250))
    after = map_panel(browser)
    assert place_of(after, point) - place_of(before, point) == pytest.approx([80, -50], abs=1)
    assert spans(after) == pytest.approx(spans(before), rel=1e-3)
    browser.find("#map .drawing").send_keys(Keys.ARROW_RIGHT)
    assert (domains(map_panel(browser)) - domains(after)).mean(axis=1) == pytest.approx(
        [spans(after)[0] / 5, 0], abs=1e-3)


def test_two_maps_frame_the_same_samples_and_distances_zoom(browser, tmp_path):
    groups = np.repeat(np.arange(5), 20)
    position = np.random.default_rng(2).normal(0, 0.005, (100, 2)) + np.array(
        [-0.9, 0.05, 0.3, 0.5, 0.9])[groups, None]
    table = write_map(tmp_path / "in.tsv", range(100), [f"G{g}" for g in groups], position)
    browser.open(analyse("rescale", table, out=tmp_path / "out").path("html"))
    for side, group in (0, "G2"), (1, "G4"):
        browser.control("map", "reset").click()
        cluster = browser.drawing("map").parts("panel")[side].by_group("marks")[group].starts()
        browser.drag("map", cluster.min(axis=0) - 4, cluster.max(axis=0) + 4)
        for panel in browser.drawing("map").parts("panel"):
            assert {name: len(part.starts()) for name, part in panel.by_group("marks").items()} == {
                group: 20}

    whole, = browser.drawing("distances").parts("panel")
    browser.control("distances", "zoom-in").click()
    near, = browser.drawing("distances").parts("panel")
    assert spans(near) == pytest.approx(spans(whole) / 2, rel=1e-3)


@in_both
def test_controls_and_figure_agree_after_going_back(browser, runs):
    browser.open(runs.pca.path("html")).choose("map", "x", "PC3")
    browser.control("map", "labels").click()
    browser.search("S4")
    browser.open(runs.rescale.path("html")).driver.back()
    browser.address = runs.pca.path("html").as_uri()
    browser.faults()
    panel = map_panel(browser)
    assert panel.parts("x-label")[0].element.text.startswith(
        browser.control("map", "x").get_property("value"))
    assert browser.control("map", "labels").get_property("checked") == (
        "few" in panel.parts("labels")[0].texts())
    assert bool(browser.control("selection", "find").get_property("value")) == bool(
        panel.parts("found"))


@pytest.mark.parametrize("colouring, members, placed", [
    ("role", "Member", "Placed: small group"), ("missing rate", "Under 0.1%", "50% to 70%")])
def test_colouring(browser, runs, colouring, members, placed):
    position = runs.pca.table("map").axes()[:, :2]
    browser.open(runs.pca.path("html")).choose("map", "colour", colouring)
    panel = map_panel(browser)
    assert browser.saved_drawing("map").parts("legend")[0].texts() == [members, placed]
    same_points(panel, panel.by_group("marks")[members], position[:107])
    same_points(panel, panel.by_group("marks")[placed], position[107:])
    entry(browser, members).click()
    assert shown(browser) == {placed}
