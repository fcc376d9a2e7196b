"""Hands Python's values to a run."""
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import]

from ._library import ELEMENTS, WrongCall, c, encode, texts

PER_SAMPLE = ("groups", "weights", "batch")


def is_path(value: object) -> bool:
    return isinstance(value, (str, os.PathLike))


def _text(value: Any) -> str | None:
    if is_path(value):
        return os.fsdecode(value)
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if not pd.api.types.is_scalar(value):
        raise WrongCall(f"expected a name or a number, not a {type(value).__name__}")
    return None if pd.isna(value) else str(value)


def _texts(values: Iterable[Any]) -> tuple[Any, int]:
    items = [_text(value) for value in values]
    return texts(items), len(items)


def _is_named(index: Any) -> bool:
    """IDs may be numbers, so only pandas' default index, 0, 1, 2 and on, names nothing."""
    return not index.equals(pd.RangeIndex(len(index)))


def add_file(run: int, name: str, content: bytes) -> str:
    c.evenpca_run_add_file(run, encode(name), content, len(content))
    return name


def add_frame(run: int, name: str, frame: pd.DataFrame) -> str:
    headings = [heading or "IID" for heading in frame.index.names]
    # Filtering or sorting a table leaves numbers in its index that are no IDs.
    leftover = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index)
    text = frame.to_csv(sep="\t", na_rep="NA", index_label=headings,
                        index=not leftover and not set(headings) & set(frame.columns))
    return add_file(run, name, encode(text))


def add_paths(run: int, paths: Iterable[Any]) -> None:
    for path in paths:
        c.evenpca_run_add_input(run, encode(os.fsdecode(path)))


def set_option(run: int, name: str, value: Any, samples_are_named: bool = True) -> None:
    option = encode(name)
    if isinstance(value, pd.DataFrame):
        value = add_frame(run, f"<{name}>", value)
    if isinstance(value, pd.Series) and (
            name == "target" or samples_are_named and _is_named(value.index)):
        if name in PER_SAMPLE and set(value.index) == set(range(len(value))):
            raise WrongCall(f"the index of {name} is row numbers in another order. Index it by the "
                            "samples' IDs, or give an array in the samples' order")
        c.evenpca_run_set_pairs(run, option, _texts(value.index)[0], *_texts(value))
    elif isinstance(value, Mapping):
        c.evenpca_run_set_pairs(run, option, _texts(value)[0], *_texts(value.values()))
    elif isinstance(value, (bool, np.bool_)):
        c.evenpca_run_set(run, option, b"on" if value else b"off")
    elif pd.api.types.is_list_like(value):
        c.evenpca_run_set_list(run, option, *_texts(value))
    elif value is not None:
        c.evenpca_run_set(run, option, encode(_text(value) or ""))


def _as_array(x: Any) -> Any:
    """An array that the library can read. Those of its own types are not copied."""
    if isinstance(x, pd.DataFrame) and not all(isinstance(t, np.dtype) for t in x.dtypes):
        x = x.astype("float32")
    try:
        array = np.asarray(x)
    except ValueError as error:
        raise WrongCall(f"the genotypes are not an array: {error}") from None
    if array.ndim != 2:
        raise WrongCall("the genotypes must be a path, or an array of samples by markers, not one "
                        f"of shape {array.shape}")
    if array.dtype.kind not in "biuf":
        raise WrongCall(f"the genotypes must be numbers from 0 to 2, not of type {array.dtype}")
    if isinstance(x, np.ma.MaskedArray) and x.mask.any():
        missing: Any = np.int8(-127) if array.dtype.kind == "i" else np.float32("nan")
        array = np.where(x.mask, missing, array)
    if array.dtype not in ELEMENTS:
        array = array.astype("int8" if array.dtype.kind == "b" else "float32")
    return np.require(array, requirements="A")


def _set_names(run: int, what: str, column: str, names: Any) -> None:
    if names is None:
        return
    if not pd.api.types.is_list_like(names):
        raise WrongCall(f"for an array, {what} is a sequence or a DataFrame")
    given = names.items() if isinstance(names, (pd.DataFrame, Mapping)) else [(column, names)]
    for heading, values in given:
        c.evenpca_run_set_names(run, encode(str(heading)), *_texts(values))


def align(options: dict[str, Any], rows: pd.Index) -> None:
    """A Series that has every one of the rows' labels is matched by those, as pandas would."""
    for name in PER_SAMPLE:
        values = options.get(name)
        if not isinstance(values, pd.Series):
            continue
        if values.index.equals(rows):
            options[name] = values.array
        elif values.index.is_unique and rows.isin(values.index).all() and (
                _is_named(rows) or len(values) == len(rows)):
            options[name] = values.loc[rows].array


def set_genotypes(run: int, x: Any, options: dict[str, Any]) -> tuple[Any, bool]:
    """Returns what the run borrows, and whether its samples have names. Takes the names of an
    array out of the options."""
    if is_path(x) or isinstance(x, (list, tuple)) and x and all(map(is_path, x)):
        add_paths(run, [x] if is_path(x) else x)
        return None, True
    array = _as_array(x)
    c.evenpca_run_set_genotypes(run, array.ctypes.data, ELEMENTS.index(array.dtype), *array.shape,
                                *array.strides)
    samples, markers = options.pop("sample_names", None), options.pop("marker_names", None)
    if isinstance(x, pd.DataFrame):
        align(options, x.index)
        samples = x.index if samples is None and _is_named(x.index) else samples
        numbered = pd.api.types.is_integer_dtype(x.columns)
        markers = x.columns if markers is None and not numbered else markers
    elif isinstance(samples, (pd.Series, pd.DataFrame)) and _is_named(samples.index):
        align(options, samples.index)
    _set_names(run, "sample_names", "IID", samples)
    _set_names(run, "marker_names", "ID", markers)
    return array, samples is not None
