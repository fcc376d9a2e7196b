// Each group's colour and shape.
import { INK, add } from "./dom.js";
import { range } from "./numbers.js";

// Paul Tol's "muted" scheme, whose colours stay apart under red-green colour blindness. Each
// of the second nine was picked to lie far from the others in CIELAB, with and without that.
export const PALETTE = ["#332288", "#cc6677", "#44aa99", "#ddcc77", "#aa4499", "#117733",
    "#88ccee", "#882255", "#999933",
    "#8899ff", "#dd9977", "#991100", "#3388bb", "#eeaa33", "#335533", "#0055bb", "#553377",
    "#996600"];
export const GREY = "#a9aeb5";
// From low to high. Each is darker than the last, so the order holds in grey too.
const RAMP = ["#f2d16b", "#efa04a", "#dd6a3c", "#b43c4e", "#752463", "#2b1a52"];
// For bars and lines that stand for no group.
export const STRONG = "#2f5d8a", MILD = "#a9c3dc", ACCENT = "#c2571a";
export const BLUES = { dark: STRONG, light: MILD }, GREYS = { dark: "#7b838d", light: "#d3d7dc" };

// Corners at equal angles from `start`, in degrees clockwise from the top, at radii in turn.
function corners(count, start, ...radii) {
    return range(count).map(i => {
        const angle = (start + 360 * i / count) * Math.PI / 180, radius = radii[i % radii.length];
        return [radius * Math.sin(angle), -radius * Math.cos(angle)];
    });
}

function spokes(count, start) {
    const half = 0.4, reach = 1.3;
    return corners(count, start, 1).flatMap(([x, y]) => {
        const root = half / Math.tan(Math.PI / count);
        return [[root, -half], [reach, -half], [reach, half]]
            .map(([along, across]) => [along * x - across * y, along * y + across * x]);
    });
}

const BAR = [[-1.35, -0.5], [1.35, -0.5], [1.35, 0.5], [-1.35, 0.5]];
const BOW = [[-1.1, -1], [0, -0.2], [1.1, -1], [1.1, 1], [0, 0.2], [-1.1, 1]];
const upright = shape => shape.map(([x, y]) => [-y, x]);
// Of about equal area. The first is the circle.
const SHAPES = [null, corners(3, 0, 1.42), corners(4, 45, 1.25), corners(4, 0, 1.3),
    corners(3, 180, 1.42), spokes(4, 0), spokes(4, 45), corners(10, 0, 1.55, 0.68),
    corners(3, 90, 1.42), corners(3, 270, 1.42), BOW, upright(BOW), spokes(3, 180), BAR,
    upright(BAR), corners(8, 0, 1.65, 0.58), spokes(3, 0)];
const PLAIN_SHAPES = 5;

const channelsOf = colour => [1, 3, 5].map(at => parseInt(colour.substr(at, 2), 16));

function blend(from, to, share) {
    const ends = channelsOf(to);
    return `#${channelsOf(from).map((start, i) => Math.round(start + share * (ends[i] - start))
        .toString(16).padStart(2, "0")).join("")}`;
}

export const darker = (colour, share) => blend(colour, "#000000", share);

export function rampAt(share) {
    const place = share * (RAMP.length - 1);
    return blend(RAMP[Math.floor(place)], RAMP[Math.ceil(place)], place % 1);
}

// The first 306 groups all differ, and neighbours in the list differ in both colour and shape.
// The plain shapes go first, and a symbol does not depend on how many groups follow.
export function symbolOf(place) {
    const colour = place % PALETTE.length;
    const round = Math.floor(place / PALETTE.length) % SHAPES.length;
    const shape = round < PLAIN_SHAPES ? (colour + round) % PLAIN_SHAPES
        : PLAIN_SHAPES + (colour + round) % (SHAPES.length - PLAIN_SHAPES);
    return { colour: PALETTE[colour], shape };
}

// Path data relative to the symbol's centre.
export function outline(shape, radius) {
    const text = value => String(Math.round(value * radius * 100) / 100);
    if (!SHAPES[shape]) {
        const arc = `a${text(1)} ${text(1)} 0 1 1`;
        return `m${text(-1)} 0${arc} ${text(2)} 0${arc} ${text(-2)} 0z`;
    }
    const steps = SHAPES[shape].map(([x, y], i, all) => {
        const [lastX, lastY] = i ? all[i - 1] : [0, 0];
        return `${text(x - lastX)} ${text(y - lastY)}`;
    });
    return `m${steps.join(" ")}z`;
}

export const moveTo = (x, y) => `M${x.toFixed(1)} ${y.toFixed(1)}`;

export function paint(symbol, outlined) {
    return {
        "fill": symbol.colour,
        "stroke": outlined ? INK : darker(symbol.colour, 0.25),
        "stroke-width": outlined ? 1.1 : 0.5,
        "stroke-linejoin": "round",
    };
}

export function mark(parent, symbol, x, y, radius = 4, outlined = false) {
    const d = moveTo(x, y) + outline(symbol.shape, radius);
    return add(parent, "path", { d, ...paint(symbol, outlined) });
}

// The colour for text on a fill.
export function inkOn(colour) {
    const [red, green, blue] = channelsOf(colour);
    return 0.3 * red + 0.59 * green + 0.11 * blue > 130 ? INK : "#fff";
}
