"""Figures through matplotlib, which is imported only when one is drawn."""
import re
from typing import Any

import numpy as np

from ._library import WrongCall

MOST_IN_LEGEND = 30
MARKERS = "os^Dv"


def _plain(text: object) -> str:
    """matplotlib takes text between dollar signs for a formula."""
    return str(text).replace("$", r"\$")


def _legend(ax: Any, handles: list[Any], names: list[Any]) -> None:
    if 1 < len(handles) <= MOST_IN_LEGEND:
        legend = ax.legend(handles, ["."] * len(handles), loc="center left",
                           bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
        # Given as labels, names that start with an underscore would be left out.
        for text, name in zip(legend.get_texts(), names):
            text.set_text(_plain(name))


def _scatter(ax: Any, table: Any, axes: tuple[int, int] | None) -> None:
    known = [name for name in table.columns if re.fullmatch(r"PC\d+", name)]
    names = known[:2] if axes is None else [f"PC{axis}" for axis in axes]
    if not set(names) <= set(known):
        raise WrongCall(f"axes: the result has only {', '.join(known)}")
    groups = list(table.groupby(table["group"].fillna("no group")))
    points = [ax.scatter(rows[names[0]], rows[names[1]] if names[1:] else rows.index, s=12,
                         color=f"C{place % 10}", marker=MARKERS[place // 10 % len(MARKERS)])
              for place, (_, rows) in enumerate(groups)]
    ax.set(xlabel=names[0], ylabel=names[1] if names[1:] else "sample")
    _legend(ax, points, [group for group, _ in groups])


def _shares(ax: Any, table: Any, shares: Any, label: str) -> None:
    groups = table["group"].fillna("no group").sort_values(kind="stable")
    bands = ax.stackplot(np.arange(len(table) + 1),
                         np.pad(shares.loc[groups.index].fillna(0).to_numpy().T, ((0, 0), (0, 1))),
                         step="post")
    starts = np.flatnonzero(~groups.duplicated())
    ax.set_xticks(starts, map(_plain, groups.iloc[starts]), rotation=90)
    ax.set(xlim=(0, len(table)), ylim=(0, 1), ylabel=label)
    _legend(ax, bands, list(shares.columns))


def draw(result: Any, axes: tuple[int, int] | None, ax: Any) -> Any:
    import matplotlib.pyplot as plt  # type: ignore[import]
    ax = ax or plt.subplots(layout="constrained")[1]
    if "assigned" in result.tables:
        _shares(ax, result.assigned, result.assigned.iloc[:, 5:], "probability")
    elif "ancestry" in result.tables:
        _shares(ax, result.ancestry, result.ancestry.iloc[:, 3:-2], "share")
    else:
        name = next((name for name in ("joint", "rescaled") if name in result.tables), "map")
        _scatter(ax, getattr(result, name), axes)
    return ax
