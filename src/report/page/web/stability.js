// The figures of `sensitivity`.
import { byGroup } from "./colouring.js";
import { data, namedGroups } from "./data.js";
import { INK, SOFT_INK, add, html, rule, write } from "./dom.js";
import { figure } from "./figure.js";
import { groupLabel, placeLabels } from "./labels.js";
import { DASHED, keyAt, stroke } from "./legend.js";
import { MOST_LABELLED, jitter, keyMark, mapFigure } from "./map.js";
import { counted, degrees, extent, figures, known, percent, range, some } from "./numbers.js";
import { GUTTER, axisTicks, frame, holds } from "./plot.js";
import { SPREAD_AXIS, scatter, viewOption } from "./scatter.js";
import { allSelected, chosen } from "./state.js";
import { ACCENT, GREY, STRONG, darker, mark, moveTo, outline } from "./symbols.js";
import { table } from "./table.js";

function withInterval([low, middle, high], text) {
    return html("span", {}, text(middle),
        known(low) && html("small", { class: "below" }, `${text(low)} to ${text(high)}`));
}

// The ends of an axis that runs within the groups mean little, so its share between them is told.
function endsCell(ends) {
    return !ends ? "–" : html("span", {}, ends.groups.join(" ↔ "),
        html("small", { class: "below" }, `${percent(ends.between, 0)} between groups`));
}

function verdictTable({ axes, stable, noise_removed: withoutNoise }) {
    table({
        id: "verdicts",
        title: "Verdicts",
        first: axes.length,
        caption: "The turn is the angle from a sampled axis to the weighted axis of the same " +
            "rank, with its 95% interval. An axis is lost if the target no longer has its " +
            `contrast. Otherwise it is stable up to ${stable}°, and unclear up to about the turn ` +
            "that chance gives. Beyond that it is reordered if its best match lies within " +
            `${stable}°, and otherwise rotated. Strength is the weighted eigenvalue over ` +
            `the sampled one${withoutNoise ? ", both without the samples' own noise" : ""}. ` +
            "Ends are the groups that lie farthest apart on an axis above noise; they describe " +
            "it only if most of its variance lies between groups.",
    }, [
        { head: "Axis", cell: axis => html("b", {}, `PC${axes.indexOf(axis) + 1}`) },
        { head: "Verdict",
            cell: ({ verdict }) => html("span", { class: `tag ${verdict}` }, verdict) },
        { head: "Turn", numeric: true, cell: axis => withInterval(axis.angle, degrees) },
        { head: "By chance", numeric: true, cell: axis => degrees(axis.control) },
        { head: "Strength", numeric: true,
            cell: axis => withInterval(axis.strength, ratio => figures(ratio)) },
        { head: "Best match", numeric: true,
            cell: axis => axis.match ? `PC${axis.match} at ${degrees(axis.matched_angle)}` : "–" },
        ...namedGroups.length === 0 ? [] : [
            { head: "Ends as sampled", cell: axis => endsCell(axis.sampled_ends) },
            { head: "Ends when weighted", cell: axis => endsCell(axis.target_ends) },
        ],
    ], axes);
}

function drawSwarm(parent, plot, angles, x, width, colour) {
    const layer = add(parent, "g", { "fill": colour, "fill-opacity": 0.45 });
    const dots = Array.from(angles).filter(known).map((angle, i) =>
        moveTo(x + width * jitter(i), plot.y(angle)) + outline(0, 1.4));
    for (let i = 0; i < dots.length; i += 10)
        add(layer, "path", { d: dots.slice(i, i + 10).join("") });
    return layer;
}

const weightedMark = (parent, x, y) => mark(parent, { colour: ACCENT, shape: 3 }, x, y, 4.2);

function drawAxisAngles(plot, axis, middle, width) {
    const layer = add(plot.over, "g", { class: "axis", opacity: axis.verdict === "noise" && 0.45 });
    const bar = (x, angle, colour) => known(angle) && rule(layer, x - 0.65 * width, plot.y(angle),
        x + 0.65 * width, plot.y(angle), colour, { "stroke-width": 2 });
    const left = middle - 1.25 * width, right = middle + 1.25 * width;
    drawSwarm(layer, plot, axis.controls, left, width, GREY).classList.add("control-angles");
    bar(left, axis.control, SOFT_INK);
    drawSwarm(layer, plot, axis.replicates, right, width, STRONG).classList.add("replicate-angles");
    bar(right, axis.drawn[1], darker(STRONG, 0.4));
    const [low, angle, high] = axis.angle;
    if (known(low))
        rule(layer, middle, plot.y(low), middle, plot.y(high), ACCENT, { "stroke-width": 1.5 });
    if (known(angle))
        weightedMark(layer, middle, plot.y(angle)).classList.add("weighted");
}

