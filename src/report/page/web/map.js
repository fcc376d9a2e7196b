// Samples on one map, or on several side by side.
import { byBatch, byGroup, colouring, colourings, isShown, missingOf } from "./colouring.js";
import { button, menu } from "./controls.js";
import { data, drawn, everyone, groupOf, groups, isComplete, isPlaced, isThinned, nameOf,
    namedGroups, roleOf } from "./data.js";
import { INK, SOFT_INK, add, html } from "./dom.js";
import { groupLabel, placeLabels } from "./labels.js";
import { stroke } from "./legend.js";
import { byClass, drawIntervals, drawSamples } from "./marks.js";
import { counted, figures, known, percent, quantile, range, some, valueOf } from "./numbers.js";
import { holds } from "./plot.js";
import { errorHead, hasRoles, notesOf, roleText, samplesTable } from "./samples.js";
import { SPREAD_AXIS, scatter, viewOption } from "./scatter.js";
import { choose, chosen } from "./state.js";
import { GREY, mark } from "./symbols.js";

const Z_95 = 1.96, MOST_NAMED = 10, MOST_NOTES = 4, MOST_INTERVALS = 500;
export const MOST_LABELLED = 30;
const placedCount = drawn.filter(isPlaced).length;
const bothRoles = placedCount > 0 && placedCount < drawn.length;

export const keyMark = (radius, outlined) => (parent, x, y) =>
    mark(parent, { colour: GREY, shape: 0 }, x, y, radius, outlined);

// Evenly scattered over -0.5 to 0.5, and the same each time.
export const jitter = i => (i * 0.618034) % 1 - 0.5;

function withTwoAxes(map) {
    if (map.axes.length > 1)
        return map;
    const spread = drawn.map(sample => 0.6 * jitter(sample) - groupOf(sample).place);
    return {
        ...map,
        axes: [...map.axes, SPREAD_AXIS],
        position: [...map.position, spread],
        centres: map.centres && map.centres.map(([x], g) => [x, -data.groups[g].place]),
    };
}

const halfInterval = (map, a, sample) =>
    map.error && map.error[a] && Z_95 * map.error[a][sample] || 0;

export function sampleLines(map, axes, sample) {
    const coordinate = a => `${map.axes[a].name} ${valueOf(map.position[a], sample)}` +
        (halfInterval(map, a, sample) ? ` ± ${figures(halfInterval(map, a, sample), 2)}` : "");
    return [
        nameOf(sample),
        groupOf(sample).name + (hasRoles ? ` · ${roleText(sample)}` : ""),
        axes.filter(a => !map.axes[a].ticks).map(coordinate).join(", "),
        byBatch && `Batch: ${byBatch.classOf(sample).name}`,
        missingOf(sample) > 0 && `${percent(missingOf(sample))} of calls missing`,
        ...map.describe ? map.describe(sample) : [],
        ...notesOf(sample).slice(0, MOST_NOTES),
    ];
}

// Placed samples have intervals, and so has a selected member.
function itemsOf(map, view) {
    const [across, upright] = view.axes;
    return drawn.filter(sample => known(map.position[across][sample]) && isShown(sample) &&
        (chosen.selected.has(sample) || (isPlaced(sample) ? view.placed : view.members)))
        .map(id => {
            const selected = chosen.selected.has(id);
            const barred = view.intervals && isPlaced(id) ||
                selected && (view.intervals || chosen.selected.size <= MOST_NAMED);
            return { id, selected, x: map.position[across][id], y: map.position[upright][id],
                dx: barred ? halfInterval(map, across, id) : 0,
                dy: barred ? halfInterval(map, upright, id) : 0 };
        });
}

function pointsOf(plot, map, view, items) {
    const lines = ({ sample }) => sampleLines(map, view.axes, sample);
    const light = (layer, point) => drawIntervals(layer, [point],
        { "stroke": INK, "stroke-width": 1.8, "clip-path": plot.clip });
    const reach = (place, d, sample) =>
        Math.abs(place(halfInterval(map, view.axes[d], sample)) - place(0));
    return items.map(({ id, x, y, dx, dy, selected }) => ({ sample: id, selected, lines, light,
        x: plot.x(x), y: plot.y(y), dx: reach(plot.x, 0, id), dy: reach(plot.y, 1, id),
        barred: dx + dy > 0, group: groupOf(id) })).filter(({ x, y }) => holds(plot.box, x, y));
}

// The given centre, or else the sample nearest to the middle of those in view.
function anchorOf(plot, map, view, [group, points]) {
    const centre = map.centres && map.centres[group.index];
    if (centre)
        return { group, x: plot.x(centre[view.axes[0]]), y: plot.y(centre[view.axes[1]]) };
    const [x, y] = ["x", "y"].map(side => quantile(points.map(point => point[side]), 0.5));
    const away = point => Math.hypot(point.x - x, point.y - y);
    return points.reduce((best, point) => away(point) < away(best) ? point : best);
}

