"""The word lists in tables.toml."""

from __future__ import annotations

import os
from functools import cache
from typing import Any


@cache
def table(name: str) -> dict[str, Any]:
    section: dict[str, Any] = _tables()[name]
    return section


@cache
def listed(name: str, key: str) -> frozenset[str]:
    return frozenset(table(name).get(key, "").split())


@cache
def _tables() -> dict[str, Any]:
    import tomli

    with open(os.path.join(os.path.dirname(__file__), "tables.toml"), "rb") as file:
        return tomli.load(file)
