// What cleaning did: the path from the input to the members and markers, and the relatives.
import { everyone, groupNameOf, nameOf, reasonOf, roleOf, sampleWith } from "./data.js";
import { add, shorten, widest, write } from "./dom.js";
import { figure } from "./figure.js";
import { counted, percent, some, total } from "./numbers.js";
import { scale } from "./plot.js";
import { addNote, numberColumn, textColumn } from "./samples.js";
import { ACCENT, MILD, STRONG } from "./symbols.js";
import { table } from "./table.js";

const LINE = 22, LEAST_PATH = 440, PATH_GAP = 32;

const capital = text => text[0].toUpperCase() + text.slice(1);

// Each step's bar is the piece that it takes off the end of what is left.
function rowsOf({ steps, left }, last) {
    const input = left + total(steps.map(step => step.count));
    return [
        { text: "In the input", from: 0, count: input, fill: MILD },
        ...steps.map(({ key, words, count }, i) => ({ key, count, text: capital(words),
            from: input - total(steps.slice(0, i + 1).map(step => step.count)), fill: ACCENT })),
        { text: last, from: 0, count: left, fill: STRONG },
    ];
}

function drawPath(drawing, { left, top, width }, { title, rows, samplesOf }) {
    const told = row => (row.key ? "−" : "") + counted(row.count), input = rows[0].count;
    const names = Math.min(widest(rows.map(row => row.text)), 0.6 * width);
    const end = left + names + 12 + widest(rows.map(told));
    const x = scale([0, input], end + 10, left + width);
    const layer = add(drawing.svg, "g", { class: "path" });
    write(layer, left, top + 10, title, { "size": 13, "font-weight": "bold" });
    rows.forEach((row, i) => {
        const y = top + (i + 1.6) * LINE, step = add(layer, "g", { class: "step" });
        const length = Math.max(x(row.count) - x(0), 1.5);
        write(step, left, y, shorten(row.text, names));
        write(step, end, y, told(row), { anchor: "end" });
        add(step, "rect", { x: x(row.from + row.count) - length, y: y - 7, width: length,
            height: 14, fill: row.fill });
        drawing.targets.push({ box: { left, top: y - LINE / 2, width, height: LINE },
            samples: row.key && samplesOf && samplesOf(row.key), title: row.text.toLowerCase(),
            lines: () => [row.text, `${counted(row.count)}, or ${percent(row.count / input)}`] });
    });
    return top + (rows.length + 1.4) * LINE;
}

function pathFigure({ samples, markers }) {
    const setAside = everyone.filter(sample => roleOf(sample) !== "member");
    const paths = [
        { title: "Samples", rows: rowsOf(samples, "Members, who build the axes"),
            samplesOf: key => setAside.filter(sample => reasonOf(sample) === key) },
        { title: "Markers", rows: rowsOf(markers, "Used for the axes") },
    ];
    figure({
        id: "cleaning",
        title: "From the input to the axes",
        caption: "Each sample or marker that was set aside is counted once, under the first " +
            "reason that applied to it.",
        help: setAside.length > 0 && "Click a reason to select its samples.",
        draw(drawing) {
            const beside = drawing.width >= 2 * LEAST_PATH;
            const width = (beside ? (drawing.width - PATH_GAP) / 2 : drawing.width) - 4;
            const first = drawPath(drawing, { left: 2, top: 0, width }, paths[0]);
            const next = beside ? { left: width + PATH_GAP + 6, top: 0 } : { left: 2, top: first };
            return Math.max(first, drawPath(drawing, { ...next, width }, paths[1]));
        },
    });
}

const degreeText = degree =>
    ["duplicate", "first degree", "second degree", "third degree"][degree] || `degree ${degree}`;

function relativesTable({ total: count, pairs: given }, families) {
    const pairs = given.map(pair => ({ ...pair, samples: pair.ids.map(sampleWith) }))
        .filter(({ samples }) => !samples.includes(undefined));
    for (const { samples, degree } of pairs) {
        samples.forEach((sample, i) =>
            addNote(sample, `related to ${nameOf(samples[1 - i])} (${degreeText(degree)})`));
    }
    const labels = ({ samples }) => [...new Set(samples.map(groupNameOf))].join(" and ");
    const placed = ({ samples }) => samples.filter(sample => roleOf(sample) !== "member");
    table({
        id: "relatives",
        title: "Relatives",
        caption: `The run found ${some(count, "related pair")}. ` + (families
            ? "Families make up much of this cohort, so only duplicates were set aside."
            : "Samples were set aside until no related pair was left among the members.") +
            (pairs.length < count ? ` The closest ${counted(pairs.length)} are listed.` : ""),
        samplesOf: pair => pair.samples,
        titleOf: pair => degreeText(pair.degree),
    }, [
        textColumn("Sample", pair => nameOf(pair.samples[0])),
        textColumn("Relative", pair => nameOf(pair.samples[1])),
        pairs.some(labels) && textColumn("Group", labels),
        numberColumn("Kinship", pair => pair.kinship, kinship => kinship.toFixed(3)),
        { head: "Degree", cell: pair => degreeText(pair.degree) },
        textColumn("Set aside", pair => placed(pair).map(nameOf).join(" and ")),
    ], pairs);
}

export function cleaningFigures({ path, relatives, families }) {
    if (path.samples.steps.length + path.markers.steps.length > 0)
        pathFigure(path);
    if (relatives.total > 0)
        relativesTable(relatives, families);
}
