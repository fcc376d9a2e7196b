// A section of the page with a drawing, its controls and its saved copy.
import { button, download } from "./controls.js";
import { data } from "./data.js";
import { FONT, INK, add, html } from "./dom.js";
import { offerPointer } from "./pointer.js";
import { choose, follow } from "./state.js";

// On screen a drawing is laid out for the width that it has, so its text keeps its size. On paper
// it has two columns or one, and 12 units are 6.4 points.
const PAPER_WIDTH = 960, PAPER_HALF = 464, PAPER_MILLIMETRES = 180, LEAST_WIDTH = 300;

// Styles are attributes throughout, so that the SVG stands alone.
function render(spec, width, paper) {
    const svg = add(null, "svg", { "font-family": FONT, "fill": INK, "aria-label": spec.title });
    const drawing = { svg, width, paper, targets: [] };
    const ground = add(svg, "rect", { fill: "#fff" });
    const height = Math.ceil(spec.draw(drawing));
    ground.setAttribute("width", width);
    ground.setAttribute("height", height);
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    const size = units =>
        paper ? `${(units * PAPER_MILLIMETRES / PAPER_WIDTH).toFixed(1)}mm` : units;
    svg.setAttribute("width", size(width));
    svg.setAttribute("height", size(height));
    return drawing;
}

function save(spec) {
    const { svg } = render(spec, spec.half ? PAPER_HALF : PAPER_WIDTH, true);
    svg.prepend(add(null, "title", {}, spec.title), add(null, "desc", {}, spec.caption));
    download(`${data.name}.${spec.id}.svg`, "image/svg+xml",
        '<?xml version="1.0" encoding="UTF-8"?>\n', new XMLSerializer().serializeToString(svg),
        "\n");
}

export function section({ id, title, caption, help, half }, action, ...body) {
    document.querySelector("nav").append(html("a", { href: `#${id}` }, title));
    document.getElementById("figures").append(html("section", { id, class: half && "half" },
        html("header", {}, html("h2", {}, title), action), ...body,
        html("p", { class: "caption" }, caption, help && html("span", {}, ` ${help}`))));
}

// spec.draw(drawing) fills drawing.svg to drawing.width, adds to drawing.targets, and returns its
// height. A target is {x, y, lines} or {box, lines}; a click selects its `sample`, or its `samples`
// under its `title`. With spec.follows, the figure is drawn again whenever `chosen` changes.
export function figure(spec) {
    const holder = html("div", { class: "drawing" });
    let drawing;
    const redraw = () => {
        drawing = render(spec, Math.max(holder.clientWidth, LEAST_WIDTH), false);
        holder.replaceChildren(drawing.svg);
    };
    const bars = (spec.controls || []).map(row => row.filter(Boolean)).filter(row => row.length)
        .map(row => html("div", { class: "controls" }, ...row));
    section(spec, button("Save SVG", () => save(spec), "save"), ...bars, holder);
    offerPointer(holder, () => drawing);
    follow(changes => (spec.follows || changes.width) && redraw());
    return { holder, redraw };
}

// Call it once all sections are there, as they share the width.
export function drawFigures() {
    const all = document.getElementById("figures");
    let width = null;
    const fit = () => {
        if (all.clientWidth !== width)
            choose({ width: width = all.clientWidth });
    };
    fit();
    window.addEventListener("resize", fit);
}
