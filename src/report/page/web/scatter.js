// Panels on a pair of axes, side by side where there is room, with their legend and controls.
import { button, menu, switches, tickBox } from "./controls.js";
import { FAINT, SOFT_INK, html, paragraph, rule } from "./dom.js";
import { figure } from "./figure.js";
import { classLegend, key } from "./legend.js";
import { clamp, percent } from "./numbers.js";
import { GUTTER, frame } from "./plot.js";
import { choose, chosen, follow } from "./state.js";
import { dragOf, offerWheelAndKeys, reveal, withDomains, zoomIn, zoomOut, zoomToSelection }
    from "./view.js";

const PANEL_GAP = 12, LEAST_PANEL = 290, TITLE_HEIGHT = 20, BELOW_PANEL = 48;

// Stands in for the second axis of results that have only one.
export const SPREAD_AXIS = { name: "Groups, spread apart", ticks: [] };

function axisLabel(axis) {
    const remarks = [axis.proportion && percent(axis.proportion), axis.noise && "not above noise",
        axis.doubt, axis.reversed && "reversed"].filter(Boolean);
    return remarks.length ? `${axis.name} (${remarks.join(", ")})` : axis.name;
}

function drawPanel(drawing, view, panel) {
    const [across, upright] = panel.axes.map((axis, d) =>
        ({ ...axis, domain: panel.domains[d], label: axisLabel(axis) }));
    const { box } = panel;
    const plot = frame(drawing.svg, box, across, upright, { title: panel.title, boxed: true });
    rule(plot.inside, plot.x(0), box.top, plot.x(0), box.top + box.height, FAINT);
    if (!upright.ticks)
        rule(plot.inside, box.left, plot.y(0), box.left + box.width, plot.y(0), FAINT);
    panel.draw(drawing, plot, view, panel.items);
    return { ...panel, ...plot };
}

function boxesOf({ panels, half }, room) {
    const columns = room / panels.length >= LEAST_PANEL ? panels.length : 1;
    const pitch = (room + PANEL_GAP) / columns, width = pitch - GUTTER - PANEL_GAP;
    const tallest = half ? 340 : panels.length > 2 ? 300 : 560;
    const height = Math.min(tallest, width * (columns < panels.length ? 0.85 : 1.1));
    const above = 8 + (panels[0].title ? TITLE_HEIGHT : 0);
    return panels.map((_, p) => ({ left: p % columns * pitch + GUTTER, width, height,
        top: above + Math.floor(p / columns) * (above + height + BELOW_PANEL) }));
}

// A saved figure lists only the classes that its panels have added to drawing.drawn.
function drawLegend(drawing, spec, view, [left, top, room]) {
    const legend = spec.legend && spec.legend();
    const listed = legend && { ...legend,
        classes: legend.classes.filter(each => !drawing.paper || drawing.drawn.has(each)) };
    const end = top + (listed ? classLegend(drawing, listed).draw(left, top, room) + 10 : 0);
    return end + key(drawing.svg, left - 2, end, room, spec.keys ? spec.keys(view) : []) + 4;
}

function drawScatter(drawing, spec, view) {
    const { width } = drawing, legend = spec.legend && classLegend(drawing, spec.legend());
    const side = legend && Math.max(legend.width, 170) + 26;
    const beside = legend && spec.panels.length === 1 && legend.height < 480 && side < width / 3;
    const boxes = boxesOf(spec, width - (beside ? side : 12)), last = boxes[boxes.length - 1];
    view.axes = spec.fixed ? [0, 1] : chosen.axes;
    drawing.drawn = new Set();
    const plots = withDomains(spec.panels.map((panel, p) => ({ ...panel, box: boxes[p],
        axes: view.axes.map(a => panel.axes[a]), items: panel.items(view) })), view)
        .map(panel => drawPanel(drawing, view, panel));
    if (!drawing.paper) {
        view.plots = plots;
        drawing.drag = start => dragOf(view, start, spec.samplesOf);
    }
    const below = last.top + last.height + BELOW_PANEL;
    const left = legend && (legend.height > 480 || width < 600) ? 8 : GUTTER;
    const bottom = Math.max(below, drawLegend(drawing, spec, view, beside
        ? [width - side + 20, last.top, side - 22] : [left, below + 4, width - left - 8]));
    return bottom + (!spec.footnote ? 0 : 4 + paragraph(drawing.svg, left, bottom,
        width - left - 8, spec.footnote, { size: 11, fill: SOFT_INK, class: "footnote" }));
}

function axisControls(spec, view) {
    const { axes } = spec.panels[0];
    const axisMenu = (label, d) => menu(label, "xy"[d], axes.map(axis => axis.name),
        () => chosen.axes[d], a => choose({ axes: Object.assign([...chosen.axes], { [d]: a }) }));
    return spec.fixed || axes[1].ticks ? [] : [axisMenu("Across", 0), axisMenu("Up", 1),
        tickBox("Same scale", "even", view.even, even => view.change({ even }))];
}

function zoomControls(spec, view) {
    const toSelection = button("Zoom to selection", () => zoomToSelection(view), "to-selection");
    follow(() => Object.assign(toSelection, { disabled: chosen.selected.size === 0 }));
    const setTool = tool => Object.assign(view.holder.dataset, { tool: view.tool = tool });
    return [
        switches("Drag to", ["zoom", "pan", "select"], setTool),
        spec.buttons,
        html("span", { class: "buttons" }, button("Zoom in", () => zoomIn(view), "zoom-in"),
            button("Zoom out", () => zoomOut(view), "zoom-out"), toSelection,
            button("Fit all", () => view.change({ focus: null }), "reset")),
    ];
}

export const viewOption = (view, label, name) =>
    tickBox(label, name, view[name], on => view.change({ [name]: on }));

// A panel is {title, axes, items(view), draw(drawing, plot, view, items)}; view.js describes items,
// and spec.samplesOf(id) gives the samples of one. With spec.shared all panels have one scale, and
// with spec.fixed their two axes are not the chosen ones. spec.legend() gives a colouring.
// spec.view adds to the view's state, and spec.options(view) gives the controls for it.
// spec.buttons stand beside those that zoom.
export function scatter(spec) {
    const view = { focus: null, tool: "zoom", shared: spec.shared,
        even: !spec.fixed && !spec.panels[0].axes[1].ticks, ...spec.view };
    view.change = changes => Object.assign(view, changes).redraw();
    follow(changes => changes.axes && !spec.fixed && Object.assign(view, { focus: null }));
    Object.assign(view, figure({
        ...spec,
        follows: true,
        controls: [[...axisControls(spec, view), ...spec.options ? spec.options(view) : []],
            zoomControls(spec, view)],
        draw: drawing => drawScatter(drawing, spec, view),
    }));
    follow(changes => changes.selected && view.focus && reveal(view));
    offerWheelAndKeys(view.holder, view);
}

// The pair of axes that shows these ones, which count from 1, among the first `count`.
export function axesShowing(numbers, count) {
    const [first, second] = numbers.map(number => clamp(number, 1, count) - 1);
    return second > first ? [first, second] : [0, Math.max(first, 1)];
}
