// The figures of `ancestry`.
import { data, drawn, groups, isOutlier, nameOf, namedGroups } from "./data.js";
import { FAINT, INK, SOFT_INK, add, paragraph, rule, shorten, widest, widthOf, write }
    from "./dom.js";
import { figure } from "./figure.js";
import { keyAt, swatch } from "./legend.js";
import { mapFigure } from "./map.js";
import { clamp, counted, known, percent, range, total } from "./numbers.js";
import { GUTTER, frame } from "./plot.js";
import { drawRows, rowsOf } from "./rows.js";
import { addNote, addSampleColumns, numberColumn } from "./samples.js";
import { chosen } from "./state.js";
import { PALETTE, darker, inkOn, mark } from "./symbols.js";
import { table, withSymbol } from "./table.js";

// In pixels.
const BAND_HEIGHT = 110, BLOCK_GAP = 4, LEAST_BLOCK = 12, LEAST_BAR = 2, WIDEST_BAR = 24;
const MOST_BARS = 2000, MOST_FAR_GROUPS = 8;
const FAR = "far from every mix: no shares";

// A source has its group's colour, unless an earlier source has that too.
function sourceColours(sources) {
    const spare = [...PALETTE, ...PALETTE.map(colour => darker(colour, 0.45))], used = [];
    for (const { name } of sources) {
        const own = namedGroups.filter(group => group.name === name).map(group => group.colour);
        used.push([...own, ...spare].find(colour => !used.includes(colour)) ||
            spare[used.length % spare.length]);
    }
    return used;
}

function shareLines(sources, shares) {
    if (!known(shares[0]))
        return [FAR];
    return sources.map(({ name }, s) => shares[s] >= 0.0005 && `${percent(shares[s], 1)} ${name}`);
}

function sourceKey(drawing, { sources, colours }, anyFar) {
    return keyAt(drawing, 2, [
        ...sources.map(({ name }, s) => [name, swatch(colours[s])]),
        anyFar && ["Far from every mix", swatch(FAINT)],
    ]);
}

// The groups in view, by their main source and then by its share.
function inOrder(rows, { means }) {
    const rank = ({ index }) => {
        const mean = means[index] || [], most = Math.max(...mean.filter(known));
        return known(most) ? mean.indexOf(most) + 1 - most : Number.MAX_VALUE;
    };
    return rows.filter(group => !chosen.hidden.has(group)).sort((a, b) => rank(a) - rank(b));
}

// Like rowsOf. Many groups without any shares would crowd out the rest, and are only counted.
function fittedRows(list, { fitted }) {
    const rest = list.filter(group => fitted[group.index] !== 0), far = list.length - rest.length;
    if (far <= MOST_FAR_GROUPS)
        return rowsOf(list);
    const [rows, cut] = rowsOf(rest);
    return [rows, ` Left out are ${counted(far)} groups in which no sample has shares.${cut}`];
}

const shareText = share => percent(share, 1);
const fittedText = (fitted, { index, size }) =>
    fitted[index] < size ? `${counted(fitted[index])} of ${counted(size)}` : counted(size);

function groupSharesFigure(ancestry) {
    const { sources, colours, means, fitted } = ancestry;
    const [rows, cut] = fittedRows(namedGroups, ancestry);
    const tail = { head: "Samples", text: group => fittedText(fitted, group) };
    const isFar = group => !known(means[group.index][0]);

    function drawRow({ x, over }, group, y, height) {
        const bar = (from, share, fill) => add(over, "rect", { x: x(from), y: y - 0.42 * height,
            width: x(share) - x(0), height: 0.84 * height, fill, stroke: "#fff" });
        if (isFar(group)) {
            bar(0, 1, FAINT);
            return;
        }
        means[group.index].forEach((share, s, mean) => {
            const from = total(mean.slice(0, s)), text = percent(share, 0);
            bar(from, share, colours[s]);
            if (widthOf(text, 11) + 4 < x(share) - x(0)) {
                write(over, x(from + share / 2), y, text,
                    { size: 11, anchor: "middle", fill: inkOn(colours[s]), class: "share" });
            }
        });
    }

    figure({
        id: "shares",
        title: "Shares by group",
        caption: "The mean shares of each group's samples, over those that have shares. A " +
            `group has none if over half of it lies far from every mix of the sources.${cut}`,
        follows: true,
        draw(drawing) {
            const shown = inOrder(rows, ancestry);
            return drawRows(drawing, sourceKey(drawing, ancestry, shown.some(isFar)), shown, {
                axis: { domain: [0, 1], unit: "%", label: "Mean share", grid: false },
                tail,
                drawRow,
                lines: group => shareLines(sources, means[group.index]),
            });
        },
    });
}

