"""Markdown as a flat list of blocks, each knowing its offsets and its surroundings."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import pyromark

from trueup.text.front_matter import body_start

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_FOOTNOTES
)
_LEAVES = {
    "Paragraph": "text",
    "Heading": "heading",
    "TableHead": "header",
    "TableRow": "row",
    "CodeBlock": "code",
    "HtmlBlock": "html",
}
_INLINES = frozenset({"Text", "Code", "InlineHtml", "Link", "Image", "Emphasis", "Strong"})
_STARTS_A_CHARACTER = bytes(not 0x80 <= byte < 0xC0 for byte in range(256))


@dataclass(slots=True)
class Inline:
    """`kind` is text, code, html, link, image, struck or cell. Code excludes its backticks."""

    kind: str
    start: int
    end: int
    # What is rendered; for a link or an image, where it leads.
    value: str = ""


@dataclass(slots=True, eq=False)
class Block:
    """`kind` is text, heading, header (of a table), row, code or html."""

    kind: str
    start: int
    end: int
    # A heading's level, or a code block's language (None when it is indented, not fenced).
    level: int = 0
    language: str | None = None
    inlines: list[Inline] = field(default_factory=list)
    # The headings above it, outermost first.
    headings: tuple[Block, ...] = ()
    # What introduces it: the paragraph before its list, table or code, or its parent list item.
    lead: Block | None = None
    # For a row, its table's header.
    header: Block | None = None

    def inlines_at(self, offset: int) -> list[Inline]:
        """The inline that holds an offset, and any link around it."""
        place = bisect_right(self.inlines, offset, key=lambda part: part.start)
        return [part for part in self.inlines[max(place - 6, 0) : place] if offset < part.end]

    @property
    def plain(self) -> str:
        return "".join(part.value for part in self.inlines if part.kind in ("text", "code"))


def parse_markdown(text: str) -> list[Block]:
    """Front matter is skipped."""
    builder = _Builder(text)
    for name, detail, start, end in _events(text):
        builder.feed(name, detail, start, end)
    return builder.blocks


def link_definitions(text: str) -> Iterator[Inline]:
    """Each `[label]: target` line, as a link."""
    if "]:" in text:
        skip = body_start(text)
        position = _positions(text[skip:])
        definitions: Any = pyromark.reference_definitions(text[skip:], options=_OPTIONS)
        for each in sorted(definitions.values(), key=lambda each: each["span"]["start"]):
            start, end = (skip + position(each["span"][edge]) for edge in ("start", "end"))
            yield Inline("link", start, end, each["dest"])


def _events(text: str) -> Iterator[tuple[str, Any, int, int]]:
    skip = body_start(text)
    body = text[skip:]
    position = _positions(body)
    events: Any = pyromark.events_with_range(body, options=_OPTIONS)
    detail: Any
    for event, extent in events:
        name, detail = (event, None) if type(event) is str else event.popitem()
        if name in ("Start", "End"):
            tag, detail = (detail, None) if type(detail) is str else detail.popitem()
            name = tag if name == "Start" else "/" + tag
        yield name, detail, skip + position(extent["start"]), skip + position(extent["end"])


def _positions(text: str) -> Callable[[int], int]:
    """The parser counts UTF-8 bytes, and everything else here counts characters."""
    if text.isascii():
        return int
    starts = text.encode().translate(_STARTS_A_CHARACTER)
    return array("I", accumulate(starts, initial=0)).__getitem__


class _Builder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.blocks: list[Block] = []
        self.open: Block | None = None
        # A tight list item has no paragraph event, so its block grows with its inlines.
        self.growing = False
        self.headings: tuple[Block, ...] = ()
        self.leads: list[Block | None] = [None]
        self.previous: Block | None = None
        self.header: Block | None = None

    def feed(self, name: str, detail: Any, start: int, end: int) -> None:
        if name in _INLINES or name == "Strikethrough":
            self._inline(name, detail, start, end)
        elif name in ("SoftBreak", "HardBreak", "Html", "TableCell") and self.open:
            kind = {"Html": "html", "TableCell": "cell"}.get(name, "text")
            self.open.inlines.append(Inline(kind, start, end, detail or " "))
        elif name in _LEAVES:
            self._begin(_LEAVES[name], detail, start, end)
        elif name in ("List", "Table"):
            self.open = None
            self.leads.append(self.previous or self.leads[-1])
        elif name in ("/List", "/Table"):
            self.open = self.previous = None
            self.leads.pop()
        elif name in ("Item", "/Item", "Rule"):
            self.open = self.previous = None
        elif name[1:] in _LEAVES:
            self.open = None

    def _begin(self, kind: str, detail: Any, start: int, end: int) -> Block:
        block = Block(kind, start, end, lead=self.leads[-1])
        if kind == "heading":
            block.level = int(detail["level"][1])
            self.headings = tuple(each for each in self.headings if each.level < block.level)
        elif kind == "code":
            block.lead = self.previous or block.lead
            if isinstance(detail, dict):
                block.language = re.split(r"[\s,:{]", detail["Fenced"].strip())[0].lower()
        elif kind == "header":
            self.header = block
        elif kind == "row":
            block.header = self.header
        block.headings = self.headings
        if kind == "heading":
            self.headings += (block,)
        if kind != "html":
            self.previous = block if kind == "text" else None
        self.open, self.growing = block, False
        self.blocks.append(block)
        return block

    def _inline(self, name: str, detail: Any, start: int, end: int) -> None:
        block = self.open
        if block is None:
            block = self._begin("text", None, start, end)
            self.growing = True
        if self.growing:
            block.end = max(block.end, end)
        last = block.inlines[-1] if block.inlines else None
        if name == "Text":
            if last and last.kind == "text" and last.end == start and len(last.value) < 10_000:
                last.end, last.value = end, last.value + detail
            else:
                block.inlines.append(Inline("text", start, end, detail))
        elif name == "Code":
            raw = self.text[start:end]
            ticks = len(raw) - len(raw.lstrip("`"))
            block.inlines.append(Inline("code", start + ticks, end - ticks, detail))
        elif name in ("Link", "Image"):
            block.inlines.append(Inline(name.lower(), start, end, detail["dest_url"]))
        elif name == "InlineHtml":
            block.inlines.append(Inline("html", start, end, detail))
        elif name == "Strikethrough":
            block.inlines.append(Inline("struck", start, end))
