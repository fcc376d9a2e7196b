// Numbers as text, and small sums over lists.

export const range = count => Array.from({ length: count }, (_, i) => i);
export const total = values => values.reduce((sum, value) => sum + value, 0);
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const known = Number.isFinite;

// Skips what is not known.
export function extent(values) {
    let low = Infinity, high = -Infinity;
    for (const value of values) {
        if (known(value)) {
            low = Math.min(low, value);
            high = Math.max(high, value);
        }
    }
    return low <= high ? [low, high] : [0, 0];
}

export function quantile(values, share) {
    const sorted = Float64Array.from(values).sort(), place = share * (sorted.length - 1);
    const below = sorted[Math.floor(place)];
    return below + (sorted[Math.ceil(place)] - below) * (place % 1);
}

export const byName = new Intl.Collator("en", { numeric: true }).compare;
export const minus = text => text.replace(/^-/, "−");
export const counted = count => Math.round(count).toLocaleString("en-US");
export const some = (count, noun) => `${counted(count)} ${noun}${count === 1 ? "" : "s"}`;
export const degrees = angle => known(angle) ? `${angle.toFixed(1)}°` : "–";

export const correlation = r => known(r) ? minus(r.toFixed(2).replace("-0.00", "0.00")) : "–";

export function figures(value, digits = 3) {
    if (!known(value))
        return "–";
    return minus(Math.abs(value) >= 10 ** digits ? counted(value) : value.toPrecision(digits));
}

// A value of a column of the page's data, with no more digits than the page holds.
export const valueOf = (column, row) =>
    known(column[row]) ? minus(column[row].toFixed(column.decimals)) : "–";

// Without `decimals`, it has at least two significant digits.
export function percent(share, decimals) {
    if (!known(share))
        return "–";
    const small = decimals === undefined && share > 0 && share < 0.01;
    const places = decimals === undefined ? 1 : decimals;
    return `${small ? (100 * share).toPrecision(2) : (100 * share).toFixed(places)}%`;
}

export const pValue = p => !known(p) ? "–" : p < 1e-300 ? "< 1e−300"
    : p < 0.001 ? p.toExponential(1).replace("-", "−") : p.toPrecision(2);
