// The genome as an axis of bins: {chromosomes, markers, first, last}.
import { shorten, widthOf } from "./dom.js";
import { counted } from "./numbers.js";

function chromosomeTicks(parts, perBin, room) {
    const ticks = [];
    let end = -Infinity;
    for (const { name, start, bins } of parts.filter(part => part.name)) {
        const text = shorten(name.replace(/^.*chr(omosome)?_?(?=.)/i, ""), 90, 11);
        const middle = start + bins / 2, half = widthOf(text, 11) / 2 + 1.5;
        if (middle * perBin - half >= end && middle * perBin + half < room) {
            ticks.push([middle, text]);
            end = middle * perBin + half;
        }
    }
    return ticks;
}

// The last name may reach `spare` pixels beyond the axis.
export function genomeAxis({ chromosomes, markers }, width, spare) {
    const ticks = chromosomeTicks(chromosomes, width / markers.length, width + spare);
    return { domain: [0, markers.length], ticks,
        label: ticks.length ? "Chromosome" : "Markers, in the order of the input" };
}

export function binName({ first, last }, part, bin) {
    const span = `${counted(first[bin])} to ${counted(last[bin])}`;
    return part.by_position ? `${part.name}: ${span}` : `${part.name || "All"}: markers ${span}`;
}
