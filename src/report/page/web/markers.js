// The Manhattan plot of --scan, and the table of --pairwise-fst.
import { menu } from "./controls.js";
import { data } from "./data.js";
import { add, rule } from "./dom.js";
import { figure } from "./figure.js";
import { binName, genomeAxis } from "./genome.js";
import { DASHED, keyAt, stroke } from "./legend.js";
import { counted, figures, known, minus, pValue, range } from "./numbers.js";
import { GUTTER, frame } from "./plot.js";
import { numberColumn, textColumn } from "./samples.js";
import { ACCENT, BLUES, GREYS, moveTo } from "./symbols.js";
import { table, withSymbol } from "./table.js";

// A run of levels that hold markers is a line with round ends, and a single level a dot.
function columnPath(plot, bin, levels, step) {
    return [...levels.matchAll(/1+/g)].map(({ 0: run, index }) =>
        `${moveTo(plot.x(bin + 0.5), plot.y(index * step))}` +
        `V${plot.y((index + run.length - 1) * step).toFixed(1)}`).join("");
}

function drawScan(drawing, { bins, columns, most, step, limit }) {
    const box = { left: GUTTER, top: 10, width: drawing.width - GUTTER - 16, height: 280 };
    const plot = frame(drawing.svg, box, genomeAxis(bins, box.width, 14),
        { domain: [-0.015 * most, 1.05 * most], grid: true, label: "−log₁₀ p" });
    const layer = add(plot.over, "g", { "class": "markers", "fill": "none", "stroke-width": 3.5,
        "stroke-linecap": "round" });
    bins.chromosomes.forEach((part, c) => {
        const tested = range(part.bins).map(i => part.start + i).filter(bin => columns[bin]);
        add(layer, "path", { stroke: (c % 2 ? GREYS : BLUES).dark,
            d: tested.map(bin => columnPath(plot, bin, columns[bin].levels, step)).join("") });
        for (const bin of tested) {
            const { levels, best } = columns[bin];
            drawing.targets.push({ x: plot.x(bin + 0.5), y: plot.y((levels.length - 1) * step),
                lines: () => [best.id, `p-value ${pValue(best.p_value)}`,
                    `The strongest in ${binName(bins, part, bin)}`] });
        }
    });
    const y = plot.y(-Math.log10(limit));
    rule(plot.over, box.left, y, box.left + box.width, y, ACCENT, { ...DASHED, class: "limit" });
    return 4 + keyAt(drawing, box.top + box.height + 48,
        [[`Bonferroni limit, p = ${pValue(limit)}`, stroke(ACCENT, DASHED)]]);
}

export function scanFigures(scan) {
    figure({
        id: "scan",
        title: "The scan",
        caption: "How unusually each marker follows the axes above noise. A marker above the " +
            "line differs among the populations more than most markers do, as it would under " +
            "selection, in an inversion, or with genotyping errors.",
        draw: drawing => drawScan(drawing, scan),
    });
    table({
        id: "strongest",
        title: "The strongest markers",
        caption: `${data.name}.markers.tsv has every marker.`,
    }, [
        textColumn("Marker", marker => marker.id),
        textColumn("Chromosome", marker => marker.chromosome),
        numberColumn("Position", marker => marker.position, counted),
        numberColumn("Statistic", marker => marker.statistic),
        numberColumn("p-value", marker => marker.p_value, pValue),
        textColumn("Built the axes", marker => marker.used ? "yes" : "no"),
    ], scan.strongest);
}

export function fstTable({ total, pairs: given }) {
    const pairs = given.map(([a, b, fst, se]) =>
        ({ groups: [data.groups[a], data.groups[b]], fst, se }));
    const offered = [...new Set(pairs.flatMap(pair => pair.groups))]
        .sort((a, b) => a.place - b.place);
    const groupColumn = (head, i) =>
        ({ head, cell: pair => withSymbol(pair.groups[i]), value: pair => pair.groups[i].name });
    const columns = [groupColumn("Group", 0), groupColumn("Other group", 1),
        numberColumn("Fst", pair => pair.fst, fst => known(fst) ? minus(fst.toFixed(5)) : "–"),
        numberColumn("SE", pair => pair.se, se => figures(se, 2))];
    let only = 0;
    const narrow = i => {
        only = i;
        show(columns, pairs.filter(pair => i === 0 || pair.groups.includes(offered[i - 1])));
    };
    const show = table({
        id: "fst",
        title: "Fst between groups",
        caption: "Hudson's Fst, with its standard error from a block jackknife." +
            (pairs.length < total ? ` The page lists ${counted(pairs.length)} of the ` +
                `${counted(total)} pairs, among the largest groups.` : ""),
        control: menu("Pairs with", "with", ["any group", ...offered.map(group => group.name)],
            () => only, narrow),
        order: { head: "Fst", direction: -1 },
        samplesOf: pair => pair.groups.flatMap(group => group.samples),
        titleOf: pair => pair.groups.map(group => group.name).join(" and "),
    }, columns, pairs);
}
