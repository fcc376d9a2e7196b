// The part of a scatter that is in its frame, and how the reader moves it.
//
// A panel lists what it shows as items {id, x, y}, in the data's units, perhaps with the half
// widths {dx, dy} of intervals and the flag `selected`. A view's focus is one of:
//   null               every panel frames all its items;
//   {ids}              every panel frames those;
//   {panel, domains}   that panel has those domains, and the others frame the items that it holds.
import { INK, SOFT_INK, add } from "./dom.js";
import { clamp, extent, quantile } from "./numbers.js";
import { holds, padded } from "./plot.js";
import { pointerIn } from "./pointer.js";
import { pick } from "./state.js";

const SIDES = ["x", "y"];
// As shares of the whole view: the narrowest frame, and the frame around a single point.
const LEAST_FRAME = 0.0005, AROUND_ONE = 0.1;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const span = ([low, high]) => high - low;
const within = domains => item =>
    SIDES.every((side, d) => item[side] >= domains[d][0] && item[side] <= domains[d][1]);

function reachOf(items) {
    return SIDES.map(side => extent(items.flatMap(item =>
        [item[side] - (item[`d${side}`] || 0), item[side] + (item[`d${side}`] || 0)])));
}

function around(items, whole) {
    if (items.length === 0)
        return whole;
    return reachOf(items).map((ends, d) => span(ends) > 0 ? padded(ends, 0.08)
        : [-0.5, 0.5].map(side => ends[0] + side * AROUND_ONE * span(whole[d])));
}

// Widens one of the domains, so that a unit is as long on both axes.
function evened(domains, { width, height }) {
    const sizes = [width, height];
    const perUnit = Math.max(...domains.map((domain, d) => span(domain) / sizes[d]));
    return domains.map(([low, high], d) =>
        [-1, 1].map(side => (low + high + side * perUnit * sizes[d]) / 2));
}

// With `shared`, all panels have one scale, which is mirrored where an axis is reversed.
function wholesOf(panels, shared) {
    const reaches = panels.map(({ items }) => reachOf(items));
    const mirror = (ends, { axes }, d) => axes[d].reversed ? [-ends[1], -ends[0]] : ends;
    return panels.map((panel, p) => SIDES.map((_, d) => padded(!shared ? reaches[p][d]
        : mirror(extent(panels.flatMap((each, e) => mirror(reaches[e][d], each, d))), panel, d))));
}

// Gives each of the panels {items, axes, box} its `whole` and its present `domains`.
export function withDomains(panels, { focus, even, shared }) {
    const wholes = wholesOf(panels, shared);
    const shaped = (domains, p) => even ? evened(domains, panels[p].box) : domains;
    const given = focus && focus.domains && shaped(focus.domains, focus.panel);
    const ids = !given ? focus && focus.ids
        : new Set(panels[focus.panel].items.filter(within(given)).map(item => item.id));
    return panels.map((panel, p) => ({
        ...panel,
        index: p,
        whole: shaped(wholes[p], p),
        domains: given && p === focus.panel ? given : shaped(!ids ? wholes[p]
            : around(panel.items.filter(item => ids.has(item.id)), wholes[p]), p),
    }));
}

function focusOn(view, plot, domains) {
    if (domains.every((domain, d) => span(domain) >= LEAST_FRAME * span(plot.whole[d])))
        view.change({ focus: { panel: plot.index, domains } });
}

// `fixed` is the point that keeps its place in the frame.
function zoomAbout(view, plot, fixed, factor) {
    const domains = SIDES.map((side, d) =>
        plot.domains[d].map(end => fixed[side] + factor * (end - fixed[side])));
    if (factor > 1 && domains.every((domain, d) => span(domain) >= 0.999 * span(plot.whole[d])))
        view.change({ focus: null });
    else
        focusOn(view, plot, domains);
}

const leadOf = view => view.plots[view.focus && view.focus.domains ? view.focus.panel : 0];
const middleOf = ({ domains: [across, upright] }) =>
    ({ x: (across[0] + across[1]) / 2, y: (upright[0] + upright[1]) / 2 });

