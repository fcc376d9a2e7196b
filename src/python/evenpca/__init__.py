"""Principal components of genotypes, for the mixture of groups that you choose.

Each function runs the command of its name, and takes that command's options as keywords, with _ in
place of -. `evenpca pca --help` lists them. Where the command takes a file, a keyword also takes
the values themselves: a sequence, a dict, a Series or a DataFrame."""
import os
from typing import Any

import pandas as pd  # type: ignore[import]

from . import _inputs, _library
from ._library import Error, WrongCall
from ._results import Model, Result, StrPath

__all__ = ["Error", "Model", "Result", "WrongCall", "ancestry", "assign", "pca", "project", "read",
           "rescale", "sensitivity"]
__version__ = _library.decode(_library.c.evenpca_version())


def read(prefix: StrPath) -> Result:
    """Loads the files that a command wrote with --out PREFIX, here or on a cluster."""
    return Result(*_library.read(os.fspath(prefix)))


def _finish(run: int, options: dict[str, Any], samples_are_named: bool = True) -> Result:
    for name, value in options.items():
        _inputs.set_option(run, name, value, samples_are_named)
    outcome = _library.execute(run)
    return Result(*outcome) if options.get("out") is None else read(options["out"])


def _on_genotypes(command: str, x: Any, options: dict[str, Any]) -> Result:
    with _library.new_run(command) as run:
        model = options.get("model")
        model = model.model if isinstance(model, Result) else model
        if isinstance(model, Model):
            for name, content in model.outputs.items():
                _inputs.add_file(run, f"<fit>.{name}", content)
            options["model"] = "<fit>.model"
        _borrowed, named = _inputs.set_genotypes(run, x, options)
        return _finish(run, options, named)


def _on_coordinates(command: str, x: Any, options: dict[str, Any]) -> Result:
    with _library.new_run(command) as run:
        if isinstance(x, Result):
            maps = [n for n in ("joint.tsv", "map.tsv", "target.map.tsv") if n in x.outputs]
            if not maps:
                raise WrongCall(f"{command} needs the result of pca, sensitivity or project")
            for name, content in x.outputs.items():
                if name == maps[0] or name.endswith("variance.tsv"):
                    _inputs.add_file(run, f"<fit>.{name}", content)
            x = f"<fit>.{maps[0]}"
        elif isinstance(x, pd.DataFrame):
            _inputs.align(options, x.index)
            x = _inputs.add_frame(run, "<table>", x)
        elif not _inputs.is_path(x):
            raise WrongCall(f"{command} takes a result, a DataFrame or a path")
        _inputs.add_paths(run, [x])
        return _finish(run, options)


def pca(x: Any, **options: Any) -> Result:
    """Fits the axes. The result has variance, map, scores, loadings and a model.

    x is a path, a list of paths, or an array or DataFrame of samples by markers that holds 0 to 2
    copies of an allele. A missing call is NaN, masked, or among integers -1. For an array,
    sample_names and marker_names take sequences, or DataFrames with the columns FID and IID, and
    ID, CHROM, POS, A1 and A2."""
    return _on_genotypes("pca", x, {"loadings": True, **options})


def sensitivity(x: Any, **options: Any) -> Result:
    """Says how much each axis owes to who was sampled, in the table stability. x is as for pca."""
    return _on_genotypes("sensitivity", x, {"loadings": True, **options})


def project(x: Any, model: Model | Result | StrPath, **options: Any) -> Result:
    """Places further samples on the map of a fit. x is as for pca."""
    return _on_genotypes("project", x, {"model": model, **options})


def assign(x: Result | pd.DataFrame | StrPath, **options: Any) -> Result:
    """Labels each sample of a map with a source group and a probability, in the table assigned."""
    return _on_coordinates("assign", x, options)


def rescale(x: Result | pd.DataFrame | StrPath, **options: Any) -> Result:
    """Rescales a map by entropy, into the table rescaled."""
    return _on_coordinates("rescale", x, options)


def ancestry(x: Result | pd.DataFrame | StrPath, **options: Any) -> Result:
    """Estimates shares of ancestry from a map, in the table ancestry."""
    return _on_coordinates("ancestry", x, options)
