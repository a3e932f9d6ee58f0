"""Syntax trees. Their offsets count UTF-8 bytes, and they may hold error nodes."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Language, Node

# A grammar's wheel, its function in that wheel, and its file extensions.
_GRAMMARS = {
    "python": ("python", "language", "py pyi"),
    "javascript": ("javascript", "language", "js jsx mjs cjs"),
    "typescript": ("typescript", "language_typescript", "ts mts cts"),
    "tsx": ("typescript", "language_tsx", "tsx"),
    "go": ("go", "language", "go"),
    "rust": ("rust", "language", "rs"),
    "java": ("java", "language", "java"),
    "kotlin": ("kotlin", "language", "kt kts"),
    "php": ("php", "language_php", "php"),
    "ruby": ("ruby", "language", "rb rake"),
    "csharp": ("c_sharp", "language", "cs"),
}
_BY_EXTENSION = {each: name for name, entry in _GRAMMARS.items() for each in entry[2].split()}


def grammar_of(path: str) -> str | None:
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension.lower()) if dot else None


@cache
def language(grammar: str) -> Language:
    from tree_sitter import Language

    wheel, function, _ = _GRAMMARS[grammar]
    return Language(getattr(import_module(f"tree_sitter_{wheel}"), function)())


def parse(grammar: str, code: bytes) -> Node:
    from tree_sitter import Parser

    return Parser(language(grammar)).parse(code).root_node


def walk(root: Node) -> Iterator[Node]:
    """Every node in source order, without recursion: generated code nests deeply."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))
