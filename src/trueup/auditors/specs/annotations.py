"""Reading the list of IDs that follows `@spec`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from trueup.auditors.specs.ids import ID, ID_END, parts_of

_NUMBER = r"\d{1,30}[a-z]?(?![\w-])"
_FIRST = re.compile(rf"(?:[ \t]*+[:(\[]|[ \t])[ \t]*+[`*]{{0,2}}(?P<id>{ID}){ID_END}")
_ASIDE = r"[`*]{0,2}(?:[ \t]*+\((?:[^()\n]|\([^()\n]*\)){0,300}+\))?"
_WRAP = r"[ \t]*+\n[ \t]*+(?:[#*;%]++|/{2,3}+!?|--)?[ \t]*+"
_COMMA = r"[ \t]*+(?:,[ \t]*+and\b|[,;/&+]|and\b)"
_NEXT = re.compile(rf"{_ASIDE}(?:{_COMMA}(?:{_WRAP})?|[ \t])[ \t]*+`?(?P<id>{ID}){ID_END}")
# Without a comma before it, a further line has to hold nothing but IDs.
_NEXT_LINE = re.compile(
    rf"{_ASIDE}{_WRAP}(?P<id>{ID})(?=(?:[ \t,]++{ID})*+[ \t,]*+(?:\*/)?$)", re.MULTILINE
)
_SHORT = re.compile(rf"(?:(?P<sure>/|,[ \t]*+(?=-))|,[ \t]*+)-?(?P<number>{_NUMBER})")
_THROUGH = re.compile(
    rf"(?:[ \t]++(?:through|thru|to)(?:{_WRAP}|[ \t]++)|[ \t]*+(?:\.{{2,3}}|…)[ \t]*+|–)"
    rf"(?:(?P<id>{ID}){ID_END}|-?(?P<number>{_NUMBER}))"
)
_SAMPLE = re.compile(
    r"(?:\be\.g\.|\bexample|\bsuch as|\blike)[:,]?[ \t#/*]*$|[`'\"][ #/*-]*$", re.I
)


@dataclass(frozen=True)
class Mention:
    """An ID or a range of them, with its offsets in the text."""

    id: str
    start: int
    end: int
    # The last ID of a range.
    through: str | None = None
    # It may be a sample or a plain number, so it counts only if such an ID is defined.
    tentative: bool = False


def mentions_after(text: str, start: int, end: int) -> Iterator[Mention]:
    """The IDs after the `@spec` at `start`. The list stops at the first thing that is no ID."""
    lead = text[max(0, start - 40) : start].rpartition("\n")[2]
    is_sample = bool(_SAMPLE.search(lead)) and not lead.endswith(('"""', "'''", '""" ', "''' "))
    match = _FIRST.match(text, start + len("@spec"), end)
    previous = ""
    while match:
        group = "id" if match.re is not _SHORT else "number"
        name = match["id"] if group == "id" else parts_of(previous).series + match["number"]
        tentative = is_sample or (match.re is _SHORT and not match["sure"])
        position, last = match.end(group), None
        if through := _THROUGH.match(text, position, end):
            last = through["id"] or parts_of(name).series + through["number"]
            position = through.end()
        yield Mention(name, match.start(group), position, last, tentative)
        previous = last or name
        further = (pattern.match(text, position, end) for pattern in (_NEXT, _SHORT, _NEXT_LINE))
        match = next(filter(None, further), None)
