"""A plugin for pytest that skips each test once it asks for more than one rank."""
import importlib

import pytest


def launcher(ranks: int | None) -> list[str]:
    if ranks not in (None, 1):
        pytest.skip("the program is built without MPI")
    return []


setattr(importlib.import_module("harness"), "launcher", launcher)