// Centres on the most central item in view, or of the selected ones, since a frame's middle is
// often empty.
export function zoomIn(view) {
    const plot = leadOf(view), seen = plot.items.filter(within(plot.domains));
    const aims = seen.some(item => item.selected) ? seen.filter(item => item.selected) : seen;
    const [x, y] = SIDES.map(side => plot[side](quantile(aims.map(item => item[side]), 0.5)));
    const away = item => Math.hypot(plot.x(item.x) - x, plot.y(item.y) - y);
    const aim = aims.reduce((best, item) => away(item) < away(best) ? item : best,
        aims[0] || middleOf(plot));
    focusOn(view, plot, SIDES.map((side, d) =>
        [-0.25, 0.25].map(share => aim[side] + share * span(plot.domains[d]))));
}

export const zoomOut = view => zoomAbout(view, leadOf(view), middleOf(leadOf(view)), 2);

export function zoomToSelection(view) {
    const selected = view.plots.flatMap(plot => plot.items).filter(item => item.selected);
    if (selected.length > 0)
        view.change({ focus: { ids: new Set(selected.map(item => item.id)) } });
}

// Widens the frame, if it must, so that it also holds the selected items.
export function reveal(view) {
    const plot = leadOf(view);
    const missed = plot.items.filter(item => item.selected && !within(plot.domains)(item));
    if (missed.length > 0) {
        const domains = reachOf(missed)
            .map((ends, d) => padded(extent([...ends, ...plot.domains[d]]), 0.03));
        view.change({ focus: { panel: plot.index, domains } });
    }
}

// Moves the picture by so many pixels.
function pan(view, plot, moves) {
    focusOn(view, plot, SIDES.map((side, d) => plot.domains[d].map(end =>
        end - plot[side].invert(moves[d]) + plot[side].invert(0))));
}

// A large map takes longer to draw than the pointer to move, so only the latest move counts.
function panning(view, plot, start) {
    let frame;
    const cancel = () => cancelAnimationFrame(frame);
    const end = at => {
        cancel();
        pan(view, plot, [at.x - start.x, at.y - start.y]);
    };
    const move = at => {
        cancel();
        frame = requestAnimationFrame(() => end(at));
    };
    return { move, end, cancel };
}

// Calls done(domains, event) with the box that the reader draws.
function boxing(plot, start, done) {
    const { left, top, width, height } = plot.box;
    const band = add(plot.over, "path", { "fill": INK, "fill-opacity": 0.07, "stroke": SOFT_INK });
    const inBox = ({ x, y }) =>
        ({ x: clamp(x, left, left + width), y: clamp(y, top, top + height) });
    return {
        move(at) {
            const { x, y } = inBox(at);
            band.setAttribute("d", `M${start.x} ${start.y}H${x}V${y}H${start.x}z`);
        },
        end(at, event) {
            band.remove();
            done(SIDES.map(side => extent([start, inBox(at)].map(corner =>
                plot[side].invert(corner[side])))), event);
        },
        cancel: () => band.remove(),
    };
}

const plotAt = (view, { x, y }) => view.plots.find(({ box }) => holds(box, x, y));

// What a drag from `start` does, by the view's tool. samplesOf(id) gives an item's samples.
export function dragOf(view, start, samplesOf) {
    const plot = plotAt(view, start);
    if (!plot || view.tool === "pan")
        return plot && panning(view, plot, start);
    if (view.tool === "zoom")
        return boxing(plot, start, domains => focusOn(view, plot, domains));
    return boxing(plot, start, (domains, event) => pick(event,
        [...new Set(plot.items.filter(within(domains)).map(item => item.id))].flatMap(samplesOf)));
}

// A plain wheel scrolls the page. Browsers report a pinch as the wheel with Ctrl.
export function offerWheelAndKeys(holder, view) {
    const under = event => {
        const at = pointerIn(holder.firstChild, event);
        return [plotAt(view, at), at];
    };
    holder.tabIndex = 0;
    holder.addEventListener("dblclick", event => under(event)[0] && view.change({ focus: null }));
    holder.addEventListener("wheel", event => {
        const [plot, { x, y }] = under(event);
        if (!plot || !(event.ctrlKey || event.metaKey))
            return;
        event.preventDefault();
        zoomAbout(view, plot, { x: plot.x.invert(x), y: plot.y.invert(y) },
            2 ** clamp(event.deltaY / 100, -0.5, 0.5));
    }, { passive: false });
    holder.addEventListener("keydown", event => {
        const plot = leadOf(view), arrow = ARROWS[event.key];
        if (!arrow || event.target !== holder || event.altKey)
            return;
        event.preventDefault();
        pan(view, plot, [arrow[0] * plot.box.width / 5, arrow[1] * plot.box.height / 5]);
    });
}
