// Buttons, menus and tick boxes. With autocomplete off, a browser's Back button does not restore
// their values over figures that start afresh.
import { html } from "./dom.js";
import { range } from "./numbers.js";
import { choose, chosen, follow } from "./state.js";

const AXES_IN_SET = 4;

export function button(text, click, name) {
    return html("button", { type: "button", click, name }, text);
}

// current() gives the number of the text to show.
export function menu(label, name, texts, current, act) {
    const change = event => act(event.target.selectedIndex);
    const select = html("select", { name, change, autocomplete: "off" },
        ...texts.map(text => html("option", {}, text)));
    follow(() => Object.assign(select, { selectedIndex: current() }));
    return html("label", {}, label, select);
}

// For figures with a panel for each axis: the `menu` of sets of axes, and the set that is shown().
export function axisSets(count) {
    const sets = range(Math.ceil(count / AXES_IN_SET))
        .map(i => range(count).slice(i * AXES_IN_SET, (i + 1) * AXES_IN_SET));
    const names = sets.map(set => [...new Set([set[0], set[set.length - 1]])]
        .map(a => `PC${a + 1}`).join(" to "));
    const current = () => Math.floor(chosen.axisInSet / AXES_IN_SET);
    return {
        shown: () => sets[current()],
        menu: sets.length > 1 &&
            menu("Axes", "axes", names, current, i => choose({ axisInSet: sets[i][0] })),
    };
}

export function tickBox(label, name, checked, act) {
    const change = event => act(event.target.checked);
    return html("label", {},
        html("input", { type: "checkbox", name, checked, change, autocomplete: "off" }), label);
}

// Buttons of which one is down, at first the first.
export function switches(label, names, act) {
    const press = name => buttons.forEach(each =>
        each.setAttribute("aria-pressed", each.name === name));
    const buttons = names.map(name => button(name, () => {
        press(name);
        act(name);
    }, name));
    press(names[0]);
    return html("span", { class: "switches" }, label, ...buttons);
}

export function download(name, type, ...parts) {
    html("a", { href: URL.createObjectURL(new Blob(parts, { type })), download: name }).click();
}
