// The figures of `rescale`.
import { data, namedGroups } from "./data.js";
import { FAINT, SOFT_INK, add, html, trace } from "./dom.js";
import { figure } from "./figure.js";
import { DASHED, keyAt, stroke, swatch } from "./legend.js";
import { mapFigure } from "./map.js";
import { figures, range } from "./numbers.js";
import { GUTTER, frame, holds } from "./plot.js";
import { scatter } from "./scatter.js";
import { allSelected, chosen } from "./state.js";
import { ACCENT, STRONG, mark, moveTo, outline } from "./symbols.js";
import { table, withSymbol } from "./table.js";

const entropy = rho => Math.sign(rho) * -Math.log1p(-rho * rho) / 2;

function drawCurve(drawing, [low, high]) {
    const box = { left: GUTTER, top: 8, width: drawing.width - GUTTER - 12, height: 340 };
    const end = Math.max(0.98, -low, high), top = entropy(end);
    const plot = frame(drawing.svg, box, { domain: [-1, 1], label: "Plain coordinate, ρ" },
        { domain: [-1.04 * top, 1.04 * top], label: "Rescaled coordinate" });
    const along = (from, to, curve) => range(241).map(i => from + (to - from) * i / 240)
        .map(rho => [plot.x(rho), plot.y(curve(rho))]);
    add(plot.inside, "rect", { x: plot.x(low), y: box.top, height: box.height,
        width: plot.x(high) - plot.x(low), fill: FAINT });
    trace(plot.inside, along(-1, 1, rho => rho * Math.abs(rho) / 2), SOFT_INK, DASHED);
    trace(plot.inside, along(-end, end, entropy), STRONG, { "class": "curve", "stroke-width": 2 });
    return 4 + keyAt(drawing, 398, [
        ["−sign(ρ) ln(1 − ρ²) / 2", stroke(STRONG, { "stroke-width": 2 })],
        ["sign(ρ) ρ² / 2", stroke(SOFT_INK, DASHED)],
        ["Samples", swatch(FAINT)],
    ]);
}

const pairMark = (parent, x, y) => mark(parent, { colour: STRONG, shape: 0 }, x, y, 3);
const changedMark = (parent, x, y) => mark(parent, { colour: ACCENT, shape: 3 }, x, y, 3);

function drawPairs(parent, points, radius) {
    const dots = points.filter(point => !point.changed)
        .map(({ x, y }) => moveTo(x, y) + outline(0, radius));
    const together = Math.ceil(dots.length / 1000);
    for (let i = 0; i < dots.length; i += together)
        add(parent, "path", { d: dots.slice(i, i + together).join("") });
    points.filter(point => point.changed).forEach(({ x, y }) => changedMark(parent, x, y));
}

function drawDistances(drawing, plot, items) {
    const points = items.map(item => ({ ...item, x: plot.x(item.x), y: plot.y(item.y),
        lines: () => [item.title, `Plain ${figures(item.x)}, rescaled ${figures(item.y)}`],
        get samples() {
            return item.pair.flatMap(group => group.samples);
        } })).filter(({ x, y }) => holds(plot.box, x, y));
    const radius = points.length > 1000 ? 1.3 : points.length > 100 ? 2.4 : 3.5;
    const selected = points.filter(point => point.selected);
    const layer = add(plot.inside, "g", { "class": "pairs", "fill": STRONG, "fill-opacity": 0.45 });
    drawPairs(add(layer, "g", { opacity: selected.length > 0 && 0.2 }),
        points.filter(point => !point.selected), radius);
    drawPairs(add(layer, "g", { "fill-opacity": 0.9 }), selected, Math.max(radius, 2.4));
    drawing.targets = points;
}

// A pair stands out if it has the one selected group, or two of several.
function distancesFigure({ groups: count, plain, rescaled }, neighbours) {
    const gained = (g, other) => neighbours[g].rescaled[0][0] === other &&
        neighbours[g].plain[0][0] !== other;
    const pairs = range(count).flatMap(a => range(a).map(b => [a, b])).map(([a, b], id) => ({
        id, x: plain[id], y: rescaled[id], changed: gained(a, b) || gained(b, a),
        pair: [data.groups[a], data.groups[b]],
        title: `${data.groups[a].name} and ${data.groups[b].name}` }));
    const items = () => {
        const whole = new Set(namedGroups.filter(group => allSelected(group.samples)));
        return pairs.filter(({ pair }) => !pair.some(group => chosen.hidden.has(group)))
            .map(item => ({ ...item, selected:
                item.pair.filter(group => whole.has(group)).length >= (whole.size > 1 ? 2 : 1) }));
    };
    scatter({
        id: "distances",
        title: "Distances",
        half: true,
        fixed: true,
        caption: "Distances between the centres of each pair of groups, on all rescaled axes. If " +
            "rescaling changed only the units, the points would lie on one line." +
            (count < namedGroups.length ? ` The ${count} largest are paired.` : ""),
        samplesOf: id => pairs[id].pair.flatMap(group => group.samples),
        keys: () => [["A pair of groups", pairMark],
            pairs.some(pair => pair.changed) && ["Nearest only after rescaling", changedMark]],
        panels: [{
            axes: ["plain", "rescaled"].map(map => ({ name: `Distance on the ${map} map` })),
            items,
            draw: (drawing, plot, view, shown) => drawDistances(drawing, plot, shown),
        }],
    });
}

function neighbourTable(neighbours) {
    const list = side => group => html("ol", {}, ...neighbours[group.index][side].map(
        ([g, distance]) => html("li", {}, data.groups[g].name, " ",
            html("small", {}, figures(distance)))));
    const changed = ({ index }) => neighbours[index].changed;
    table({
        id: "neighbours",
        title: "Nearest neighbours",
        caption: "Each group's nearest groups, with the distances between centres. Those whose " +
            "nearest neighbour changes come first. Compare orders, not sizes, between the maps.",
        samplesOf: group => group.samples,
        titleOf: group => group.name,
    }, [
        { head: "Group", cell: withSymbol, value: group => group.name },
        { head: "On the plain map", cell: list("plain") },
        { head: "On the rescaled map", cell: list("rescaled") },
        { head: "Nearest", cell: group => changed(group)
            ? html("span", { class: "tag rotated" }, "changes") : "same" },
    ], [...namedGroups].sort((a, b) => changed(b) - changed(a)));
}

export function rescalingFigures({ reach, pairs, neighbours }) {
    mapFigure({
        title: "Plain and rescaled maps",
        caption: "Each map has its own scale, and their numbers cannot be compared. Samples " +
            "were rescaled first, and then averaged into centres. When you zoom in on one " +
            "map, the other frames the same samples. Labels appear where they fit.",
    }, data.maps);
    figure({
        id: "curve",
        title: "The curve",
        half: true,
        caption: "Rescaling draws coordinates near 0 together and stretches those near ±1. " +
            `The samples lie between ${figures(reach[0])} and ${figures(reach[1])}.`,
        draw: drawing => drawCurve(drawing, reach),
    });
    if (pairs.groups < 2)
        return;
    distancesFigure(pairs, neighbours);
    neighbourTable(neighbours);
}
