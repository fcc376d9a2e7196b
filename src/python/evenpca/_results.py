"""What a run gives. These objects hold only bytes, so they can be copied and pickled."""
import html
import json
import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd  # type: ignore[import]

from . import _library, _plots

StrPath = str | os.PathLike[str]


class Model:
    """What is needed to place further samples on a fit's map."""

    def __init__(self, outputs: Mapping[str, bytes]) -> None:
        # A projection reads the fit's other outputs too, to show and recognise its members.
        self.outputs = {name: content for name, content in outputs.items()
                        if name not in ("html", "loadings.tsv")}

    @classmethod
    def load(cls, path: StrPath) -> "Model":
        """Reads a .model file, which is checked when it is used."""
        return cls({"model": Path(path).read_bytes()})

    def save(self, path: StrPath) -> None:
        """Writes a .model file, as the command does. It does not hold the members' tables."""
        Path(path).write_bytes(self.outputs["model"])

    def project(self, x: Any, **options: Any) -> "Result":
        """Places the samples of a path or an array, as evenpca.project does."""
        from . import project
        return project(x, self, **options)

    def __repr__(self) -> str:
        return f"<evenpca.Model of {len(self.outputs['model']):,} bytes>"


class Result:
    """The outputs of a run. Each table that the command writes as PREFIX.NAME.tsv is the attribute
    NAME, a DataFrame. Those of sensitivity's views are sampled_map, target_map and so on."""

    def __init__(self, summary: str, outputs: dict[str, bytes]) -> None:
        self.summary = summary
        self.outputs = outputs
        self._frames: dict[str, pd.DataFrame] = {}

    @cached_property
    def record(self) -> dict[str, Any]:
        """The content of run.json."""
        return dict(json.loads(self.outputs["run.json"]))

    @property
    def notes(self) -> list[str]:
        return list(self.record["notes"])

    @property
    def tables(self) -> list[str]:
        """The names of the tables that this result has."""
        return list(self._files)

    @property
    def model(self) -> Model:
        if "model" not in self.outputs:
            raise AttributeError("only the result of pca has a model")
        return Model(self.outputs)

    @property
    def _files(self) -> dict[str, str]:
        return {name.removesuffix(".tsv").replace(".", "_"): name
                for name in self.outputs if name.endswith(".tsv")}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        file = self._files.get(name) or self._files.get(f"target_{name}")
        if not file:
            raise AttributeError(f"this result has no {name}. Its tables are "
                                 + ", ".join(self.tables))
        if file not in self._frames:
            columns = _library.columns(file, self.outputs[file])
            frame = pd.DataFrame({place: values for place, (_, values) in enumerate(columns)})
            frame.columns = [heading for heading, _ in columns]
            self._frames[file] = frame
        return self._frames[file]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def plot(self, axes: tuple[int, int] | None = None, ax: Any = None) -> Any:
        """Draws two axes of the map by group, or else each sample's shares, and returns
        matplotlib's Axes."""
        return _plots.draw(self, axes, ax)

    def report(self, path: StrPath) -> None:
        """Writes the interactive report, one HTML file that needs no other."""
        Path(path).write_bytes(self.outputs["html"])

    def __repr__(self) -> str:
        return self.summary or f"<evenpca.Result with {', '.join(self.tables)}>"

    def _repr_html_(self) -> str:
        text = f"<pre>{html.escape(repr(self))}</pre>"
        if "html" not in self.outputs:
            return text
        page = html.escape(self.outputs["html"].decode(errors="replace"))
        return (f'<iframe sandbox="allow-scripts allow-downloads" title="evenpca report" '
                f'style="width:100%;height:44em;border:0" srcdoc="{page}"></iframe>{text}')
