// The size of the loadings along the genome, a strip for each axis.
import { axisSets } from "./controls.js";
import { add, write } from "./dom.js";
import { figure } from "./figure.js";
import { binName, genomeAxis } from "./genome.js";
import { keyAt, swatch } from "./legend.js";
import { clamp, counted, extent, figures, range, some } from "./numbers.js";
import { frame, scale, ticksOf } from "./plot.js";
import { ACCENT, BLUES, GREYS, moveTo } from "./symbols.js";

const STRIP_HEIGHT = 84, STRIP_GAP = 18, LEAST_GAP = 3;
const FLAGGED = { dark: ACCENT, light: "#eab08a" }, LEFT_OUT = "#f7e6a1";

function binLines(loadings, part, bin, a) {
    return [
        binName(loadings, part, bin),
        some(loadings.markers[bin], "marker"),
        `PC${a + 1}: largest ${figures(loadings.largest[a][bin])}, ` +
            `root mean square ${figures(loadings.typical[a][bin])}`,
    ];
}

const regionsOf = (loadings, a) => loadings.regions.filter(region => region.axes.includes(a + 1));

// Where the regions that cleaning left out lie, as {region, from, to} in bins.
function gapsOf({ regions, chromosomes, first, last }) {
    return regions.filter(region => region.left_out).flatMap(region => chromosomes
        .filter(part => part.by_position && part.name === region.chromosome)
        .map(({ start, bins }) => {
            const place = scale([first[start], last[start + bins - 1]], start, start + bins);
            const [from, to] = [region.first, region.last]
                .map(position => clamp(place(position), start, start + bins));
            return { region, from, to };
        }));
}

function drawGap(drawing, plot, { region, from, to }) {
    const width = Math.max(plot.x(to) - plot.x(from), LEAST_GAP);
    const box = { ...plot.box, left: plot.x((from + to) / 2) - width / 2, width };
    add(plot.over, "rect", { class: "left-out", x: box.left, y: box.top, width, height: box.height,
        fill: LEFT_OUT });
    drawing.targets.push({ box, lines: () => [
        `${region.chromosome}: ${counted(region.first)} to ${counted(region.last)}`,
        `Left out: its ${some(region.markers, "marker")} carried an axis`] });
}

function drawStrip(drawing, plot, loadings, a) {
    const width = plot.x(1) - plot.x(0), regions = regionsOf(loadings, a);
    const drawBins = (bins, shades) => [loadings.largest[a], loadings.typical[a]]
        .forEach((values, layer) => add(plot.inside, "path", {
            class: layer ? "typical" : "largest",
            fill: layer ? shades.dark : shades.light,
            d: bins.map(bin => `${moveTo(plot.x(bin), plot.y(values[bin]))}` +
                `H${plot.x(bin + 1).toFixed(1)}V${plot.y(0)}H${plot.x(bin).toFixed(1)}z`).join(""),
        }));
    loadings.chromosomes.forEach((part, c) => {
        const bins = range(part.bins).map(i => part.start + i)
            .filter(bin => loadings.markers[bin] > 0);
        const flagged = bin => regions.some(({ chromosome, first, last }) => part.by_position &&
            chromosome === part.name && loadings.last[bin] >= first && loadings.first[bin] <= last);
        drawBins(bins.filter(bin => !flagged(bin)), c % 2 ? GREYS : BLUES);
        if (bins.some(flagged))
            drawBins(bins.filter(flagged), FLAGGED);
        drawing.targets.push(...bins.map(bin => ({
            box: { ...plot.box, left: plot.x(bin), width },
            lines: () => binLines(loadings, part, bin, a),
        })));
    });
}

function drawLoadings(drawing, loadings, axes) {
    const width = drawing.width - 62 - 46;
    const domain = [0, 1.05 * extent(axes.flatMap(a => extent(loadings.largest[a])))[1]];
    const bottom = 8 + axes.length * (STRIP_HEIGHT + STRIP_GAP) - STRIP_GAP;
    const across = genomeAxis(loadings, width, 40);
    axes.forEach((a, strip) => {
        const top = 8 + strip * (STRIP_HEIGHT + STRIP_GAP), last = strip === axes.length - 1;
        const plot = frame(drawing.svg, { left: 62, top, width, height: STRIP_HEIGHT },
            last ? across : { domain: across.domain, ticks: [] },
            { domain, ticks: ticksOf(domain, 3.5), grid: true });
        drawStrip(drawing, plot, loadings, a);
        gapsOf(loadings).forEach(gap => drawGap(drawing, plot, gap));
        write(plot.over, 62 + width + 8, top + STRIP_HEIGHT / 2, `PC${a + 1}`,
            { "size": 13, "font-weight": "bold" });
    });
    write(drawing.svg, 10, (bottom + 8) / 2, "Size of loading",
        { size: 13, anchor: "middle", turn: -90 });
    return 4 + keyAt(drawing, bottom + 48, [
        ["Largest in a bin", swatch(BLUES.light)],
        ["Root mean square", swatch(BLUES.dark)],
        axes.some(a => regionsOf(loadings, a).length) && ["Region that carries the axis",
            swatch(ACCENT)],
        gapsOf(loadings).length > 0 && ["Region left out", swatch(LEFT_OUT)],
    ]);
}

export function loadingsFigure(given) {
    const loadings = { ...given.bins, ...given };
    const sets = axisSets(loadings.largest.length);
    figure({
        id: "loadings",
        title: "Loadings",
        caption: "How much each stretch of the genome contributes to an axis. Population " +
            "structure draws on the whole genome. A lone peak points to one region, such as an " +
            "inversion or a block of linked markers.",
        controls: [[sets.menu]],
        follows: true,
        draw: drawing => drawLoadings(drawing, loadings, sets.shown()),
    });
}
