"""evenpca.h through ctypes. No pointer leaves this module but that of a run being described."""
import ctypes
import functools
import itertools
import logging
import os
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

_LOG = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
_CANCEL = ctypes.CFUNCTYPE(c_bool, c_void_p)
_TEXTS = POINTER(c_char_p)

# The result's type, and then the arguments'.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "run_new": (c_void_p, c_char_p),
    "run_free": (None, c_void_p),
    "run_add_input": (None, c_void_p, c_char_p),
    "run_add_file": (None, c_void_p, c_char_p, c_char_p, c_int64),
    "run_set": (None, c_void_p, c_char_p, c_char_p),
    "run_set_list": (None, c_void_p, c_char_p, _TEXTS, c_int64),
    "run_set_pairs": (None, c_void_p, c_char_p, _TEXTS, _TEXTS, c_int64),
    "run_set_genotypes": (None, c_void_p, c_void_p, c_int, c_int64, c_int64, c_int64, c_int64),
    "run_set_names": (None, c_void_p, c_char_p, _TEXTS, c_int64),
    "run_set_callbacks": (None, c_void_p, _LOG, _CANCEL, c_void_p),
    "run_execute": (c_void_p, c_void_p),
    "result_read": (c_void_p, c_char_p),
    "result_free": (None, c_void_p),
    "result_status": (c_int, c_void_p),
    "result_error": (c_char_p, c_void_p),
    "result_summary": (c_char_p, c_void_p),
    "result_output_name": (c_char_p, c_void_p, c_int64),
    "result_output": (c_void_p, c_void_p, c_char_p, POINTER(c_int64)),
    "table_new": (c_void_p, c_char_p, c_int64),
    "table_free": (None, c_void_p),
    "table_rows": (c_int64, c_void_p),
    "table_column_name": (c_char_p, c_void_p, c_int64),
    "table_texts": (_TEXTS, c_void_p, c_int64),
    "table_numbers": (POINTER(c_double), c_void_p, c_int64),
    "table_integers": (POINTER(c_int64), c_void_p, c_int64),
}
# In the order of evenpca_element.
ELEMENTS = [np.dtype(name) for name in
            ("int8", "uint8", "int16", "int32", "int64", "float32", "float64")]
_WRONG_CALL = 2

c = ctypes.CDLL(str(Path(__file__).with_name("libevenpca.so")))
for _name, (_result, *_arguments) in _SIGNATURES.items():
    _function = getattr(c, f"evenpca_{_name}")
    _function.restype, _function.argtypes = _result, _arguments

_logger = logging.getLogger("evenpca")


@functools.cache
def _worker(process: int) -> ThreadPoolExecutor:
    """Runs take turns on one thread, which reuses its heap. A forked child needs its own."""
    return ThreadPoolExecutor(1, f"evenpca-{process}")


class Error(ValueError):
    """A run failed. The message names the input, the place and the cause."""


class WrongCall(Error):
    """An argument or an option is wrong."""


class Outcome(NamedTuple):
    summary: str
    outputs: dict[str, bytes]


def encode(text: str) -> bytes:
    if "\0" in text:
        raise WrongCall(f"{text!r} holds a zero byte")
    return text.encode(errors="surrogateescape")


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def texts(items: Sequence[str | None]) -> Any:
    return (c_char_p * len(items))(*(None if item is None else encode(item) for item in items))


def _take(result: int | None) -> Outcome:
    """Copies what the result holds, and frees it."""
    try:
        status = c.evenpca_result_status(result)
        if status:
            message = c.evenpca_result_error(result).decode(errors="replace")
            raise (WrongCall if status == _WRONG_CALL else Error)(message)
        outputs: dict[str, bytes] = {}
        while name := c.evenpca_result_output_name(result, len(outputs)):
            size = c_int64()
            start = c.evenpca_result_output(result, name, ctypes.byref(size))
            outputs[decode(name)] = (ctypes.c_char * size.value).from_address(start).raw
        return Outcome(c.evenpca_result_summary(result).decode(errors="replace"), outputs)
    finally:
        c.evenpca_result_free(result)


def read(prefix: str) -> Outcome:
    return _take(c.evenpca_result_read(encode(prefix)))


@contextmanager
def new_run(command: str) -> Iterator[int]:
    run = c.evenpca_run_new(encode(command))
    try:
        yield run
    finally:
        c.evenpca_run_free(run)


def execute(run: int) -> Outcome:
    """The work goes to another thread, so that this one can hear Ctrl-C."""
    stop, busy = threading.Event(), threading.Lock()
    log = _LOG(lambda _, line: _logger.info("%s", line.decode(errors="replace")))
    cancel = _CANCEL(lambda _: stop.is_set())
    c.evenpca_run_set_callbacks(run, log, cancel, None)

    def work() -> Outcome:
        with busy:
            return _take(None if stop.is_set() else c.evenpca_run_execute(run))

    try:
        future = _worker(os.getpid()).submit(work)
        while not wait([future], timeout=0.1).done:
            pass
        return future.result()
    finally:
        # The library borrows the run and the array until it stops, however often Ctrl-C comes.
        while True:
            try:
                stop.set()
                with busy:
                    break
            except KeyboardInterrupt:
                continue


def columns(name: str, content: bytes) -> list[tuple[str, Any]]:
    table = c.evenpca_table_new(content, len(content))
    if not table:
        raise Error(f"{name} is cut short, or is not a table that evenpca wrote")
    try:
        rows, found = c.evenpca_table_rows(table), []
        for index in itertools.count():
            heading = c.evenpca_table_column_name(table, index)
            if heading is None:
                break
            numbers = (c.evenpca_table_integers(table, index)
                       or c.evenpca_table_numbers(table, index))
            if numbers:
                values = np.ctypeslib.as_array(numbers, (rows,)).copy()
            else:
                cells = c.evenpca_table_texts(table, index)[:rows]
                values = np.array([None if t is None else decode(t) for t in cells], object)
            found.append((decode(heading), values))
        return found
    finally:
        c.evenpca_table_free(table)
