// Legends: of a colouring's classes, which the reader can switch, and of other things.
import { SOFT_INK, add, rule, shorten, widest, widthOf, write } from "./dom.js";
import { clamp, counted } from "./numbers.js";
import { choose, chosen } from "./state.js";
import { mark } from "./symbols.js";

const MOST_IN_LEGEND = 200, LEGEND_INDENT = 16, LEGEND_GAP = 18, HEADING = 18, LEAST_COLUMN = 200;

function switchClass(entry, classes, alone) {
    const hidden = new Set([...chosen.hidden, ...alone ? classes : []]);
    if (!hidden.delete(entry))
        hidden.add(entry);
    choose({ hidden });
}

function makeSwitch(element, entry, classes) {
    const flip = event => {
        const section = element.closest("section");
        switchClass(entry, classes, event.shiftKey);
        const same = section.querySelector(`[data-place="${entry.place}"]`);
        if (event.key && same)
            same.focus();
    };
    const attributes = { "role": "switch", "tabindex": 0, "data-place": entry.place,
        "aria-checked": !chosen.hidden.has(entry) };
    Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
    element.addEventListener("click", flip);
    element.addEventListener("keydown", event => {
        if (event.key === "Enter" || event.key === " ") {
            event.preventDefault();
            flip(event);
        }
    });
    add(element, "title", {}, entry.name);
}

// Measures the legend of a colouring; draw(left, top, width) returns its height.
export function classLegend(drawing, { heading, classes }) {
    const listed = [...classes].sort((a, b) => b.size - a.size).slice(0, MOST_IN_LEGEND)
        .sort((a, b) => a.place - b.place);
    const size = listed.length > 40 ? 11 : 12, line = size + (listed.length > 40 ? 4 : 7);
    const count = entry => `(${counted(entry.size)})`, tail = widest(listed.map(count), 11) + 6;
    const natural = LEGEND_INDENT + widest(listed.map(entry => entry.name), size) + tail;

    function drawEntry(parent, entry, x, y, room) {
        const element = add(parent, "g", { class: "entry" }), placed = entry.members === 0;
        if (!drawing.paper) {
            makeSwitch(element, entry, classes);
            add(element, "rect", { x, y: y - line / 2, width: room, height: line, fill: "#fff" });
        }
        mark(element, entry, x + 6, y, 4, placed).setAttribute("fill-opacity", placed ? 0.7 : 1);
        const name = shorten(entry.name, room - LEGEND_INDENT - tail, size);
        add(write(element, x + LEGEND_INDENT, y, name, { size }), "tspan",
            { "dx": 4, "fill": SOFT_INK, "font-size": 11 }, count(entry));
    }

    function draw(left, top, width) {
        const parent = add(drawing.svg, "g", { class: "legend" }), first = top + HEADING;
        const fitting = room => Math.max(1, Math.floor((width + LEGEND_GAP) / (room + LEGEND_GAP)));
        const columns = Math.max(fitting(natural),
            clamp(Math.ceil(listed.length / 20), 1, Math.min(3, fitting(LEAST_COLUMN))));
        const pitch = Math.min((width + LEGEND_GAP) / columns, natural + 2 * LEGEND_GAP);
        const rows = Math.ceil(listed.length / columns), rest = classes.length - listed.length;
        const aside = (y, text) => write(drawing.svg, left, y, text, { size, fill: SOFT_INK });
        if (rows > 0)
            aside(top + 8, heading).classList.add("heading");
        listed.forEach((entry, i) => drawEntry(parent, entry, left + Math.floor(i / rows) * pitch,
            first + (i % rows + 0.5) * line, pitch - LEGEND_GAP));
        if (rest)
            aside(first + (rows + 0.7) * line, `The ${counted(rest)} smallest are not listed.`);
        return HEADING + (rows + (rest ? 1.4 : 0)) * line;
    }
    return { width: natural, height: HEADING + listed.length * line, draw };
}

export const swatch = fill => (parent, x, y) =>
    add(parent, "rect", { x: x - 6, y: y - 5, width: 12, height: 10, fill });
export const stroke = (colour, rest) => (parent, x, y) =>
    rule(parent, x - 8, y, x + 8, y, colour, { "stroke-width": 1.5, ...rest });
export const DASHED = { "stroke-dasharray": "4 3" };

// Entries are [text, draw(parent, x, y)], and flow in lines. Returns the height.
export function key(svg, left, top, width, entries) {
    const parent = add(svg, "g", { class: "key" }), shown = entries.filter(Boolean);
    let x = 0, y = top + 9;
    for (const [whole, draw] of shown) {
        const text = shorten(whole, width - 21), room = 21 + widthOf(text);
        if (x > 0 && (x + room > width || width < 1.5 * LEAST_COLUMN))
            [x, y] = [0, y + 19];
        draw(parent, left + x + 8, y);
        write(parent, left + x + 21, y, text);
        x += room + LEGEND_GAP;
    }
    return shown.length ? y + 10 - top : 0;
}

// A key across the whole drawing. Returns its bottom.
export const keyAt = (drawing, top, entries) =>
    top + key(drawing.svg, 60, top, drawing.width - 68, entries);
