// What the reader has chosen. The search box, the figures, the tables and the warnings all read it
// here and change it here, so they cannot disagree.

export const chosen = {
    selected: new Set(), // of samples
    title: "", // what the selection is, if it has a name
    unmatched: [], // names that the search did not find
    hidden: new Set(), // of groups, and of the classes of other colourings
    colouring: 0,
    axes: [0, 1], // across and up
    axisInSet: 0, // one of the axes shown by the figures that have a panel for each
};

const followers = [], pointers = [];

// The follower is called with whatever changes.
export const follow = follower => followers.push(follower);

export function choose(changes) {
    Object.assign(chosen, changes);
    followers.forEach(follower => follower(changes));
}

export function selection(samples, title = "", unmatched = []) {
    return { selected: new Set(samples), title, unmatched };
}

export const allSelected = samples =>
    samples.length > 0 && samples.every(sample => chosen.selected.has(sample));

// A click selects the samples. With shift, it adds them, or takes them out if they are in.
export function pick(event, samples, title) {
    const given = new Set(samples), before = [...chosen.selected];
    choose(!event.shiftKey ? selection(samples, title) : selection(allSelected(samples)
        ? before.filter(sample => !given.has(sample)) : [...before, ...samples]));
}

// The sample under the pointer, or undefined, lights up wherever it is drawn.
export const followPointer = follower => pointers.push(follower);
export const pointAt = sample => pointers.forEach(follower => follower(sample));
