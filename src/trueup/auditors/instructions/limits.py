"""How much of one instruction file trueup takes on. Real files stay far below all three."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from trueup.model import Source, UnreadableError
from trueup.repo.tree import Tree

MAX_BYTES = 1024 * 1024
# Line ends and the characters that make Markdown's structure.
MAX_MARKS = 60_000
# Of each kind: paths, links, imports and commands.
MAX_REFERENCES = 5_000

Item = TypeVar("Item")


def read_within_limits(tree: Tree, path: str) -> Source:
    source = tree.read(path, MAX_BYTES)
    if sum(map(source.text.count, "\n`[<>*")) > MAX_MARKS:
        raise UnreadableError(path, f"it has more than the limit of {MAX_MARKS:,} lines and marks")
    return source


def bounded(items: Iterable[Item], path: str, noun: str) -> list[Item]:
    found = list(islice(items, MAX_REFERENCES + 1))
    if len(found) > MAX_REFERENCES:
        raise UnreadableError(path, f"it has more than the limit of {MAX_REFERENCES:,} {noun}")
    return found
