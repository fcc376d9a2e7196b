// What the pointer does in a drawing: it shows hints, selects with a click, and drags.
import { INK, add, html } from "./dom.js";
import { holds } from "./plot.js";
import { followPointer, pick, pointAt } from "./state.js";

// In pixels.
const HINT_REACH = 14, LEAST_DRAG = 5;

const hint = document.body.appendChild(html("div", { id: "hint", role: "tooltip", hidden: "" }));

function showHint(event, lines) {
    hint.hidden = !lines;
    if (!lines)
        return;
    hint.replaceChildren(...lines.filter(Boolean).map(line => html("div", {}, line)));
    const beside = (at, size, room) =>
        Math.max(4, at + size + 20 > room ? at - size - 12 : at + 14);
    hint.style.left = `${beside(event.clientX, hint.offsetWidth, document.body.clientWidth)}px`;
    hint.style.top = `${beside(event.clientY, hint.offsetHeight, window.innerHeight)}px`;
}

export function pointerIn(svg, event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
}

// Of targets equally near, the one drawn last is on top.
function targetAt({ svg, targets }, event) {
    const { x, y } = pointerIn(svg, event);
    let best = null, nearest = HINT_REACH;
    for (const target of targets) {
        const away = !target.box ? Math.hypot(target.x - x, target.y - y)
            : holds(target.box, x, y) ? HINT_REACH : Infinity;
        if (away <= nearest)
            [best, nearest] = [target, away];
    }
    return best;
}

function light({ svg }, targets) {
    svg.querySelectorAll(".lit").forEach(layer => layer.remove());
    for (const target of targets.filter(each => !each.box)) {
        const layer = add(svg, "g", { "class": "lit", "pointer-events": "none" });
        add(layer, "circle", { cx: target.x, cy: target.y, r: 7, fill: "none", stroke: INK });
        if (target.light)
            target.light(layer, target);
    }
}

function hover(drawing, event, target) {
    pointAt(target ? target.sample : undefined);
    if (target && target.sample === undefined)
        light(drawing, [target]);
    showHint(event, target && target.lines(target));
}

function click(drawing, event) {
    const target = targetAt(drawing, event) || {};
    if (target.sample !== undefined)
        pick(event, [target.sample]);
    else if (target.samples && target.samples.length > 0)
        pick(event, target.samples, target.title);
}

// current() gives the holder's drawing, which may be replaced during a drag. If the drawing has
// drag(start), that returns {move(at), end(at, event), cancel()}, or nothing to decline.
export function offerPointer(holder, current) {
    let press = null;
    const at = event => pointerIn(current().svg, event);
    followPointer(sample => light(current(), sample === undefined ? []
        : current().targets.filter(target => target.sample === sample)));
    holder.addEventListener("pointerdown", event => {
        press = event.button === 0 ? { start: at(event) } : null;
    });
    holder.addEventListener("pointermove", event => {
        hover(current(), event, event.buttons ? null : targetAt(current(), event));
        if (!press || !event.buttons)
            return;
        const { x, y } = at(event);
        if (!press.moved && Math.hypot(x - press.start.x, y - press.start.y) > LEAST_DRAG) {
            press.moved = true;
            press.drag = current().drag && current().drag(press.start);
            holder.setPointerCapture(event.pointerId);
        }
        if (press.drag)
            press.drag.move({ x, y });
    });
    holder.addEventListener("pointerup", event => {
        if (press && press.drag)
            press.drag.end(at(event), event);
        else if (press && !press.moved)
            click(current(), event);
        press = null;
    });
    holder.addEventListener("pointercancel", () => {
        if (press && press.drag)
            press.drag.cancel();
        press = null;
    });
    holder.addEventListener("pointerleave", event => hover(current(), event, null));
}
