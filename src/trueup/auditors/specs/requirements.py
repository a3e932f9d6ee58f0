"""Reading a spec file. It goes by lines, as people's lists are not always valid Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from trueup.auditors.specs.ids import ANY_ID, ID, ID_END
from trueup.auditors.specs.meaning import SHALL, meaning_of
from trueup.auditors.specs.model import Flaw, Requirement, Status
from trueup.model import Source

_BULLET = r"[ \t>]*+(?P<bullet>(?:[-*+•]|\d{1,9}[.)])(?:[ \t]++|(?=\[)))?"
_MARKER = r"(?:[`*]{0,2}\\?\[(?P<marker>[^\[\]\n]{0,12}?)\\?\](?!\()[`*]{0,2}[ \t]*+)"
_NAME = rf"(?P<opening>[*`~\[]{{0,4}}|_{{1,2}})(?P<id>{ID}){ID_END}"
_ENTRY = re.compile(rf"{_BULLET}{_MARKER}??{_NAME}")
_ITEM = re.compile(rf"{_BULLET}{_MARKER}?")
_AFTER_ID = re.compile(
    r"(?:\]\([^)\n]*\))?[:.]?[*_`~\]]{0,4}(?:[ \t]*+(?P<aside>[*_]?\([^()\n]{1,200}\)[*_]{0,2}))?"
    r"[ \t]*+(?:(?:[:—–]|-{1,2}(?=\s))(?:\*\*(?=\s))?[ \t]*+)?"
)
_CELL = re.compile(r"(?:\\.|`[^`\n]*`|[^|\\\n])+")
_CELL_ID = re.compile(rf"\s*{_MARKER}??{_NAME}[*_`~\]]*\s*")
_CELL_MARKER = re.compile(rf"\s*{_MARKER}\s*")
_BREAK = re.compile(r"[ \t]*(?:#{1,6}(?:\s|$)|[-*_=]{3,}[ \t]*$)")
_FENCE = re.compile(r"[ \t>]*(`{3,}(?=[^`]*$)|~{3,})")
_ID_LIKE = re.compile(r"[*_`]*([A-Za-z][A-Za-z0-9]*(?:[-_–‑][A-Za-z0-9]+)+)")
_STATUSES = {"x": Status.DONE, "": Status.OPEN, "d": Status.DEFERRED}


@dataclass(frozen=True)
class SpecFile:
    requirements: list[Requirement]
    flaws: list[Flaw]


def read_spec_file(source: Source) -> SpecFile:
    lines = list(_visible_lines(source.lines))
    found = SpecFile([], [])
    covered = 0
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if line.lstrip().startswith("|"):
            requirement = _row(source, number, line)
        elif (entry := _ENTRY.match(line)) and (entry["bullet"] or number > covered):
            last = _last_line(lines, number)
            if requirement := _item(source, number, last, entry):
                covered = last
        else:
            requirement = None
        if requirement:
            found.requirements.append(requirement)
        elif flaw := _flaw(source, number, line, inside=number <= covered):
            found.flaws.append(flaw)
    return found


def _visible_lines(lines: list[str]) -> Iterator[str]:
    """Each line, with those of code blocks and HTML comments left blank."""
    closer = ""
    for line in lines:
        if closer:
            if "-->" in line if closer == "-->" else line.strip(" \t>").startswith(closer):
                closer = ""
            yield ""
        elif fence := _FENCE.match(line):
            closer = fence[1]
            yield ""
        elif line.lstrip().startswith("<!--"):
            closer = "" if "-->" in line else "-->"
            yield ""
        else:
            yield line


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4))


def _starts_entry(line: str) -> bool:
    entry = _ENTRY.match(line)
    return bool(entry and (entry["marker"] is not None or (entry["bullet"] and SHALL.search(line))))


def _last_line(lines: list[str], first: int) -> int:
    """An entry runs on over wrapped and indented lines, up to the next entry."""
    indent, last = _indent(lines[first - 1]), first
    for number in range(first + 1, len(lines) + 1):
        line = lines[number - 1]
        if not line.strip():
            continue
        if _BREAK.match(line) or _starts_entry(line):
            break
        if _indent(line) <= indent:
            item = _ITEM.match(line)
            is_block = (item and item["bullet"]) or line.lstrip().startswith(("|", "**"))
            if number > last + 1 or is_block or (_ENTRY.match(line) and SHALL.search(line)):
                break
        last = number
    return last


def _status(marker: str | None) -> Status:
    if marker is None:
        return Status.UNMARKED
    return _STATUSES.get(marker.strip().lower(), Status.OTHER)


def _item(source: Source, first: int, last: int, entry: re.Match[str]) -> Requirement | None:
    origin, end = source.offset(first), source.offset(last) + len(source.line(last))
    after = _AFTER_ID.match(entry.string, entry.end())
    assert after  # Every part of the pattern is optional.
    start = origin + after.end()
    text, length = meaning_of(source.text[start:end])
    if entry["marker"] is None and not _stands_alone(entry, after, text):
        return None
    aside = after["aside"] or ""
    marked = entry["marker"] is not None
    return Requirement(
        id=entry["id"],
        status=Status.OTHER if "~~" in entry["opening"] else _status(entry["marker"]),
        text=text,
        verbatim=source.text[origin:end],
        span=source.span(origin + entry.start("id"), origin + entry.end("id")),
        text_span=source.span(start, start + length),
        marker_span=source.span(*(origin + i for i in entry.span("marker"))) if marked else None,
        aliases=tuple(ANY_ID.findall(aside)) if "alias" in aside.lower() else (),
    )


def _stands_alone(entry: re.Match[str], after: re.Match[str], text: str) -> bool:
    """Without a marker, tell a definition from a sentence that happens to start with an ID."""
    is_set_off = entry["opening"] == "**" or bool(after[0].strip(" \t*_`]"))
    return is_set_off and bool(SHALL.search(text)) and not text[:1].islower()


def _row(source: Source, number: int, line: str) -> Requirement | None:
    cells = list(_CELL.finditer(line, line.index("|")))
    markers = [match for cell in cells if (match := _CELL_MARKER.fullmatch(line, *cell.span()))]
    cells = [cell for cell in cells if not _CELL_MARKER.fullmatch(cell[0])]
    name = _CELL_ID.fullmatch(line, *cells[0].span()) if len(cells) > 1 else None
    if not name:
        return None
    body = max(cells[1:], key=lambda cell: (bool(SHALL.search(cell[0])), len(cell[0].strip())))
    if len(body[0].split()) < 3:
        return None
    marked = next((each for each in (name, *markers) if each["marker"] is not None), None)
    origin = source.offset(number)
    start = origin + body.end() - len(body[0].lstrip())
    text, length = meaning_of(body[0].strip())
    return Requirement(
        id=name["id"],
        status=_status(marked["marker"] if marked else None),
        text=text.replace("\\|", "|"),
        verbatim=line,
        span=source.span(origin + name.start("id"), origin + name.end("id")),
        text_span=source.span(start, start + length),
        marker_span=source.span(*(origin + i for i in marked.span("marker"))) if marked else None,
    )


def _flaw(source: Source, number: int, line: str, *, inside: bool) -> Flaw | None:
    """A line that looks like a requirement, though no ID could be read from it."""
    item = _ITEM.match(line)
    if not item or item["marker"] is None or not item["bullet"]:
        return None
    word = _ID_LIKE.match(line, item.end())
    if word and (re.search(r"\d", word[1]) or SHALL.search(line)):
        origin = source.offset(number)
        span = source.span(origin + word.start(1), origin + word.end(1))
        return Flaw(span, word[1], f"`{word[1]}` is not an ID like `OVEN-UI-001`")
    if SHALL.search(line) and not inside:
        return Flaw(source.line_span(number), line[item.end() :][:60], "it starts with no ID")
    return None
