"""The tables in `data/`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, TypeVar

import tomli

T = TypeVar("T")


@cache
def table(name: str) -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), "data", f"{name}.toml"), "rb") as file:
        return tomli.load(file)


def by_language(entries: Mapping[str, T], language: str | None) -> T | None:
    """A table's entry for a language. JavaScript's serves TypeScript too."""
    return entries.get("JavaScript" if language == "TypeScript" else language or "")


def is_among(name: str, words: str) -> bool:
    """Whether `name` is one of `words`, in any case. `*` in a word stands for any text."""
    return _matcher(words)(name.lower())


@cache
def _matcher(words: str) -> Callable[[str], bool]:
    # This runs for each file and each table, so only what needs a regular expression gets one.
    listed = words.lower().split()
    exact = frozenset(word for word in listed if "*" not in word)
    endings = tuple(word[1:] for word in listed if word[0] == "*" and "*" not in word[1:])
    rest = [(max(word.split("*"), key=len), word) for word in listed if "*" in word[1:]]

    def matches(name: str) -> bool:
        if name in exact or name.endswith(endings):
            return True
        for hint, word in rest:  # noqa: SIM110 (a loop is faster than `any`)
            if hint in name and fnmatchcase(name, word):
                return True
        return False

    return matches
