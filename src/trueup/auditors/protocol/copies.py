"""Finding shared text in a file, and the comments that mark it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trueup.auditors.protocol.outline import Outline, Range
from trueup.auditors.protocol.pack import Shared

_MARKER = re.compile(r"<!--\s*trueup:\s*(begin|end)\b[ \t]*([A-Za-z][\w-]{0,59})?\s*-->", re.I)
_DECLARATION = re.compile(
    r"<!--\s*trueup:\s*differs[ \t]+([A-Za-z][\w-]*+)[\s:—–]*+((?:[^<]|<(?!!--)){0,2000}?)-->", re.I
)


def markers(outline: Outline) -> Iterator[re.Match[str]]:
    for marker in _MARKER.finditer(outline.text):
        is_quoted = outline.text[marker.start() - 1 : marker.start()] == "`"
        if not is_quoted and not outline.in_code(marker.start()):
            yield marker


def marked_names(outline: Outline) -> list[str]:
    return [marker[2] for marker in markers(outline) if marker[1].lower() == "begin" and marker[2]]


def opening_marker(shared: Shared, outline: Outline) -> Range | None:
    found = (m for m in markers(outline) if _is_marker(m, "begin", shared) and m[2])
    return next((Range(*marker.span()) for marker in found), None)


def find_copy(shared: Shared, outline: Outline) -> Range | None:
    """The shared text, without its markers, its heading or its number."""
    stretch = outline.whole
    if shared.section:
        if not (section := outline.section(shared.section, exact=True)):
            return None
        stretch = section.body
    if shared.item is not None:
        if not (item := outline.item(shared.item, stretch)):
            return None
        stretch = Range(item.digits.end + 1, item.whole.end)
    elif shared.is_marked:
        opening = opening_marker(shared, outline)
        ends = (m.start() for m in markers(outline) if _is_marker(m, "end", shared))
        end = next((each for each in ends if each > opening.start), None) if opening else None
        if not opening or end is None:
            return None
        stretch = Range(opening.end, end)
    text = outline.of(stretch)
    start = stretch.start + len(text) - len(text.lstrip()) if text.strip() else stretch.start
    return outline.trimmed(start, stretch.end)


def _is_marker(marker: re.Match[str], edge: str, shared: Shared) -> bool:
    return marker[1].lower() == edge and (marker[2] or shared.id).lower() == shared.id.lower()


def declaration(shared: Shared, outline: Outline) -> tuple[Range, str] | None:
    """Where a file declares that it differs on purpose, and the reason that it gives."""
    for found in _DECLARATION.finditer(outline.text):
        if found[1].lower() == shared.id.lower() and not outline.in_code(found.start()):
            return Range(*found.span()), " ".join(found[2].strip("- ").split())
    return None


def gist(text: str) -> str:
    """What a text says, whatever its line wraps and declarations."""
    return " ".join(_DECLARATION.sub("", text).split())
