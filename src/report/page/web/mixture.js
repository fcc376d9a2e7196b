// Each group's share of the members, against its share in the target.
import { namedGroups } from "./data.js";
import { INK, add, rule } from "./dom.js";
import { figure } from "./figure.js";
import { keyAt, swatch } from "./legend.js";
import { counted, extent, figures, percent, some } from "./numbers.js";
import { drawRows, rowsOf } from "./rows.js";
import { MILD } from "./symbols.js";

// `shares` has {members, sampled, target} for each group of the data.
export function mixtureFigure({ shares, weighted }) {
    const of = group => shares[group.index];
    const [rows, cut] = rowsOf(namedGroups.filter(group => of(group) && of(group).members > 0));
    if (rows.length < 2)
        return;
    const most = extent(rows.flatMap(group => [of(group).sampled, of(group).target]))[1];
    const tail = { head: "Members", text: group => counted(of(group).members) };
    const tick = (parent, x, y, half = 7) =>
        rule(parent, x, y - half, x, y + half, INK, { "class": "target", "stroke-width": 2 });

    function drawRow({ x, over }, group, y, height) {
        const { sampled, target } = of(group);
        add(over, "rect", { x: x(0), y: y - 0.3 * height, width: x(sampled) - x(0),
            height: 0.6 * height, fill: MILD });
        if (weighted)
            tick(over, x(target), y, 0.45 * height);
    }

    function lines(group) {
        const { members, sampled, target } = of(group);
        return [`${some(members, "member")}: ${percent(sampled)}`, weighted &&
            `Target ${percent(target)}: each counts ${figures(target / sampled)} times`];
    }

    figure({
        id: "mixture",
        title: weighted ? "Sampled and target shares" : "Sampled shares",
        caption: (weighted
            ? "Bars give each group's share of the members, and ticks its share in the target. " +
              "A group whose bar falls short of its tick is weighted up."
            : "Each group's share of the members. As sampled, these shares are the target, so " +
              "large groups have most say in the axes.") + cut,
        follows: true,
        draw(drawing) {
            const top = keyAt(drawing, 2,
                weighted ? [["As sampled", swatch(MILD)], ["Target", tick]] : []);
            const axis = { domain: [0, 1.04 * most], unit: "%", label: "Share of the mixture" };
            return drawRows(drawing, top, rows, { axis, tail, drawRow, lines });
        },
    });
}
