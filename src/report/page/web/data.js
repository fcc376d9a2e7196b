// The run's results, as the program wrote them into the page.
import { byName, clamp, range } from "./numbers.js";
import { GREY, symbolOf } from "./symbols.js";

const NO_VALUE = 0xffff;

// A column is 16-bit codes, low byte first, in base 64. Its values are good to `decimals` places.
function unpack({ low, step, codes }) {
    const bytes = atob(codes);
    const column = Float64Array.from(range(bytes.length / 2), i => {
        const code = bytes.charCodeAt(2 * i) + 256 * bytes.charCodeAt(2 * i + 1);
        return code === NO_VALUE ? NaN : low + code * step;
    });
    const unit = 3 * step || Math.abs(low) / 1e4 || 1;
    return Object.assign(column, { decimals: clamp(Math.floor(-Math.log10(unit)), 0, 20) });
}

// XML, and so a saved figure, cannot hold control characters.
function revive(key, value) {
    if (typeof value === "string")
        return value.replace(/[\p{Cc}\ufffe\uffff]/gu, "\ufffd");
    return value && value.codes !== undefined ? unpack(value) : value;
}

export const data = JSON.parse(document.getElementById("data").textContent, revive);

const inTiers = (list, tier) => [...list].sort((a, b) =>
    b.named - a.named || tier(a) - tier(b) || byName(a.name, b.name));

// Symbols go by name, so that runs on the same groups agree. Groups that are new to the fit come
// last, so that a projection agrees with it too.
function arrange(list) {
    list.forEach((group, index) => Object.assign(group, { index, samples: [] }));
    data.samples.group.forEach((index, sample) => list[index].samples.push(sample));
    const present = list.filter(group => group.size > 0);
    const anyNamed = present.some(group => group.named);
    const isNew = group => Boolean(data.mixture) && !data.mixture.shares[group.index];
    inTiers(present, isNew).forEach((group, i) => Object.assign(group,
        group.named || !anyNamed ? symbolOf(i) : { colour: GREY, shape: 0 }));
    return inTiers(present, group => group.members === 0)
        .map((group, place) => Object.assign(group, { place }));
}

// In the legend's order. data.groups keeps the order that the other data refer to.
export const groups = arrange(data.groups);
export const namedGroups = groups.filter(group => group.named);

// A sample is a number. Those with a position come first, and are the rows of the data's columns.
const { samples, unplaced } = data, drawnCount = samples.iid.length;
export const everyone = range(drawnCount + unplaced.iid.length);
export const drawn = everyone.slice(0, drawnCount);
export const isThinned = drawnCount < samples.total;
export const isComplete = !isThinned && unplaced.iid.length === unplaced.total;

const field = name => sample =>
    sample < drawnCount ? samples[name][sample] : unplaced[name][sample - drawnCount];
export const iidOf = field("iid"), calledOf = field("called");
// An empty FID stands for one that repeats the IID.
export const fidOf = sample => field("fid")(sample) || iidOf(sample);
export const reasonOf = sample => data.reasons[field("reason")(sample)];
export const isPlaced = sample => samples.placed[sample] === "1";
export const isUnplaced = sample => sample >= drawnCount;
export const roleOf = sample =>
    isUnplaced(sample) ? "unplaced" : isPlaced(sample) ? "placed" : "member";
// Whether the sample is in the page only because it is an outlier, and not by the random draw.
export const isOutlier = sample => samples.outlier[sample] === "1";

export const groupOf = sample => data.groups[samples.group[sample]];
// A group may have no sample with a position, and so no entry in data.groups.
export const groupNameOf = sample => isUnplaced(sample) ? field("group")(sample)
    : groupOf(sample).named ? groupOf(sample).name : "";

// The FID is left out where it adds nothing.
export function nameOf(sample) {
    const family = fidOf(sample), own = iidOf(sample);
    return [own, "0", groupNameOf(sample)].includes(family) ? own : `${family} ${own}`;
}

let byIds;

// The sample with this [FID, IID], or undefined if the page does not hold it.
export function sampleWith(ids) {
    byIds = byIds ||
        new Map(everyone.map(sample => [`${fidOf(sample)}\t${iidOf(sample)}`, sample]));
    return byIds.get(ids.join("\t"));
}
