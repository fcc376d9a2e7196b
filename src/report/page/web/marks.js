// Samples as marks, with their intervals. A point is {x, y, sample} in pixels, and perhaps the
// half widths {dx, dy} of its interval.
import { isPlaced } from "./data.js";
import { INK, add } from "./dom.js";
import { clamp } from "./numbers.js";
import { chosen } from "./state.js";
import { darker, moveTo, outline, paint } from "./symbols.js";

const CROWD = 4000, UNSELECTED = 0.22;

export function drawIntervals(parent, points, style) {
    const d = points.filter(({ dx, dy }) => dx > 0 || dy > 0).map(({ x, y, dx, dy }) =>
        `${moveTo(x - dx, y)}h${(2 * dx).toFixed(1)}${moveTo(x, y + dy)}v${(-2 * dy).toFixed(1)}`);
    if (d.length > 0)
        add(parent, "path", { d: d.join(""), fill: "none", ...style });
}

// In a crowd, marks share paths, and one that another of its class would cover is left out.
function drawMarks(parent, symbol, points, { radius, opacity, outlined, crowded }) {
    if (points.length === 0)
        return;
    const style = paint(symbol, outlined), shape = outline(symbol.shape, radius);
    const layer = add(parent, "g", {
        ...style,
        "class": outlined ? "marks placed" : "marks",
        "data-group": symbol.name,
        "fill-opacity": opacity,
        "stroke-opacity": outlined ? 1 : opacity,
        "stroke": crowded && !outlined ? "none" : style.stroke,
        "stroke-width": style["stroke-width"] * Math.min(1, radius / 3.5),
    });
    const shown = !crowded ? points
        : [...new Map(points.map(p => [Math.round(p.x) * 4096 + Math.round(p.y), p])).values()];
    const together = crowded && !outlined ? 25 : 1;
    for (let i = 0; i < shown.length; i += together) {
        const d = shown.slice(i, i + together).map(({ x, y }) => moveTo(x, y) + shape).join("");
        add(layer, "path", { d });
    }
}

// The points by class, as [class, points], with the large classes first.
export function byClass(points, classOf) {
    const lists = new Map();
    for (const point of points) {
        const own = classOf(point.sample);
        if (!lists.has(own))
            lists.set(own, []);
        lists.get(own).push(point);
    }
    return [...lists].sort(([a], [b]) => b.size - a.size || a.place - b.place);
}

// Large classes go underneath, and placed samples on top.
function drawLayer(layer, points, classOf, { radius, opacity, crowded, bold }) {
    const classes = byClass(points, classOf), bars = add(layer, "g", { class: "intervals" });
    const only = (list, placed) => list.filter(({ sample }) => isPlaced(sample) === placed);
    const many = only(points, true).length > 300;
    for (const [symbol, list] of classes) {
        drawIntervals(bars, list.filter(point => point.barred), {
            "stroke": bold ? INK : darker(symbol.colour, 0.3),
            "stroke-width": bold ? 1.3 : 1,
            "stroke-opacity": many ? 0.3 : bold ? 1 : 0.65,
        });
        drawMarks(layer, symbol, only(list, false), { radius, opacity, crowded });
    }
    for (const [symbol, list] of classes) {
        drawMarks(layer, symbol, only(list, true), { radius: radius * (many ? 1 : 1.2),
            opacity: Math.max(opacity, 0.7), outlined: true, crowded });
    }
}

// While some samples are selected, the others fade. `faint` makes room for centres on top.
export function drawSamples(plot, points, classOf, faint) {
    const full = clamp(8 * (plot.box.width / 700) ** 0.3 / (points.length + 1) ** 0.14, 1.5, 4.5);
    const selected = points.filter(({ sample }) => chosen.selected.has(sample));
    const rest = points.filter(({ sample }) => !chosen.selected.has(sample));
    drawLayer(add(plot.inside, "g", { opacity: selected.length > 0 && UNSELECTED }), rest, classOf,
        { radius: faint ? 0.8 * full : full, opacity: faint ? 0.45 : 0.75,
            crowded: rest.length > CROWD });
    drawLayer(add(plot.inside, "g", { class: "selected" }), selected, classOf,
        { radius: selected.length > 100 ? full : Math.max(full, 3.5), opacity: 0.95,
            crowded: selected.length > CROWD, bold: selected.length <= 10 });
}
