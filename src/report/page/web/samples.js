// What the page can tell about a sample, as the columns of a table.
import { byBatch, missingOf, reasonText } from "./colouring.js";
import { data, everyone, groupNameOf, nameOf, reasonOf, roleOf } from "./data.js";
import { figures, known, percent, valueOf } from "./numbers.js";
import { chosen, follow } from "./state.js";
import { table } from "./table.js";

const added = [], notes = new Map();

// A column is as table.js describes it. Its row is a sample, which may have no position.
export const addSampleColumns = columns => added.push(...columns);
export const addNote = (sample, text) => notes.set(sample, [...notesOf(sample), text]);
export const notesOf = sample => notes.get(sample) || [];

export function roleText(sample) {
    const role = roleOf(sample), reason = reasonOf(sample);
    return reason && reason !== role ? `${role}: ${reasonText(reason)}` : role;
}

export const textColumn = (head, text) => ({ head, cell: text, value: text });
export const numberColumn = (head, value, text = figures) =>
    ({ head, value, cell: row => text(value(row)), numeric: true });

export const hasRoles = everyone.some(sample => roleOf(sample) !== "member");
const hasGroups = everyone.some(groupNameOf);
const hasMissing = everyone.some(sample => known(missingOf(sample)) && missingOf(sample) > 0);

const axisHead = ({ title, axes }, a) => axes[a].name + (title ? `, ${title.toLowerCase()}` : "");
export const errorHead = (map, a) => `SE of ${axisHead(map, a)}`;

// On the chosen axes, with the signs of the run's tables.
function coordinateColumns(map) {
    const { axes, position, error } = map;
    return [...new Set(chosen.axes)].filter(a => a < axes.length).flatMap(a => [
        { ...numberColumn(axisHead(map, a), sample => position[a][sample]),
            cell: sample => valueOf(position[a], sample) },
        error && numberColumn(errorHead(map, a), sample => error[a][sample],
            value => value === 0 ? "0" : figures(value, 2)),
    ]);
}

export function sampleColumns(samples) {
    return [
        textColumn("Sample", nameOf),
        hasGroups && textColumn("Group", groupNameOf),
        hasRoles && textColumn("Role", roleText),
        byBatch && textColumn("Batch", sample => (byBatch.classOf(sample) || { name: "" }).name),
        hasMissing && numberColumn("Missing", missingOf, share => percent(share, 1)),
        ...data.maps.flatMap(coordinateColumns),
        ...added,
        samples.some(sample => notes.has(sample)) &&
            textColumn("Notes", sample => notesOf(sample).join("; ")),
    ];
}

// A section that lists the samples.
export function samplesTable(spec, samples) {
    const show = table({ ...spec, samplesOf: sample => [sample],
        help: "Click a heading to sort, and a row to select its sample." }, [], []);
    follow(changes => (changes.axes || changes.width) && show(sampleColumns(samples), samples));
}
