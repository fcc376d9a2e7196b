// A frame with two scaled axes.
import { FAINT, INK, SOFT_INK, add, rule, widest, write } from "./dom.js";
import { minus, range } from "./numbers.js";

// Room for an upright axis's ticks and label.
export const GUTTER = 62;

export function padded([low, high], share = 0.05) {
    const margin = (high - low) * share || Math.abs(high) * share || 1;
    return [low - margin, high + margin];
}

export function scale([low, high], from, to) {
    const place = value => from + (value - low) / (high - low) * (to - from);
    place.invert = at => low + (at - from) / (to - from) * (high - low);
    return place;
}

// Two or more round values within the domain, as [value, text]. A unit of "%" shows shares as
// percentages.
export function ticksOf([low, high], most, unit = "") {
    const rough = (high - low) / Math.max(most, 2.5), power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough * 0.999);
    const first = Math.ceil(low / step - 1e-9), factor = unit === "%" ? 100 : 1;
    const count = Math.floor(high / step + 1e-9) - first + 1;
    if (count < 2)
        return ticksOf([low, high], most + 1, unit);
    const decimals = Math.max(0, -Math.floor(Math.log10(step * factor) + 1e-9));
    const text = value => decimals > 6 && Math.abs(value) < 1e-4
        ? String(Number(value.toPrecision(10))) : value.toFixed(Math.min(decimals, 20));
    return range(count).map(i => (first + i) * step)
        .map(value => [value, (value ? minus(text(value * factor)) : "0") + unit]);
}

// Ticks for PC1 to PC`count`, which stand at 1 to `count`.
export function axisTicks(count, width) {
    const step = [1, 2, 5, 10, 20, 50, 100, 200].find(each => width * each / count >= 24);
    return range(count).map(a => [a + 1, String(a + 1)])
        .filter(([number]) => number % step === 0 || (number === 1 && step > 2));
}

const widestTick = ticks => widest(ticks.map(([, text]) => text), 11);
const labelSize = (label, room) => widest([label], 13) > room ? 11 : 13;

function drawAcross(parent, box, axis, place) {
    const bottom = box.top + box.height, ticks = add(parent, "g", { class: "x-ticks" });
    const fitting = most => {
        const all = ticksOf(axis.domain, most, axis.unit);
        const room = all.length * (widestTick(all) + 10);
        return room > box.width && most > 2 ? fitting(most - 1) : all;
    };
    for (const [value, text] of axis.ticks || fitting(Math.min(box.width / 50, 10))) {
        if (axis.grid)
            rule(parent, place(value), box.top, place(value), bottom, FAINT);
        rule(ticks, place(value), bottom, place(value), bottom + 4, SOFT_INK);
        write(ticks, place(value), bottom + 14, text,
            { size: 11, anchor: "middle", fill: SOFT_INK });
    }
    if (axis.label) {
        write(parent, box.left + box.width / 2, bottom + 34, axis.label,
            { size: labelSize(axis.label, box.width + 20), anchor: "middle", class: "x-label" });
    }
}

function drawUpright(parent, box, axis, place) {
    const ticks = add(parent, "g", { class: "y-ticks" });
    const all = axis.ticks || ticksOf(axis.domain, Math.min(box.height / 42, 9), axis.unit);
    for (const [value, text] of all) {
        if (axis.grid)
            rule(parent, box.left, place(value), box.left + box.width, place(value), FAINT);
        rule(ticks, box.left - 4, place(value), box.left, place(value), SOFT_INK);
        write(ticks, box.left - 7, place(value), text, { size: 11, anchor: "end", fill: SOFT_INK });
    }
    if (axis.label) {
        const x = Math.max(8, box.left - 20 - Math.max(24, widestTick(all)));
        write(parent, x, box.top + box.height / 2, axis.label, { anchor: "middle", turn: -90,
            size: labelSize(axis.label, box.height + 10), class: "y-label" });
    }
}

function scalesOf({ left, top, width, height }, ...axes) {
    return [[left, left + width], [top + height, top]].map((ends, d) =>
        scale(axes[d].domain, ...axes[d].reversed ? ends.reverse() : ends));
}

let clips = 0;

// An axis is {domain, label, unit, ticks, grid, reversed}. Draw in `inside` to be clipped to the
// box, and in `over` not to be.
export function frame(parent, box, across, upright, { title, boxed } = {}) {
    const { left, top, width, height } = box, panel = add(parent, "g", { class: "panel" });
    const [x, y] = scalesOf(box, across, upright);
    drawAcross(panel, box, across, x);
    drawUpright(panel, box, upright, y);
    const area = { x: left, y: top, width, height }, id = `clip${++clips}`;
    add(add(panel, "clipPath", { id }), "rect", area);
    const inside = add(panel, "g", { "clip-path": `url(#${id})` });
    if (boxed) {
        add(panel, "rect", { ...area, class: "box", fill: "none", stroke: SOFT_INK });
    } else {
        rule(panel, left, top, left, top + height, SOFT_INK);
        rule(panel, left, top + height, left + width, top + height, SOFT_INK);
    }
    if (title)
        write(panel, left, top - 13, title, { "size": 13, "font-weight": "bold", "fill": INK });
    return { x, y, box, clip: `url(#${id})`, inside, over: add(panel, "g") };
}

export function holds(box, x, y) {
    return x >= box.left && x <= box.left + box.width && y >= box.top && y <= box.top + box.height;
}
