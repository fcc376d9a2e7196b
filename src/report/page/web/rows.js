// A row for each group, in as many columns as suit their number.
import { SOFT_INK, add, shorten, widest, write } from "./dom.js";
import { range } from "./numbers.js";
import { frame } from "./plot.js";
import { allSelected } from "./state.js";
import { mark } from "./symbols.js";

const MOST_ROWS = 200, LEAST_COLUMN = 300, SELECTED = "#fdf3d0";

// The largest groups, in the legend's order, and a sentence if some are left out.
export function rowsOf(list) {
    const rows = [...list].sort((a, b) => b.size - a.size).slice(0, MOST_ROWS)
        .sort((a, b) => a.place - b.place);
    return [rows, rows.length < list.length ? ` The ${MOST_ROWS} largest groups are shown.` : ""];
}

// Calls drawRow(plot, group, y, height) for each group. `tail` is {head, text(group)} for a count
// after each row, and lines(group) the row's hint. Returns the bottom.
export function drawRows(drawing, start, list, { axis, tail, drawRow, lines }) {
    const natural = widest(list.map(group => group.name), list.length > 30 ? 11 : 12);
    const columns = Math.min(list.length <= 30 ? 1 : list.length > 80 && natural < 90 ? 3 : 2,
        Math.floor(drawing.width / LEAST_COLUMN));
    const size = columns > 1 ? 11 : 12, line = columns > 1 ? 15 : list.length > 8 ? 21 : 28;
    const pitch = drawing.width / columns;
    const names = Math.min(natural, pitch * (columns > 1 ? 0.5 : 0.4));
    const top = start + 18, after = widest([tail.head, ...list.map(tail.text)], 11) + 10;
    const perColumn = Math.ceil(list.length / columns), indent = Math.max(names + 32, 62);
    for (const column of range(columns)) {
        const part = list.slice(column * perColumn, (column + 1) * perColumn);
        const box = { left: column * pitch + indent, top, width: pitch - indent - after - 14,
            height: part.length * line + 4 };
        const plot = frame(drawing.svg, box, { grid: true, ...axis },
            { domain: [0, 1], ticks: [] });
        const count = (parent, y, text) => write(parent, box.left + box.width + after, y, text,
            { size: 11, anchor: "end", fill: SOFT_INK });
        count(plot.over, top - 9, tail.head);
        part.forEach((group, i) => {
            const y = top + 2 + (i + 0.5) * line;
            const row = { left: column * pitch, top: y - line / 2, width: pitch, height: line };
            if (!drawing.paper && allSelected(group.samples)) {
                drawing.svg.firstChild.after(add(null, "rect", { class: "selected", x: row.left,
                    y: row.top, width: pitch, height: line, fill: SELECTED }));
            }
            const over = add(plot.over, "g", { "class": "row", "data-group": group.name });
            write(over, box.left - 22, y, shorten(group.name, names, size),
                { size, anchor: "end" });
            mark(over, group, box.left - 12, y, 3.6);
            drawRow({ ...plot, over }, group, y, line);
            count(over, y, tail.text(group));
            drawing.targets.push({ box: row, samples: group.samples, title: group.name,
                lines: () => [group.name, ...lines(group)] });
        });
    }
    return top + perColumn * line + 52;
}