function drawCentres(drawing, plot, anchors) {
    const layer = add(plot.inside, "g", { class: "centres" });
    for (const { x, y, group } of anchors.filter(each => holds(plot.box, each.x, each.y))) {
        const faded = chosen.selected.size && !group.samples.some(s => chosen.selected.has(s));
        const centre = mark(layer, group, x, y, anchors.length > 40 ? 3.4 : 5, true);
        centre.setAttribute("data-group", group.name);
        centre.setAttribute("opacity", faded ? 0.3 : 1);
        drawing.targets.push({ x, y, samples: group.samples, title: group.name,
            lines: () => [group.name, `The centre of ${some(group.size, "sample")}`] });
    }
}

// Points on a sample's interval, for labels to keep off.
const alongInterval = ({ x, y, dx, dy }) => range(101).map(i => i / 50 - 1)
    .flatMap(share => [{ x: x + share * dx, y }, { x, y: y + share * dy }]);

function drawMap(drawing, plot, view, map, items) {
    const points = pointsOf(plot, map, view, items), { classOf } = colouring();
    const selected = points.filter(point => point.selected);
    drawSamples(plot, points, classOf, Boolean(map.centres));
    points.forEach(({ sample }) => drawing.drawn.add(classOf(sample)));
    drawing.targets = drawing.targets.concat(points);

    const anchors = byClass(points, groupOf).filter(([group]) => group.named)
        .map(each => anchorOf(plot, map, view, each));
    const marked = map.overlay ? map.overlay(plot, view) : [];
    if (map.centres)
        drawCentres(drawing, plot, anchors);
    const named = chosen.selected.size > MOST_NAMED ? [] : selected;
    for (const { x, y } of named) {
        add(plot.over, "circle", { "class": "found", "cx": x, "cy": y, "r": 8, "fill": "none",
            "stroke": INK, "stroke-width": 1.5 });
    }
    const ofSelection = new Set(selected.map(point => point.group));
    placeLabels(plot, [
        ...[...named.map(({ x, y, sample }) => ({ x, y, text: nameOf(sample), ringed: true })),
            ...marked].map(label => ({ ...label, colour: INK, needed: true })),
        ...anchors.filter(({ group }) => view.labels && !marked.some(m => m.text === group.name))
            .sort((a, b) => ofSelection.has(b.group) - ofSelection.has(a.group))
            .map(anchor => groupLabel(anchor.group, anchor, colouring() !== byGroup)),
    ], points.concat(named.flatMap(alongInterval).filter(({ x, y }) => holds(plot.box, x, y))));
}

function mapOptions(maps, view) {
    return [
        colourings.length > 1 && menu("Colour by", "colour", colourings.map(each => each.name),
            () => chosen.colouring, i => choose({ colouring: i })),
        namedGroups.length > 0 && viewOption(view, "Labels", "labels"),
        bothRoles && viewOption(view, "Members", "members"),
        bothRoles && viewOption(view, "Placed", "placed"),
        placedCount > 0 && maps[0].error && viewOption(view, "Intervals", "intervals"),
    ];
}

function hidingButtons() {
    const hide = classes => () => choose({ hidden: new Set(classes()) });
    return (groups.length > 1 || colourings.length > 1) && html("span", { class: "switches" },
        button("Show all", hide(() => []), "all"),
        button("Hide all", hide(() => colouring().classes), "none"));
}

function mapKeys(maps, view) {
    const placed = placedCount > 0 && view.placed;
    return [
        bothRoles && view.members && ["Member: built the axes", keyMark(3.2, false)],
        placed && ["Placed on the axes", keyMark(4, true)],
        placed && maps[0].error && view.intervals &&
            ["95% interval", stroke(SOFT_INK, { "stroke-width": 1 })],
        maps[0].centres && groups[0].named && ["Group centre", keyMark(5, true)],
        ...maps[0].keys || [],
    ];
}

// A map is {title, axes, position} and perhaps {error, centres, describe(sample), keys,
// overlay(plot, view)}, which draws and returns its labels.
export function mapFigure(spec, maps) {
    scatter({
        ...spec,
        id: "map",
        help: "Click a sample to select it, and shift-click to add more. Click a legend's entry " +
            "to hide it, or shift-click to see it alone.",
        footnote: isThinned && `${counted(drawn.length)} of ${counted(data.samples.total)} ` +
            "samples are drawn: crowded groups are thinned at random; small groups and outliers " +
            "are kept.",
        view: { members: true, placed: true, intervals: placedCount <= MOST_INTERVALS,
            labels: Boolean(maps[0].centres) || groups.length <= MOST_LABELLED },
        legend: colouring,
        samplesOf: sample => [sample],
        options: view => mapOptions(maps, view),
        buttons: hidingButtons(),
        keys: view => mapKeys(maps, view),
        panels: maps.map(withTwoAxes).map(map => ({
            ...map,
            items: view => itemsOf(map, view),
            draw: (drawing, plot, view, items) => drawMap(drawing, plot, view, map, items),
        })),
    });
}

export function placedTable() {
    const samples = everyone.filter(sample => roleOf(sample) !== "member"), [map] = data.maps;
    if (samples.length === 0)
        return;
    samplesTable({
        id: "placed",
        title: "Samples that did not build the axes",
        caption: "A placed sample was fitted to the members' axes, and an unplaced one has no " +
            "position. The role gives the reason." +
            (map.error ? " SE is the standard error that comes from a sample's calls." : "") +
            (isComplete ? "" : " The page holds only some of them; the map's table has all."),
        order: { head: errorHead(map, 0), direction: -1 },
    }, samples);
}