function drawAngles(drawing, { axes, stable }) {
    const box = { left: GUTTER, top: 10, width: drawing.width - GUTTER - 10, height: 300 };
    const pitch = box.width / axes.length, worded = pitch >= 56;
    const ticks = pitch >= 34 ? axes.map((_, a) => [a + 1, `PC${a + 1}`])
        : axisTicks(axes.length, box.width);
    const plot = frame(drawing.svg, box,
        { domain: [0.5, axes.length + 0.5], ticks, label: pitch < 34 && "PC" },
        { domain: [-2, 92], ticks: range(7).map(i => [15 * i, `${15 * i}°`]), grid: true,
            label: "Turn of the axis" });
    rule(plot.inside, box.left, plot.y(stable), box.left + box.width, plot.y(stable), INK, DASHED);
    axes.forEach((axis, a) => {
        drawAxisAngles(plot, axis, plot.x(a + 1), Math.min(0.2 * pitch, 30));
        if (worded) {
            write(plot.over, plot.x(a + 1), box.top + box.height + 29, axis.verdict,
                { size: 11, anchor: "middle" });
        }
        drawing.targets.push({
            box: { ...box, left: plot.x(a + 0.5), width: pitch },
            lines: () => [`PC${a + 1}: ${axis.verdict}`, `Weighted: ${degrees(axis.angle[1])}`,
                `By chance: up to ${degrees(axis.control)}`,
                `Balanced draws: median ${degrees(axis.drawn[1])}`],
        });
    });
    const swarm = colour => (parent, x, y) => mark(parent, { colour, shape: 0 }, x, y, 2.5);
    const top = worded || pitch < 34 ? 356 : 342;
    return 4 + keyAt(drawing, top, [
        ["Controls, with 95th percentile", swarm(GREY)],
        ["Weighted, with 95% interval", weightedMark],
        ["Balanced draws, with median", swarm(STRONG)],
        [`Stable up to ${stable}°`, stroke(INK, { ...DASHED, "stroke-width": 1 })],
    ]);
}

// Each group's centre, draws and range, so that the frame holds them all.
function spreadItems(view, centres, list) {
    const [across, upright] = view.axes.map(a => centres[a]), listed = across.centre.length;
    return list.filter(group => !chosen.hidden.has(group)).flatMap(({ index: id, samples }) => {
        const selected = allSelected(samples);
        const item = (xs, ys, i) => ({ id, selected, x: xs[i], y: ys[i] });
        return [item(across.centre, upright.centre, id),
            ...[0, 1].map(end => item(across.ends[end], upright.ends[end], id)),
            ...range(across.cloud.length / listed)
                .map(i => item(across.cloud, upright.cloud, i * listed + id))];
    }).filter(({ x, y }) => known(x + y));
}

