"""The tables in `data/`."""

from __future__ import annotations

import os
import re
from fnmatch import translate
from functools import cache
from typing import Any

import tomli


@cache
def table(name: str) -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), "data", f"{name}.toml"), "rb") as file:
        return tomli.load(file)


@cache
def wildcards(words: str) -> re.Pattern[str]:
    """Matches any of the names in `words`, in any case. `*` stands for any text."""
    return re.compile("|".join(map(translate, words.split())) or "(?!)", re.IGNORECASE)


def is_among(name: str, words: str) -> bool:
    return bool(wildcards(words).match(name))