function groupSharesTable({ sources, means, fitted }) {
    table({
        id: "means",
        title: "Mean shares",
        caption: "The numbers behind the bars, for every group.",
        samplesOf: group => group.samples,
        titleOf: group => group.name,
    }, [
        { head: "Group", cell: withSymbol, value: group => group.name },
        { ...numberColumn("Samples with shares", group => fitted[group.index]),
            cell: group => fittedText(fitted, group) },
        ...sources.map(({ name }, s) =>
            numberColumn(`Share of ${name}`, group => means[group.index][s], shareText)),
    ], [...namedGroups].sort((a, b) => known(means[b.index][0]) - known(means[a.index][0])));
}

// A group's samples in order of its main source. Of more than `most`, those at even steps stand
// for the rest, and a few selected ones are added.
function barsOf(group, { share }, most) {
    const samples = group.samples.filter(sample => !isOutlier(sample));
    const sums = share.map(column => total(samples.map(sample => column[sample] || 0)));
    const main = share[sums.indexOf(Math.max(...sums))];
    const rank = sample => known(main[sample]) ? main[sample] : -1;
    const descending = list => list.sort((a, b) => rank(b) - rank(a));
    const selected = group.samples.filter(sample => chosen.selected.has(sample));
    const added = selected.length <= most / 4 ? selected : [];
    const count = samples.length <= most ? samples.length : most - added.length;
    descending(samples);
    return descending([...new Set([...added,
        ...range(count).map(i => samples[Math.floor((i + 0.5) * samples.length / count)])])]);
}

// Each group is a block of bars, and blocks wrap into bands of width `room`.
function bandsOf(list, ancestry, room) {
    let most = Math.floor((room - BLOCK_GAP) / LEAST_BAR);
    while (most > 8 && total(list.map(group => Math.min(group.size, most))) > MOST_BARS)
        most--;
    const blocks = list.map(group => ({ group, samples: barsOf(group, ancestry, most) }));
    const spare = room - 1 - list.length * (LEAST_BLOCK + BLOCK_GAP);
    const bar = clamp(spare / total(blocks.map(block => block.samples.length)), LEAST_BAR,
        WIDEST_BAR);
    const bands = [];
    let used = Infinity;
    for (const block of blocks) {
        const width = Math.max(LEAST_BLOCK, bar * block.samples.length);
        if (used + BLOCK_GAP + width > room) {
            bands.push([]);
            used = 0;
        }
        bands[bands.length - 1].push({ ...block, left: GUTTER + used + BLOCK_GAP, width });
        used += BLOCK_GAP + width;
    }
    return bands;
}

// Each source is one outline, laid over those above it, so that no seams show between samples.
function drawBlock(drawing, plot, { sources, colours, share }, { group, left, width, samples }) {
    const { top, height } = plot.box, step = width / samples.length;
    const block = add(plot.over, "g", { "class": "block", "data-group": group.name });
    const sharesOf = sample => share.map(column => column[sample]);
    add(block, "rect", { x: left, y: top, width, height, fill: FAINT });
    for (const s of range(sources.length).reverse()) {
        const steps = samples.map((sample, i) => {
            const reached = clamp(total(sharesOf(sample).slice(0, s + 1)) || 0, 0, 1);
            return `V${plot.y(reached).toFixed(1)}H${(left + (i + 1) * step).toFixed(2)}`;
        });
        add(block, "path", { fill: colours[s],
            d: `M${left.toFixed(2)} ${top + height}${steps.join("")}V${top + height}z` });
    }
    const marks = samples.map((sample, i) => chosen.selected.has(sample)
        ? `M${(left + i * step).toFixed(2)} ${top - 7}h${step.toFixed(2)}v5h${-step.toFixed(2)}z`
        : "").join("");
    if (marks)
        add(plot.over, "path", { class: "selected", d: marks, fill: INK });
    samples.forEach((sample, i) => drawing.targets.push({
        sample,
        box: { left: left + i * step, top, width: step, height },
        lines: () => [nameOf(sample), group.name, ...shareLines(sources, sharesOf(sample))],
    }));
}

