// The bar at the foot of the window: the search box, and the table of the selected samples.
import { button, download } from "./controls.js";
import { data, everyone, fidOf, iidOf, isComplete, isUnplaced } from "./data.js";
import { html } from "./dom.js";
import { counted, some } from "./numbers.js";
import { sampleColumns } from "./samples.js";
import { search } from "./search.js";
import { choose, chosen, follow, selection } from "./state.js";
import { sortableTable } from "./table.js";

const PANEL_ROWS = 50;

export const showMap = () => document.querySelector("#map .drawing").scrollIntoView();

function status() {
    const { selected, title, unmatched } = chosen;
    const unplaced = [...selected].filter(isUnplaced).length;
    const all = data.samples.total + data.unplaced.total;
    return [
        selected.size > 0 && `${some(selected.size, "sample")}${title && `: ${title}`}.`,
        unplaced > 0 && `${counted(unplaced)} of them ${unplaced === 1 ? "has" : "have"} no ` +
            "position on the map.",
        unmatched.length > 0 && `Not found: ${unmatched.join(", ")}.`,
        !isComplete && selected.size + unmatched.length > 0 &&
            `This page holds only ${counted(everyone.length)} of the ${counted(all)} samples.`,
    ].filter(Boolean).join(" ");
}

// As --keep and --remove read it.
function saveList() {
    download(`${data.name}.selected.txt`, "text/plain",
        [...chosen.selected].map(sample => `${fidOf(sample)}\t${iidOf(sample)}\n`).join(""));
}

// It acts on Enter, not on each key, and empties when the selection comes from elsewhere.
function searchForm() {
    const box = html("input", { type: "search", name: "find", autocomplete: "off",
        placeholder: "samples or groups", spellcheck: "false" });
    let searching = false;
    const submit = event => {
        const { samples, unmatched } = search(box.value.trim());
        event.preventDefault();
        searching = true;
        choose(selection(samples, "", unmatched));
        searching = false;
    };
    follow(changes => changes.selected && !searching && Object.assign(box, { value: "" }));
    box.setAttribute("aria-label", "Samples or groups to find");
    return html("form", { submit }, box, html("button", { name: "search" }, "Find"));
}

export function selectionPanel() {
    const clear = () => choose(selection([]));
    const rows = sortableTable({ first: PANEL_ROWS, samplesOf: sample => [sample], passive: true });
    const told = html("output", { name: "status" });
    const fold = button("Hide table", () => {
        rows.element.hidden = !rows.element.hidden;
        fold.textContent = rows.element.hidden ? "Show table" : "Hide table";
    }, "fold");
    const actions = html("span", { class: "buttons" }, button("Go to map", showMap, "to-map"),
        isComplete && button("Save list", saveList, "list"), fold, button("Clear", clear, "clear"));
    const panel = html("aside", { "id": "selection", "aria-label": "Selected samples" },
        html("div", { class: "controls" }, searchForm(), told, actions), rows.element);
    rows.element.classList.add("rows");
    document.querySelector("main").append(panel);
    document.addEventListener("keydown", event => event.key === "Escape" && clear());
    follow(changes => {
        const samples = [...chosen.selected];
        panel.classList.toggle("empty", samples.length === 0);
        told.textContent = status();
        if (changes.selected || changes.axes)
            rows.show(sampleColumns(samples), samples);
    });
}
