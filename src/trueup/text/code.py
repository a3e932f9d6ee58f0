"""Searching code. A pattern finds candidates quickly, and the syntax tree confirms them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache, cached_property
from typing import TYPE_CHECKING

from trueup.model import Source, Span
from trueup.text import syntax
from trueup.text.bundled import bundled_table

if TYPE_CHECKING:
    from tree_sitter import Node

# In one file. Each costs a walk down the syntax tree, which can be as deep as the file is long.
MAX_CANDIDATES = 1000
# The opening of a Rust module that is compiled only for tests.
TEST_MODULE = re.compile(
    r"#\[cfg\((?:all\()?test\b.{0,200}\]\s*(?:#\[.{0,200}\]\s*){0,9}(?:pub\S* )?mod \w+\s*\{"
)
_COMPONENTS = (".vue", ".svelte", ".astro")
_SCRIPT = re.compile(r"(?s)(?:<script\b[^>]{0,300}>|\A---\n)(.*?)(?:</script>|\n---|\Z)")
_COMMENT_LINE = re.compile(r"[ \t]*(?:#(?!\[)|//|--|\*|/\*|<!--|;)")


class Body(Enum):
    ACTIVE = auto()
    EMPTY = auto()
    MISSING = auto()


class Code:
    """One file, which is parsed only if a question needs it."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.grammar = "tsx" if path.endswith(_COMPONENTS) else syntax.grammar_of(path)
        self._last_offsets = 0, 0

    def candidates(self, patterns: Iterable[str]) -> list[re.Match[str]]:
        likely = [pattern for pattern in patterns if _opening(pattern) in self.text]
        found = (match for each in likely for match in _compiled(each).finditer(self.text))
        return sorted(found, key=lambda match: match.start())[:MAX_CANDIDATES]

    def matches(self, patterns: Iterable[str], *, quoted: bool = False) -> Iterator[re.Match[str]]:
        """Matches in live code: not in a comment, nor, unless `quoted`, within a string."""
        found = self.candidates(patterns)
        return (each for each in found if self.is_live(_start(each), each.end(), quoted=quoted))

    def span(self, match: re.Match[str], group: int | str = 0) -> Span:
        return self.source.span(*match.span(group))

    @cached_property
    def source(self) -> Source:
        return Source(self.path, self.text)

    def is_live(self, start: int, end: int, *, quoted: bool = False) -> bool:
        if not self.grammar:
            return not _COMMENT_LINE.match(self.text, self.text.rfind("\n", 0, start) + 1)
        node = self.node_at(start)
        is_markup = node == self.root and self.path.endswith(_COMPONENTS)
        if is_markup or "comment" in node.type or (node.parent and "comment" in node.parent.type):
            return False
        is_text = "string" in node.type or "heredoc" in node.type or node.type == "jsx_text"
        return quoted or not is_text or node.end_byte < self._byte(end)

    def body(self, match: re.Match[str]) -> Body:
        """Whether the test or handler that starts here does anything."""
        if not self.grammar:
            return Body.ACTIVE
        kinds = _node_kinds()
        start, holder = self._byte(_start(match)), self._holder(_start(match))
        while holder:
            for node in syntax.walk(holder):
                if node.start_byte > start and node.type in kinds["bodies"]:
                    return Body.ACTIVE if _does_something(node) else Body.EMPTY
            # `it.each(rows)("name", body)` has its body in the outer call.
            outer = holder.parent
            is_callee = outer and outer.type == holder.type == "call_expression"
            holder = outer if is_callee else None
        return Body.MISSING

    def _holder(self, offset: int) -> Node | None:
        node: Node | None = self.node_at(offset)
        while node and not (node.is_named and node.type in _node_kinds()["holders"]):
            node = annotated_item(node) if node.type == "attribute_item" else node.parent
        return node

    def node_at(self, offset: int) -> Node:
        byte = self._byte(offset)
        return self.root.descendant_for_byte_range(byte, byte + 1) or self.root

    @cached_property
    def root(self) -> Node:
        assert self.grammar
        data = self.text.encode()
        if self.path.endswith(_COMPONENTS):
            scripts = bytearray(re.sub(rb"[^\n]", b" ", data))
            for script in _SCRIPT.finditer(self.text):
                start, end = self._byte(script.start(1)), self._byte(script.end(1))
                scripts[start:end] = data[start:end]
            data = bytes(scripts)
        return syntax.parse(self.grammar, data)

    def _byte(self, offset: int) -> int:
        if self.text.isascii():
            return offset
        # Counting on from the last answer keeps a file with many matches linear.
        last, byte = self._last_offsets
        step = len(self.text[min(last, offset) : max(last, offset)].encode())
        self._last_offsets = offset, byte + (step if offset > last else -step)
        return self._last_offsets[1]


def _start(match: re.Match[str]) -> int:
    """A pattern that begins in a comment marks where its code does with the group `code`."""
    return match.start("code" if "code" in match.re.groupindex else 0)


def annotated_item(attribute: Node) -> Node | None:
    """What a Rust attribute applies to."""
    node = attribute.next_named_sibling
    while node and (node.type == "attribute_item" or "comment" in node.type):
        node = node.next_named_sibling
    return node


def _does_something(body: Node) -> bool:
    kinds = _node_kinds()
    if body.type == "arrow_function":
        body = body.child_by_field_name("body") or body
    pending = [body]
    while pending:
        node = pending.pop()
        if node.type in kinds["wrappers"]:
            pending += node.named_children
        elif node.type not in kinds["idle"] and "comment" not in node.type:
            return True
    return False


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


@cache
def _opening(pattern: str) -> str:
    """The plain text that each match starts with, which is quicker to look for."""
    plain = re.match(r"(?:(?:[\w <@#:]|\\\W)(?![?*{]))*", pattern)
    opening = re.sub(r"\\(.)", r"\1", plain[0]) if plain else ""
    outside = re.sub(r"\\.|\[[^\]]*\]", "", pattern)
    while (flatter := re.sub(r"\([^()]*\)", "", outside)) != outside:
        outside = flatter
    return "" if "|" in outside else opening


@cache
def _node_kinds() -> dict[str, frozenset[str]]:
    return {
        name: frozenset(words.split())
        for name, words in bundled_table("trueup.text", "code.toml").items()
    }
