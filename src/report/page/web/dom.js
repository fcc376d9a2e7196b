// Elements and text. Users' names reach the document only as text nodes or attribute values.

export const FONT = "Helvetica, Arial, sans-serif";
export const INK = "#22262b", SOFT_INK = "#5d6570", RULE = "#c9ced4", FAINT = "#eceef1";

function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function")
            element.addEventListener(name, value);
        else if (typeof value === "number")
            element.setAttribute(name, Math.round(value * 100) / 100);
        else if (value !== undefined && value !== false)
            element.setAttribute(name, value);
    }
    element.append(...children.filter(Boolean));
    return element;
}

// An attribute whose value is a function is a listener.
export function html(tag, attributes = {}, ...children) {
    return fill(document.createElement(tag), attributes, children);
}

// Appends an SVG element to the parent, if there is one.
export function add(parent, tag, attributes = {}, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    if (parent)
        parent.append(element);
    return fill(element, attributes, children);
}

// `y` is the middle of the line: drawing programs disagree about dominant-baseline.
export function write(parent, x, y, text, { size = 12, anchor, turn, ...rest } = {}) {
    return add(parent, "text", {
        x,
        "y": y + 0.35 * size,
        "font-size": size,
        "text-anchor": anchor,
        "transform": turn && `rotate(${turn} ${x.toFixed(1)} ${y.toFixed(1)})`,
        ...rest,
    }, text);
}

export function rule(parent, x1, y1, x2, y2, stroke = RULE, rest = {}) {
    return add(parent, "line", { x1, y1, x2, y2, stroke, ...rest });
}

export function trace(parent, points, stroke, rest = {}) {
    const text = points.map(([x, y]) => `${x.toFixed(2)},${y.toFixed(2)}`).join(" ");
    return add(parent, "polyline", { points: text, stroke, fill: "none", ...rest });
}

const ruler = document.createElement("canvas").getContext("2d");

export function widthOf(text, size = 12) {
    ruler.font = `${size}px ${FONT}`;
    return ruler.measureText(text).width;
}

export function widest(texts, size) {
    return texts.reduce((most, text) => Math.max(most, widthOf(text, size)), 0);
}

// Cuts from the middle, since related names tend to differ at their ends.
export function shorten(text, room, size) {
    const letters = [...text];
    let shown = text, kept = letters.length;
    for (let width; kept > 2 && (width = widthOf(shown, size)) > room + 0.01;) {
        kept = Math.max(2, Math.min(kept - 1, Math.floor(kept * room / width)));
        const head = Math.ceil(kept / 2);
        shown = [...letters.slice(0, head), "…", ...letters.slice(head - kept)].join("");
    }
    return shown;
}

// Breaks the text into lines that fit. Returns their height.
export function paragraph(parent, x, top, room, text, style) {
    const lines = [], pitch = style.size + 4;
    for (const word of text.split(" ")) {
        const joined = `${lines[lines.length - 1]} ${word}`;
        if (lines.length > 0 && widthOf(joined, style.size) <= room)
            lines[lines.length - 1] = joined;
        else
            lines.push(word);
    }
    lines.forEach((line, i) =>
        write(parent, x, top + (i + 0.5) * pitch, shorten(line, room, style.size), style));
    return lines.length * pitch;
}