function drawBand(drawing, ancestry, band, top) {
    const plot = frame(drawing.svg, { left: GUTTER, top, width: 0, height: BAND_HEIGHT },
        { domain: [0, 1], ticks: [] }, { domain: [0, 1], unit: "%", label: "Share" });
    const level = band.every(({ group, width }) => widest([group.name], 12) <= width);
    const names = band.map(({ group }) => level ? group.name : shorten(group.name, 190, 11));
    band.forEach((block, i) => {
        drawBlock(drawing, plot, ancestry, block);
        write(plot.over, block.left + block.width / 2, top + BAND_HEIGHT + (level ? 13 : 6),
            names[i], level ? { anchor: "middle" } : { size: 11, anchor: "end", turn: -90 });
    });
    return top + BAND_HEIGHT + (level ? 30 : Math.ceil(widest(names, 11)) + 24);
}

function drawSampleShares(drawing, ancestry, rows) {
    const room = drawing.width - GUTTER - 10, anyFar = ancestry.share[0].some(Number.isNaN);
    const bands = bandsOf(inOrder(rows, ancestry), ancestry, room);
    const bottom = bands.reduce((top, band) => drawBand(drawing, ancestry, band, top),
        sourceKey(drawing, ancestry, anyFar) + 14);
    const partial = bands.flat().some(({ group, samples }) => samples.length < group.size);
    return bottom + (!partial ? 0 : paragraph(drawing.svg, GUTTER, bottom - 6, room,
        "A group with more samples than there is room for shows some of them, at even steps " +
        "through its order.", { size: 11, fill: SOFT_INK, class: "footnote" }));
}

function sampleSharesFigure(ancestry) {
    const [rows, cut] = fittedRows(groups, ancestry);
    figure({
        id: "samples",
        title: "Shares by sample",
        caption: `One bar for each sample, in order of its group's main source.${cut}`,
        help: "Click a bar to select its sample; selected samples have a black mark above.",
        follows: true,
        draw: drawing => drawSampleShares(drawing, ancestry, rows),
    });
}

function sourceMap({ sources, share }) {
    const [map] = data.maps;
    const centre = (parent, x, y) =>
        mark(parent, { colour: "#ffffff", shape: 7 }, x, y, 5.5, true);

    function overlay(plot, view) {
        const middle = plot.box.top + plot.box.height / 2, [across, upright] = view.axes;
        const points = sources.map(({ name, position }) => ({ text: name,
            x: plot.x(position[across]),
            y: map.axes.length > 1 ? plot.y(position[upright]) : middle }));
        const layer = add(plot.inside, "g", { class: "sources" });
        points.forEach((a, s) => points.slice(0, points.length > 6 ? 0 : s).forEach(b =>
            rule(layer, a.x, a.y, b.x, b.y, SOFT_INK, { "stroke-width": 0.8 })));
        points.forEach(({ x, y }) => centre(layer, x, y));
        return points;
    }

    mapFigure({
        title: "The map behind the shares",
        caption: "A sample's shares are those of the nearest point between the sources. They " +
            "describe its position, and are no model of descent." +
            (share[0].some(Number.isNaN) ? " A sample that seems to lie between the sources " +
                "can still have no shares, if it is far from them on another axis." : ""),
    }, [{ ...map, overlay, keys: [["Source", centre]],
        describe: sample => !known(share[0][sample]) ? []
            : shareLines(sources, share.map(column => column[sample])) }]);
}

export function ancestryFigures(given) {
    const ancestry = { ...given, colours: sourceColours(given.sources) };
    addSampleColumns(given.sources.map(({ name }, s) =>
        numberColumn(`Share of ${name}`, sample => given.share[s][sample], shareText)));
    drawn.filter(sample => !known(given.share[0][sample]))
        .forEach(sample => addNote(sample, FAR));
    if (namedGroups.length > 0)
        groupSharesFigure(ancestry);
    sampleSharesFigure(ancestry);
    sourceMap(ancestry);
    if (namedGroups.length > 0)
        groupSharesTable(ancestry);
}
