// The scree and the cumulative variance, each split into between and within groups.
import { data } from "./data.js";
import { add, rule } from "./dom.js";
import { figure } from "./figure.js";
import { DASHED, keyAt, stroke, swatch } from "./legend.js";
import { clamp, correlation, counted, figures, known, pValue, percent, range } from "./numbers.js";
import { GUTTER, axisTicks, frame } from "./plot.js";
import { numberColumn } from "./samples.js";
import { ACCENT, BLUES, GREYS } from "./symbols.js";
import { table } from "./table.js";

function axisLines(axis, a) {
    return [
        `PC${a + 1}`,
        `${percent(axis.proportion)} of the variance; eigenvalue ${figures(axis.eigenvalue, 5)}`,
        known(axis.between) && `${percent(axis.between, 0)} of it between groups`,
        `Rests on about ${counted(axis.people)} people`,
        axis.above_noise ? "Above noise" : "Not above noise",
    ];
}

// A bar is {whole, between, shades, lines}.
function drawBars(drawing, box, bars, { title, label, least = 0 }) {
    const most = Math.max(least, ...bars.map(bar => bar.whole));
    const plot = frame(drawing.svg, box,
        { domain: [0.4, bars.length + 0.6], ticks: axisTicks(bars.length, box.width), label: "PC" },
        { domain: [0, 1.06 * most], unit: "%", grid: true, label }, { title });
    const pitch = plot.x(1) - plot.x(0), width = Math.min(0.72 * pitch, 48);
    bars.forEach(({ whole, between, shades, lines }, a) => {
        const x = plot.x(a + 1) - width / 2;
        const bar = add(plot.inside, "g", { class: "bar" }), { dark, light } = shades;
        for (const [low, high, fill] of [[0, between, dark], [between, whole, light]]) {
            const y = plot.y(high);
            add(bar, "rect", { x, y, width, height: plot.y(low) - y, fill });
        }
        drawing.targets.push({ box: { ...box, left: plot.x(a + 0.5), width: pitch }, lines });
    });
    return plot;
}

// Side by side, or else one above the other.
function twoBoxes(room) {
    const beside = room >= 600, width = (beside ? room / 2 : room) - GUTTER - 18;
    const box = { left: GUTTER, top: 28, width, height: beside ? 250 : 190 };
    return [box, beside ? { ...box, left: room / 2 + GUTTER + 10 } : { ...box, top: 296 }];
}

export function varianceFigure({ axes, noise }) {
    const split = known(axes[0].between);
    const anyNoise = axes.some(axis => !axis.above_noise);
    const scree = axes.map((axis, a) => ({
        whole: axis.proportion,
        between: axis.proportion * (split ? clamp(axis.between, 0, 1) : 1),
        shades: axis.above_noise ? BLUES : GREYS,
        lines: () => axisLines(axis, a),
    }));
    const sums = [];
    scree.forEach((bar, a) => {
        const whole = bar.whole + (a ? sums[a - 1].whole : 0);
        const between = bar.between + (a ? sums[a - 1].between : 0);
        const lines = () => [a ? `PC1 to PC${a + 1}` : "PC1", `${percent(whole)} of the variance`,
            split && `${percent(between)} between groups`];
        sums.push({ whole, between, shades: BLUES, lines });
    });
    figure({
        id: "variance",
        title: "Variance",
        caption: "Each axis's share of the whole variance, and their running sum. The noise " +
            "level is about the most that data of this size and LD would give without any " +
            "structure." + (anyNoise ? " A grey axis can exceed it and still be noise, if it " +
            "rests on a small part of the genome or on a handful of people." : ""),
        draw(drawing) {
            const [box, second] = twoBoxes(drawing.width), { width } = box;
            const plot = drawBars(drawing, box, scree,
                { title: "Each axis", label: "Share of the variance", least: noise });
            rule(plot.over, box.left, plot.y(noise), box.left + width, plot.y(noise), ACCENT,
                { ...DASHED, "class": "noise", "stroke-width": 1.5 });
            drawBars(drawing, second, sums,
                { title: "Cumulative", label: "Share of the variance" });
            return 4 + keyAt(drawing, second.top + second.height + 50, [
                split && ["Between groups", swatch(BLUES.dark)],
                split && ["Within groups", swatch(BLUES.light)],
                anyNoise && ["Not above noise", swatch(split ? GREYS.light : GREYS.dark)],
                [`Noise level, ${percent(noise)}`, stroke(ACCENT, DASHED)],
            ]);
        },
    });
}

export function axesTable({ axes }, cleaning) {
    const shown = data.maps[0].axes;
    const column = (head, values, text) =>
        values && values.some(known) && numberColumn(head, a => values[a], text);
    const own = name => axes.map(axis => axis[name]);
    table({
        id: "axes",
        title: "The axes",
        caption: "“People” is the number of samples that an axis effectively rests on." +
            (own("p_value").some(known) ? " The p-value is the chance that data without further " +
                "structure would give so strong an axis." : ""),
    }, [
        { head: "Axis", cell: a => shown[a].name },
        column("Variance", own("proportion"), share => percent(share, 2)),
        { head: "Above noise", cell: a => (axes[a].above_noise ? "yes" : "no") +
            (shown[a].doubt ? ` (${shown[a].doubt})` : "") },
        column("p-value", own("p_value"), pValue),
        column("Between groups", own("between"), share => percent(share, 0)),
        column("People", own("people"), counted),
        column("Correlation with missing rate", cleaning && cleaning.with_missing, correlation),
        column("Follows the batch", cleaning && cleaning.of_batch, share => percent(share, 0)),
    ], range(shown.length));
}
