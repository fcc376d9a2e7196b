// Finds samples by their names or their groups' names.
import { everyone, fidOf, groupNameOf, iidOf, nameOf, namedGroups } from "./data.js";

// The most words in one name of a list.
const MOST_WORDS = 6;

function indexBy(namesOf) {
    const index = new Map();
    for (const sample of everyone) {
        for (const name of new Set(namesOf(sample))) {
            if (!index.has(name))
                index.set(name, []);
            index.get(name).push(sample);
        }
    }
    return index;
}

const wordsOf = text => text.split(/[\s,;]+/).filter(Boolean);
const folded = text => wordsOf(text.toLowerCase()).join(" ");
const idsOf = sample => [iidOf(sample), `${fidOf(sample)} ${iidOf(sample)}`];
let exact, loose;

// An ID as it was typed wins over one in other letter case, and over a group.
function wholeName(name) {
    exact = exact || indexBy(idsOf);
    loose = loose || indexBy(sample => [...idsOf(sample), groupNameOf(sample)].map(folded));
    return exact.get(name) || loose.get(folded(name));
}

function partOfName(text, ...kinds) {
    const part = text.toLowerCase();
    return everyone.filter(sample => kinds.some(kind => kind(sample).toLowerCase().includes(part)));
}

function partOfGroup(text) {
    const named = namedGroups.some(({ name }) => name.toLowerCase().includes(text.toLowerCase()));
    return named && partOfName(text, groupNameOf);
}

// Takes the longest name at each place, so that "FID IID" pairs and groups of several words work.
function listed(words) {
    const found = [], unmatched = [];
    for (let at = 0, length; at < words.length; at += length) {
        const name = count => words.slice(at, at + count).join(" ");
        length = Math.min(MOST_WORDS, words.length - at);
        while (length > 1 && !wholeName(name(length)))
            length--;
        const samples = wholeName(name(length)) || partOfGroup(words[at]);
        if (samples)
            found.push(samples);
        else
            unmatched.push(words[at]);
    }
    return { samples: found.flat(), unmatched };
}

// The text is a whole name, or else part of names, or else a list. In a list, part of an ID
// would bring in samples that were not meant, so only groups may be named in part.
export function search(text) {
    if (wordsOf(text).length === 0)
        return { samples: [], unmatched: [] };
    const samples = wholeName(text) || partOfName(text, nameOf, groupNameOf);
    return samples.length > 0 ? { samples, unmatched: [] }
        : text.split(/[,;]/).map(wordsOf).map(listed).reduce((all, part) => ({
            samples: all.samples.concat(part.samples),
            unmatched: all.unmatched.concat(part.unmatched),
        }));
}