function drawSpread(drawing, plot, view, centres, list) {
    const [across, upright] = view.axes.map(a => centres[a]), listed = across.centre.length;
    const at = (field, i) => ({ x: plot.x(across[field][i]), y: plot.y(upright[field][i]) });
    const shown = list.filter(group => !chosen.hidden.has(group)), points = [];
    const selected = shown.filter(group => allSelected(group.samples));
    const layers = ["clouds", "intervals", "centres"]
        .map(name => add(plot.inside, "g", { class: name }));
    for (const group of shown) {
        const opacity = selected.length > 0 && !selected.includes(group) && 0.22;
        const [clouds, bars, marks] = layers.map(layer => add(layer, "g", { opacity }));
        const g = group.index, middle = at("median", g), centre = at("centre", g);
        const cloud = range(across.cloud.length / listed).map(i => at("cloud", i * listed + g))
            .filter(({ x, y }) => holds(plot.box, x, y));
        add(clouds, "path", { "fill": group.colour, "fill-opacity": 0.45,
            "d": cloud.map(({ x, y }) => moveTo(x, y) + outline(0, 1.6)).join("") });
        if (known(middle.x + middle.y)) {
            const [x1, x2] = across.ends.map(end => plot.x(end[g]));
            const [y1, y2] = upright.ends.map(end => plot.y(end[g]));
            rule(bars, centre.x, centre.y, middle.x, middle.y, darker(group.colour, 0.4),
                { "stroke-width": 0.7, "stroke-dasharray": "1.5 1.5" });
            rule(bars, x1, middle.y, x2, middle.y, darker(group.colour, 0.4));
            rule(bars, middle.x, y1, middle.x, y2, darker(group.colour, 0.4));
        }
        points.push(...[...cloud, centre].map(point => ({ ...point, group })));
        if (cloud.length > 0 || holds(plot.box, centre.x, centre.y))
            drawing.drawn.add(group);
        if (!holds(plot.box, centre.x, centre.y))
            continue;
        mark(marks, group, centre.x, centre.y, 3.4, true).setAttribute("data-group", group.name);
        const line = a => `PC${a + 1} ${figures(centres[a].centre[g])}; draws from ` +
            extent(centres[a].ends.map(end => end[g])).map(end => figures(end)).join(" to ");
        drawing.targets.push({ ...centre, samples: group.samples, title: group.name,
            lines: () => [group.name, ...view.axes.filter(a => !centres[a].filler).map(line)] });
    }
    if (view.labels)
        placeLabels(plot, shown.map(group => groupLabel(group, at("centre", group.index))), points);
}

function spreadFigure({ centres: given, replicates }) {
    const list = namedGroups.filter(group => known(given[0].centre[group.index]));
    const places = Array.from(given[0].centre, (_, g) => -data.groups[g].place);
    const filler = { filler: true, centre: places, median: places, ends: [places, places],
        cloud: Array.from(given[0].cloud, (_, i) => places[i % places.length]) };
    const flat = given.length === 1, centres = flat ? [...given, filler] : given;
    const dots = given[0].cloud.length / places.length;
    scatter({
        id: "centres",
        title: "Spread of the centres",
        caption: `Where each group's centre falls in ${some(replicates, "balanced draw")}, on ` +
            "the weighted axes. A wide spread means that the group's position depends on who is " +
            "drawn. A small draw finds the axes less well, so its centres tend to lie nearer to " +
            "0 than the weighted ones." +
            (dots < replicates ? ` Dots show the first ${dots} draws.` : ""),
        legend: () => ({ ...byGroup, classes: list }),
        samplesOf: id => data.groups[id].samples,
        options: view => [viewOption(view, "Labels", "labels")],
        view: { labels: list.length <= MOST_LABELLED },
        keys: () => [["Weighted centre", keyMark(3.4, true)], ["One draw", keyMark(1.6, false)],
            ["95% of the draws", stroke(SOFT_INK, { "stroke-width": 1 })]],
        panels: [{
            axes: [...data.maps[1].axes, ...flat ? [SPREAD_AXIS] : []],
            items: view => spreadItems(view, centres, list),
            draw: (drawing, plot, view) => drawSpread(drawing, plot, view, centres, list),
        }],
    });
}

export function stabilityFigures(stability) {
    mapFigure({
        title: "Three views",
        caption: "The same markers and scaling throughout; only the mixture differs. The third " +
            `map has the ${counted(stability.drawn)} people of the first draw, with its axes ` +
            "matched to the weighted ones." + (data.maps[1].axes.some(axis => axis.reversed)
            ? " An axis marked “reversed” is drawn from high to low, so that it points the " +
              "sampled axis's way and keeps the values of the tables." : ""),
        shared: true,
    }, data.maps);
    verdictTable(stability);
    figure({
        id: "angles",
        title: "Turns against chance",
        caption: "How far each sampled axis turns under weighting and in each balanced draw. " +
            "Controls resample people within their groups, and show what chance alone does to " +
            "the weighted axis. A draw's turn also holds the noise of its few people, so it runs " +
            "higher." + (stability.axes.some(axis => axis.verdict === "noise")
            ? " Pale axes are not above noise." : ""),
        draw: drawing => drawAngles(drawing, stability),
    });
    if (namedGroups.length > 0)
        spreadFigure(stability);
}
