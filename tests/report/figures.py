"""Reads positions off the figures by their own ticks, and compares them with the tables."""
import json
import re

import numpy as np
import pytest

NAMES = {"G1": "<script>", "G2": "</script><!--<b>&amp;", "G3": "Sámi 'east'", "G4": "few"}
ODD_SAMPLE = "<img/src=x/onerror=alert(1)>"
FIGURES = {"pca": ["map", "cleaning", "variance", "loadings", "mixture"],
           "project": ["map", "variance", "loadings", "mixture"],
           "sensitivity": ["map", "angles", "centres", "mixture", "missing"],
           "rescale": ["map", "curve", "distances"], "ancestry": ["shares", "samples", "map"]}

in_both = pytest.mark.parametrize("browser", ["chromium", "firefox"], indirect=True)


def same_points(panel, part, expected):
    """Asserts that the part's marks are the expected points, to a fifth of a unit on screen."""
    drawn, slack = panel.values(part), [0.2 * abs(panel.scale(side)[1]) for side in "xy"]
    assert drawn.shape == expected.shape
    near = (np.abs(drawn[:, None] - expected[None]) <= slack).all(axis=2)
    assert near.any(axis=0).all() and near.any(axis=1).all()


def same_map(panel, table, axes=(0, 1), rows=True):
    groups, position = np.array(table["group"]), table.axes()[:, list(axes)]
    rows = rows & np.isfinite(position[:, 0])
    marks = panel.by_group("marks")
    assert set(marks) == set(groups[rows])
    for name, part in marks.items():
        same_points(panel, part, position[rows & (groups == name)])


def map_panel(browser):
    return browser.drawing("map").parts("panel")[0]


def styles(drawing, kind):
    """Each group's colour and shape, from the first symbol in its part."""
    found = {}
    for part in drawing.parts(kind):
        path, name = part.tags("path")[0], part.element.get("data-group") or part.texts()[0]
        steps = np.array(re.findall(r"-?[\d.]+", path.get("d").split("m")[1]), float)
        shape = "circle" if "a" in path.get("d") else tuple(np.sign(steps))
        found[name] = path.get("fill", part.element.get("fill")), shape
    return found


def page_data(outputs):
    text = outputs.path("html").read_text()
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])


def clashes(browser):
    """The texts of figures that overlap another, or leave their drawing."""
    return browser.driver.execute_script("""
        return [...document.querySelectorAll('.drawing > svg')].flatMap(svg => {
            const all = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll('text')];
            const boxes = texts.map(text => text.getBoundingClientRect());
            const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1.5 &&
                Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1.5;
            const out = a => a.left < all.left - 1 || a.right > all.right + 1 ||
                a.top < all.top - 1 || a.bottom > all.bottom + 1;
            return texts.filter((_, i) => out(boxes[i]) ||
                boxes.some((other, j) => j !== i && meet(boxes[i], other)))
                .map(text => svg.closest('section').id + ': ' + text.textContent);
        })""")


def number(element, name):
    return float(element.get(name))


def write_map(path, names, groups, position):
    axes = position.shape[1]
    line = "0\t%s\t%s" + "\t%.3f" * axes + "\n"
    with open(path, "w") as file:
        file.write("\t".join(["FID", "IID", "group"] + [f"PC{a + 1}" for a in range(axes)]) + "\n")
        file.writelines(line % row for row in zip(names, groups, *position.T.tolist()))
    return path


def domains(panel):
    """The frame's ends on both axes, low first."""
    box = panel.parts("box")[0].element
    return np.sort([panel.scale(side)(number(box, side) + np.array([0, number(box, size)]))
                    for side, size in [("x", "width"), ("y", "height")]])


def inside(panel, position):
    ends = domains(panel)
    return ((position[:, :2] >= ends[:, 0]) & (position[:, :2] <= ends[:, 1])).all(axis=1)


def place_of(panel, position):
    """Where a point stands in the figure's own units."""
    return np.array([(panel.scale(side) - value).roots[0] for side, value in zip("xy", position)])


def shown_number(text):
    return float(text.replace("−", "-").replace("–", "nan").rstrip("%")) / (
        100 if "%" in text else 1)
