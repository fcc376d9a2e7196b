// The ways to colour samples. Each sorts them into classes {name, colour, shape, size, samples}.
import { calledOf, data, drawn, groupOf, groups, isPlaced, isThinned, reasonOf } from "./data.js";
import { extent, known } from "./numbers.js";
import { ticksOf } from "./plot.js";
import { chosen } from "./state.js";
import { GREY, RAMP, symbolOf } from "./symbols.js";

export const byGroup =
    { name: "group", heading: "Group (samples)", classes: groups, classOf: groupOf };
export const colourings = [byGroup];
export const colouring = () => colourings[chosen.colouring];

// A selected sample is drawn even if its class is hidden.
export const isShown = sample => chosen.selected.has(sample) ||
    !(chosen.hidden.has(groupOf(sample)) || chosen.hidden.has(colouring().classOf(sample)));

// Offers the colouring, unless it would put everyone in one class, and returns it.
export function addColouring(name, classes, classOf, { first } = {}) {
    classes.forEach(each => Object.assign(each, { samples: [] }));
    drawn.forEach(sample => classOf(sample).samples.push(sample));
    const present = classes.filter(each => each.samples.length > 0)
        .map((each, place) => Object.assign(each, { place, size: each.samples.length }));
    const heading = `${name[0].toUpperCase()}${name.slice(1)} (${isThinned ? "drawn" : "samples"})`;
    const added = { name, heading, classes: present, classOf };
    if (present.length > 1) {
        chosen.colouring = first ? colourings.length : chosen.colouring;
        colourings.push(added);
    }
    return added;
}

export const reasonText = reason => reason === "mind" ? "over --mind" : reason.replace(/_/g, " ");
export const missingOf = sample => 1 - calledOf(sample);

function addRoles() {
    const member = { name: "Member", colour: GREY, shape: 0 };
    const placed = new Map([...data.reasons].sort().map((reason, i) =>
        [reason, { name: `Placed: ${reasonText(reason)}`, ...symbolOf(i), members: 0 }]));
    addColouring("role", [member, ...placed.values()],
        sample => isPlaced(sample) ? placed.get(reasonOf(sample)) : member);
}

// The steps are round, and cover the range of the samples' rates.
function addMissingRates() {
    const [low, high] = extent(drawn.map(missingOf));
    if (!known(missingOf(0)) || high - low < 0.001)
        return;
    const edges = ticksOf([low, high], RAMP.length - 1, "%")
        .filter(([value]) => value > low + 1e-6 && value < high - 1e-6);
    const classes = [...edges, null].map((upper, i) => ({
        name: !i ? `Under ${upper && upper[1]}` : upper ? `${edges[i - 1][1]} to ${upper[1]}`
            : `${edges[i - 1][1]} or more`,
        colour: RAMP[Math.round(i * (RAMP.length - 1) / Math.max(edges.length, 1))],
        shape: 0,
    }));
    addColouring("missing rate", classes,
        sample => classes[edges.filter(([value]) => missingOf(sample) >= value).length]);
}

addRoles();
addMissingRates();
