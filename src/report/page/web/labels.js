// Names beside points, where there is room for them.
import { SOFT_INK, add, rule, shorten, widthOf, write } from "./dom.js";
import { clamp, range } from "./numbers.js";
import { holds } from "./plot.js";
import { darker } from "./symbols.js";

const LABEL_GAPS = [7, 13, 21, 32, 46, 62, 80, 105, 135, 170];
const LABEL_CELL = 4, LABEL_TURNS = 12, MOST_LABELS = 150, SEVERAL = Symbol();

// Counts the cells of a box that hold a point, other than those of the group `own`.
function coverage(area, points) {
    const across = Math.ceil(area.width / LABEL_CELL) + 1, holder = new Map();
    const column = x => Math.floor((x - area.left) / LABEL_CELL);
    const row = y => Math.floor((y - area.top) / LABEL_CELL);
    for (const { x, y, group } of points) {
        const cell = row(y) * across + column(x);
        holder.set(cell, holder.has(cell) && holder.get(cell) !== group ? SEVERAL : group);
    }
    return (box, own = null) => {
        let count = 0;
        for (let r = row(box.top - 2); r <= row(box.top + box.height + 2); r++) {
            for (let c = column(box.left - 2); c <= column(box.left + box.width + 2); c++)
                count += holder.has(r * across + c) && holder.get(r * across + c) !== own;
        }
        return count;
    };
}

function overlap(a, b) {
    return a.left < b.left + b.width + 3 && b.left < a.left + a.width + 3 &&
        a.top < b.top + b.height && b.top < a.top + a.height;
}

function candidates({ x, y }, width, height, gaps) {
    return gaps.flatMap(gap => range(LABEL_TURNS).map(turn => {
        const angle = 2 * Math.PI * turn / LABEL_TURNS;
        const dx = Math.cos(angle), dy = Math.sin(angle);
        const end = { x: x + gap * dx, y: y + gap * dy };
        const left = end.x + (clamp(1.5 * dx, -1, 1) - 1) * width / 2;
        const top = end.y + (clamp(1.5 * dy, -1, 1) - 1) * height / 2;
        const path = range(Math.floor(gap / 5)).map(step => ({
            left: end.x - 5 * step * dx, top: end.y - 5 * step * dy, width: 0, height: 0,
        }));
        return { left, top, width, height, gap, end, path };
    }));
}

// A label is `plain` where the marks do not have their groups' colours.
export function groupLabel(group, { x, y }, plain) {
    return { x, y, group, text: group.name, colour: plain ? SOFT_INK : darker(group.colour, 0.4) };
}

// A label is {x, y, text, colour}. Earlier ones choose first, and one without room is left out.
// They keep off each other, each other's anchors and the `points` of other groups, where they would
// mislead. One that is `needed` covers as few as it can, and then has a line to its anchor.
export function placeLabels(plot, labels, points) {
    const area = plot.box, covered = coverage(area, points), taken = [], leaders = [];
    const wanted = labels.filter(({ x, y }) => holds(area, x, y)).slice(0, MOST_LABELS);
    const size = wanted.length > 20 || area.width < 350 ? 10.5 : 12;
    const anchors = wanted.map(({ x, y }) => ({ left: x - 2, top: y - 3, width: 4, height: 6 }));
    const lines = add(plot.over, "g", { "stroke-width": 0.6 });
    const layer = add(plot.over, "g", { class: "labels" });
    for (const label of wanted) {
        const text = shorten(label.text, Math.min(area.width * 0.42, 260), size);
        // Among close anchors, only a leader tells whose name it is.
        const close = wanted.some(other => other !== label &&
            Math.hypot(other.x - label.x, other.y - label.y) < 2 * LABEL_GAPS[0]);
        const reach = area.width / (wanted.length > 40 ? 8 : 4);
        const gaps = LABEL_GAPS.slice(close || label.ringed ? 1 : 0).filter(gap => gap <= reach);
        const free = box => holds(area, box.left - 3, box.top - 2) &&
            holds(area, box.left + box.width + 3, box.top + box.height + 2) &&
            ![taken, anchors, leaders].some(list => list.some(other => overlap(box, other))) &&
            !box.path.some(step => taken.some(other => overlap(step, other)));
        const [best] = candidates(label, widthOf(text, size), size + 1, gaps).filter(free)
            .map(box => ({ ...box, hides: covered(box) }))
            .filter(box => label.needed ? box.hides === 0 || box.gap > LABEL_GAPS[0]
                : covered(box, label.group) === 0)
            .sort((a, b) => a.gap - b.gap + 20 * (a.hides - b.hides));
        if (!best)
            continue;
        taken.push(best);
        leaders.push(...best.path);
        if (best.gap > LABEL_GAPS[0])
            rule(lines, label.x, label.y, best.end.x, best.end.y, label.colour);
        add(layer, "rect", { "x": best.left - 1, "y": best.top, "width": best.width + 2,
            "height": best.height, "rx": 2, "fill": "#fff", "fill-opacity": 0.75 });
        write(layer, best.left, best.top + best.height / 2, text, { size, fill: label.colour });
    }
}
