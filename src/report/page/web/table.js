// Tables that sort, say how many rows they show, and share the selection.
import { button } from "./controls.js";
import { add, html } from "./dom.js";
import { section } from "./figure.js";
import { byName, counted, known } from "./numbers.js";
import { allSelected, follow, pick, pointAt } from "./state.js";
import { mark } from "./symbols.js";

const FIRST_ROWS = 10, MORE_ROWS = 500;

export function withSymbol(group) {
    const icon = add(null, "svg", { width: 14, height: 14, viewBox: "-7 -7 14 14" });
    mark(icon, group, 0, 0);
    return html("span", { class: "named" }, icon, group.name);
}

// Rows without a value come last either way.
function sorted(rows, { value, numeric }, direction) {
    const keyed = rows.map(row => [value(row), row]), has = ([key]) => !numeric || known(key);
    const compare = numeric ? (a, b) => a - b : byName;
    return [...keyed.filter(has).sort(([a], [b]) => direction * compare(a, b)),
        ...keyed.filter(each => !has(each))].map(([, row]) => row);
}

function headCell(column, order, sortBy) {
    const direction = order.direction > 0 ? "ascending" : "descending";
    return html("th", { "class": column.numeric && "number",
        "aria-sort": order.head === column.head && direction },
    column.value ? button(column.head, () => sortBy(column), "sort") : column.head);
}

function rowListeners({ samplesOf, titleOf, passive }, row) {
    const samples = samplesOf ? samplesOf(row) : [];
    const click = event => pick(event, samples, titleOf && titleOf(row));
    return {
        ...samples.length === 1 &&
            { pointerenter: () => pointAt(samples[0]), pointerleave: () => pointAt(undefined) },
        ...samples.length > 0 && !passive &&
            { click, tabindex: 0, keydown: event => event.key === "Enter" && click(event) },
    };
}

// A column is {head, cell(row), numeric}, and sorts by value(row) if it has that. A cell is text or
// an element. With spec.samplesOf(row), a click on a row selects them under spec.titleOf(row),
// unless the table is `passive`. spec.order is the {head, direction} that it starts with.
// show(columns, rows) fills the element.
export function sortableTable(spec) {
    const element = html("div"), least = spec.first || FIRST_ROWS;
    let columns, rows, first, limit, lines = [], order = spec.order || {};
    const markSelected = () => lines.forEach(([row, line]) => line.classList.toggle("selected",
        Boolean(spec.samplesOf) && !spec.passive && allSelected(spec.samplesOf(row))));
    const sortBy = ({ head, numeric }) => {
        order = { head, direction: order.head === head ? -order.direction : numeric ? -1 : 1 };
        fill();
        element.querySelector("[aria-sort] button").focus();
    };
    const showUpTo = count => () => {
        limit = count;
        fill();
    };
    function footer() {
        const more = rows.length - limit > MORE_ROWS ? `Show ${MORE_ROWS} more` : "Show all";
        return html("p", { class: "rest" },
            `${counted(lines.length)} of ${counted(rows.length)} rows`,
            limit < rows.length && button(more, showUpTo(limit + MORE_ROWS), "more"),
            limit > first && button("Show fewer", showUpTo(first), "fewer"));
    }
    function fill() {
        const key = columns.find(column => column.head === order.head);
        const cells = row => columns.map(column =>
            html("td", { class: column.numeric && "number" }, column.cell(row)));
        lines = (key ? sorted(rows, key, order.direction) : rows).slice(0, limit)
            .map(row => [row, html("tr", rowListeners(spec, row), ...cells(row))]);
        const heads = columns.map(column => headCell(column, order, sortBy));
        element.replaceChildren(html("div", { class: "table" }, html("table", {},
            html("thead", {}, html("tr", {}, ...heads)),
            html("tbody", {}, ...lines.map(([, line]) => line)))),
        ...rows.length > first ? [footer()] : []);
        markSelected();
    }
    follow(markSelected);
    return { element, show(givenColumns, givenRows) {
        first = limit = givenRows.length > 2 * least ? least : givenRows.length;
        [columns, rows] = [givenColumns.filter(Boolean), givenRows];
        fill();
    } };
}

// A section with such a table, and perhaps spec.control. Returns its show(columns, rows).
export function table(spec, columns, rows) {
    const { element, show } = sortableTable(spec);
    section({ help: spec.samplesOf && "Click a row to select its samples.", ...spec },
        spec.control && html("div", { class: "controls" }, spec.control), element);
    show(columns, rows);
    return show;
}
