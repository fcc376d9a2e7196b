// Each axis against what should not move a sample: its missing rate, and its batch.
import { byBatch, colouring, isShown, missingOf } from "./colouring.js";
import { axisSets } from "./controls.js";
import { data, drawn, isPlaced, isThinned } from "./data.js";
import { INK, SOFT_INK, add, paragraph, rule, widest } from "./dom.js";
import { figure } from "./figure.js";
import { classLegend } from "./legend.js";
import { jitter, sampleLines } from "./map.js";
import { byClass, drawSamples } from "./marks.js";
import { correlation, counted, extent, known, percent, total } from "./numbers.js";
import { GUTTER, frame, padded } from "./plot.js";
import { chosen } from "./state.js";

const LEAST_PANEL = 220, PANEL_HEIGHT = 190, PANEL_PITCH = PANEL_HEIGHT + 76;
const MOST_POINTS = 3000;

// The choice has no period, since batches often alternate in the input.
const atMost = (most, samples) => samples.length <= most ? samples
    : samples.filter((_, i) => i * Math.SQRT2 % 1 < most / samples.length);

function drawPanel(drawing, box, { across, valueOf, remark, overlay }, { samples, few }, a) {
    const [map] = data.maps, position = map.position[a], { name } = map.axes[a];
    const plot = frame(drawing.svg, box, across(samples, box.width),
        { domain: padded(extent(samples.map(sample => position[sample]))), label: name },
        { title: `${name}: ${remark(a)}`, boxed: true });
    const lines = ({ sample }) => sampleLines(map, [a], sample);
    const points = few.map(sample =>
        ({ sample, lines, x: plot.x(valueOf(sample)), y: plot.y(position[sample]) }));
    drawSamples(plot, points, colouring().classOf);
    if (overlay)
        overlay(plot, samples, position);
    drawing.targets = drawing.targets.concat(points);
}

// Placed samples are often far sparser, and would squeeze the members into a corner.
function drawPanels(drawing, against, axes) {
    const samples = drawn.filter(sample => isShown(sample) &&
        (!isPlaced(sample) || chosen.selected.has(sample)));
    const few = [false, true].flatMap(selected =>
        atMost(MOST_POINTS, samples.filter(sample => chosen.selected.has(sample) === selected)));
    const columns = [4, 2, 1].find(count => drawing.width / count >= LEAST_PANEL);
    const pitch = drawing.width / Math.min(columns, Math.max(axes.length, 2));
    axes.forEach((a, i) => drawPanel(drawing, { left: i % columns * pitch + GUTTER,
        top: 28 + Math.floor(i / columns) * PANEL_PITCH, width: pitch - GUTTER - 14,
        height: PANEL_HEIGHT }, against, { samples, few }, a));
    let bottom = Math.ceil(axes.length / columns) * PANEL_PITCH;
    if (few.length < samples.length) {
        bottom += 4 + paragraph(drawing.svg, GUTTER, bottom, drawing.width - GUTTER - 8,
            `${counted(few.length)} samples are drawn.`,
            { size: 11, fill: SOFT_INK, class: "footnote" });
    }
    const classes = byClass(few.map(sample => ({ sample })), colouring().classOf)
        .map(([each, points]) => ({ ...each, size: points.length }));
    // On screen the map's legend serves.
    return bottom + (!drawing.paper ? 0 : 6 + classLegend(drawing, { ...colouring(), classes })
        .draw(GUTTER, bottom, drawing.width - GUTTER - 8));
}

function againstFigure(spec, against) {
    const sets = axisSets(data.maps[0].axes.length);
    figure({
        ...spec,
        help: "The colours are those of the map.",
        controls: [[sets.menu]],
        follows: true,
        draw: drawing => drawPanels(drawing, against, sets.shown()),
    });
}

function batchAxis(width) {
    const { classes } = byBatch, names = classes.map(batch => batch.name);
    const fits = (widest(names, 11) + 4) * classes.length <= width;
    return { domain: [-0.5, classes.length - 0.5], ticks: fits ? [...names.entries()] : [],
        label: fits ? "Batch" : "Batches, in order of name" };
}

function drawBatchMeans(plot, samples, position) {
    const layer = add(plot.inside, "g", { "class": "means", "stroke-width": 1.5 });
    const members = samples.filter(sample => !isPlaced(sample)).map(sample => ({ sample }));
    for (const [{ place }, own] of byClass(members, byBatch.classOf)) {
        const y = plot.y(total(own.map(({ sample }) => position[sample])) / own.length);
        rule(layer, plot.x(place - 0.45), y, plot.x(place + 0.45), y, INK);
    }
}

export function artefactFigures({ with_missing: withMissing, of_batch: ofBatch }) {
    if (withMissing.some(known)) {
        againstFigure({
            id: "missing",
            title: "Axes against the missing rate",
            caption: "Each member's position against its share of missing calls, with their " +
                "correlation r. A slope within the groups suggests that the axis follows the " +
                "quality of the data. A difference between groups may be real, since a diverged " +
                "group often loses more calls.",
        }, {
            across: samples => ({ domain: padded(extent(samples.map(missingOf))), unit: "%",
                label: "Missing calls" }),
            valueOf: missingOf,
            remark: a => `r = ${correlation(withMissing[a])}`,
        });
    }
    if (byBatch && byBatch.classes.length > 1) {
        againstFigure({
            id: "batch",
            title: "Axes against the batch",
            caption: "Each member's position in its batch, with the batch's mean. The " +
                "percentage is the share of the axis that follows the batch, beyond what the " +
                "groups explain. Batches that hold different groups differ for that reason too." +
                (isThinned ? " The means are those of the samples on the map." : ""),
        }, {
            across: (samples, width) => batchAxis(width),
            valueOf: sample => byBatch.classOf(sample).place + 0.7 * jitter(sample),
            remark: a => `${percent(ofBatch[a], 0)} batch`,
            overlay: drawBatchMeans,
        });
    }
}
