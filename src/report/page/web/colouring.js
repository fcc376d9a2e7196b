// The ways to colour samples. Each sorts them into classes {name, colour, shape, size, samples}.
import { calledOf, data, drawn, groupOf, groups, isPlaced, isThinned, reasonOf } from "./data.js";
import { byName } from "./numbers.js";
import { chosen } from "./state.js";
import { GREY, rampAt, symbolOf } from "./symbols.js";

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

const REASONS = { mind: "over --mind", pseudo_haploid: "pseudo-haploid" };
export const reasonText = reason => REASONS[reason] || reason.replace(/_/g, " ");
export const missingOf = sample => 1 - calledOf(sample);

function addRoles() {
    const member = { name: "Member", colour: GREY, shape: 0 };
    const placed = new Map([...data.reasons].sort().map((reason, i) =>
        [reason, { name: `Placed: ${reasonText(reason)}`, ...symbolOf(i), members: 0 }]));
    addColouring("role", [member, ...placed.values()],
        sample => isPlaced(sample) ? placed.get(reasonOf(sample)) : member);
}

// The steps are finest at both ends, where arrays and ancient samples lie.
const MISSING_STEPS = [0.1, 0.5, 1, 2, 5, 10, 20, 30, 50, 70, 90, 95, 99];

function addMissingRates() {
    const stepOf = sample => MISSING_STEPS.filter(step => 100 * missingOf(sample) >= step).length;
    const name = step => step === 0 ? `Under ${MISSING_STEPS[0]}%`
        : `${MISSING_STEPS[step - 1]}% to ${MISSING_STEPS[step] || 100}%`;
    const steps = drawn.map(stepOf), present = [...new Set(steps)].sort((a, b) => a - b);
    const classes = new Map(present.map((step, i) => [step,
        { name: name(step), colour: rampAt(i / Math.max(present.length - 1, 1)), shape: 0 }]));
    addColouring("missing rate", [...classes.values()], sample => classes.get(steps[sample]));
}

function addBatches({ names, of_sample: numbers }) {
    const classes = names.map(name => ({ name: name || "(no batch)", colour: GREY, shape: 0 }));
    const named = classes.filter((_, i) => names[i]).sort((a, b) => byName(a.name, b.name))
        .map((batch, i) => Object.assign(batch, symbolOf(i)));
    return addColouring("batch", [...named, ...classes.filter((_, i) => !names[i])],
        sample => classes[numbers[sample]]);
}

addRoles();
addMissingRates();
export const byBatch = data.batches && addBatches(data.batches);
