// Buttons, menus and tick boxes. With autocomplete off, a browser's Back button does not restore
// their values over figures that start afresh.
import { html } from "./dom.js";
import { follow } from "./state.js";

export function button(text, click, name) {
    return html("button", { type: "button", click, name }, text);
}

// current() gives the number of the text to show.
export function menu(label, name, texts, current, choose) {
    const change = event => choose(event.target.selectedIndex);
    const select = html("select", { name, change, autocomplete: "off" },
        ...texts.map(text => html("option", {}, text)));
    follow(() => Object.assign(select, { selectedIndex: current() }));
    return html("label", {}, label, select);
}

export function tickBox(label, name, checked, choose) {
    const change = event => choose(event.target.checked);
    return html("label", {},
        html("input", { type: "checkbox", name, checked, change, autocomplete: "off" }), label);
}

// Buttons of which one is down, at first the first.
export function switches(label, names, choose) {
    const press = name => buttons.forEach(each =>
        each.setAttribute("aria-pressed", each.name === name));
    const buttons = names.map(name => button(name, () => {
        press(name);
        choose(name);
    }, name));
    press(names[0]);
    return html("span", { class: "switches" }, label, ...buttons);
}

export function download(name, type, ...parts) {
    html("a", { href: URL.createObjectURL(new Blob(parts, { type })), download: name }).click();
}
