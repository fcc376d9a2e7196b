// The figures of `assign`.
import { addColouring } from "./colouring.js";
import { data, drawn, isThinned, namedGroups } from "./data.js";
import { mapFigure } from "./map.js";
import { counted, known, percent, total } from "./numbers.js";
import { addSampleColumns, numberColumn, samplesTable, textColumn } from "./samples.js";
import { GREY, symbolOf } from "./symbols.js";
import { table } from "./table.js";

const countColumn = (head, value) => numberColumn(head, value, counted);
const shareText = share => known(share) ? percent(share, 1) : "–";

// "12 CEU, 3 GBR", and then those of the `count` samples that went to sources not named.
function destinations(sources, { none, to }, count) {
    const rest = count - none - total(to.map(([, many]) => many));
    return [...to.map(([s, many]) => `${counted(many)} ${sources[s].name}`),
        ...rest > 0 ? [`${counted(rest)} other`] : []].join(", ");
}

// The last outcomes are those of everyone outside the named groups.
function assignedTable({ sources, groups }) {
    const rows = namedGroups.map(({ name, size, samples, index }) =>
        ({ name, size, samples, ...groups[index] }));
    const size = data.samples.total - total(rows.map(row => row.size));
    const samples = data.groups.filter(group => !group.named).flatMap(group => group.samples);
    if (size > 0)
        rows.unshift({ name: "Other samples", size, samples, ...groups[groups.length - 1] });
    table({
        id: "assigned",
        title: "Where the samples go",
        caption: "Each row counts the samples that have one label in the input. A sample is " +
            "unassigned if it lies too far from its most probable source.",
        samplesOf: row => row.samples,
        titleOf: row => row.name,
    }, [
        textColumn("Label", row => row.name),
        countColumn("Samples", row => row.size),
        countColumn("Unassigned", row => row.none),
        textColumn("Assigned to", row => destinations(sources, row, row.size)),
    ], rows);
}

function confusionTable({ sources }) {
    table({
        id: "confusion",
        title: "Cross-validation",
        caption: "Each member of a source is assigned as if the source lacked it. Sources that " +
            "are often taken for each other are too alike on these axes, and may be merged.",
    }, [
        textColumn("Source", source => source.name),
        numberColumn("Prior", source => source.prior, shareText),
        countColumn("Tested", source => source.tested),
        numberColumn("Accuracy", source => source.correct / source.tested, shareText),
        countColumn("Unassigned", source => source.wrong.none),
        textColumn("Taken for",
            ({ wrong, tested, correct }) => destinations(sources, wrong, tested - correct)),
    ], sources);
}

// A source looks like the group of its name.
function sourceClass({ name }, s) {
    const { colour, shape } = namedGroups.find(group => group.name === name) || symbolOf(s);
    return { name, colour, shape };
}

export function assignmentFigures(assignment) {
    const [likeliest, probability, fits] = assignment.details;
    const classes = assignment.sources.map(sourceClass);
    const none = { name: "Unassigned", colour: GREY, shape: 0 };
    const classOf = sample => fits[sample] > 0.5 ? classes[Math.round(likeliest[sample])] : none;
    const probabilityOf = sample => classOf(sample) === none ? NaN : probability[sample];
    const describe = sample => [classOf(sample) === none ? "Unassigned: it fits no source"
        : `Assigned to ${classOf(sample).name} at ${shareText(probabilityOf(sample))}`];
    addColouring("assignment", [...classes, none], classOf, { first: true });
    addSampleColumns([textColumn("Assigned", sample => classOf(sample).name),
        numberColumn("Probability", probabilityOf, shareText)]);

    mapFigure({
        title: "The map",
        caption: "An assignment rests on all the chosen axes, and not only on the two that are " +
            "drawn. So a sample can be unassigned although it seems to lie within a source.",
    }, [{ ...data.maps[0], describe }]);
    assignedTable(assignment);
    confusionTable(assignment);
    const unassigned = drawn.filter(sample => classOf(sample) === none);
    if (unassigned.length > 0) {
        samplesTable({
            id: "unassigned",
            title: "Unassigned samples",
            caption: "These fit no source. They may be of mixed descent, or from a population " +
                `that the sources lack.${isThinned ? " Only those on the map are listed." : ""}`,
        }, unassigned);
    }
}
