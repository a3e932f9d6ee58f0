"""The tables that ship with trueup."""

import os
from functools import cache
from importlib import import_module
from typing import Any


@cache
def bundled_table(package: str, name: str) -> dict[str, Any]:
    """A TOML file in a package's folder. Callers share the result."""
    import tomli

    with open(os.path.join(import_module(package).__path__[0], name), "rb") as file:
        return tomli.load(file)
