// Ties each warning to the samples, the axes and the figure that it is about.
import { button } from "./controls.js";
import { data, sampleWith } from "./data.js";
import { showMap } from "./panel.js";
import { addNote } from "./samples.js";
import { axesShowing } from "./scatter.js";
import { choose, selection } from "./state.js";

const DOUBTS = { region: "one region", relatives: "relatives", outliers: "outliers",
    missingness: "missing calls" };
const axisList = axes => axes.map(number => `PC${number}`).join(", ");

// Returns the samples of the page that a warning names.
function noteSamples({ kind, axes, samples }) {
    const held = [...new Set(samples.map(sampleWith))].filter(sample => sample !== undefined);
    held.forEach(sample => addNote(sample, `warning of ${kind} on ${axisList(axes)}`));
    return held;
}

export function linkWarnings() {
    const items = document.querySelectorAll("#diagnoses > li");
    data.warnings.forEach((warning, i) => {
        const samples = noteSamples(warning), count = data.maps[0].axes.length;
        data.maps[warning.map].axes.filter((_, a) => warning.axes.includes(a + 1))
            .forEach(axis => Object.assign(axis, { doubt: DOUBTS[warning.kind] }));
        const axes = axesShowing(warning.axes, count);
        const axisInSet = Math.min(warning.axes[0], count) - 1;
        const title = `the warning about ${axisList(warning.axes)}`;
        items[i].append(button("Show on the map", () => {
            choose({ axes, axisInSet, ...selection(samples, title) });
            showMap();
        }, "show"));
        if (warning.kind === "region" && data.loadings) {
            items[i].append(button("Show the loadings", () => {
                choose({ axisInSet });
                document.getElementById("loadings").scrollIntoView();
            }, "show-loadings"));
        }
    });
}
