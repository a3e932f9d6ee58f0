"""Finding the `@spec` annotations in a file's comments and docstrings, and the IDs in each."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from trueup.auditors.specs.ids import ID, ID_END, parts_of
from trueup.auditors.specs.indentation import IndentedFile
from trueup.auditors.specs.layout import WORD
from trueup.auditors.specs.model import Placement, Region
from trueup.auditors.specs.regions import ParsedFile
from trueup.model import Source
from trueup.text.code import Code
from trueup.text.comments import comments_in
from trueup.text.syntax import grammar_of

_WORD = re.compile(r"(?<![\w@])@spec\b")
_NUMBER = r"-?[0-9]{1,30}[a-z]?(?![\w-])"
_WRAP = r"[ \t]*+\n[ \t]*+(?:[#*;%]++|/{2,3}+!?|--)?[ \t]*+"
# A remark in brackets may wrap.
_ASIDE = r"[`*]{0,2}(?:[ \t]*+\((?:[^()@]|\([^()\n]*+\)){0,300}+\))?"
_COMMA = r"[ \t]*+(?:,[ \t]*+and\b|[,;/&+]|and\b)"
# A malformed ID, such as `OVEN-PAUSE`, must not hide those after it.
_ITEM = rf"[`*]{{0,2}}(?:[A-Z]\w*+(?:-\w++)++,[ \t]*+){{0,9}}?(?P<id>{ID}){ID_END}"
_FIRST = re.compile(rf"(?:[ \t]*+[:(\[]|{_WRAP}|[ \t])[ \t]*+{_ITEM}")
_NEXT = re.compile(rf"{_ASIDE}(?:{_COMMA}(?:{_WRAP})?|[ \t])[ \t]*+{_ITEM}")
# Without a comma before it, a further line has to hold nothing but IDs.
_NEXT_LINE = re.compile(
    rf"{_ASIDE}{_WRAP}(?P<id>{ID})(?=(?:[ \t,]++{ID})*+[ \t,]*+(?:\*/)?$)", re.MULTILINE
)
_SHORT = re.compile(rf"(?:(?P<slash>/)|,[ \t]*+)(?P<number>{_NUMBER})")
_THROUGH = re.compile(
    rf"(?:[ \t]++(?i:through|thru|to)(?:{_WRAP}|[ \t]++)|[ \t]*+(?:\.{{2,3}}|…)[ \t]*+|–"
    rf"|[ \t]++[-–][ \t]++(?={ID}[ \t]*+(?:[,(\n]|\*/|\Z)))"
    rf"(?:(?P<id>{ID}){ID_END}|(?P<number>{_NUMBER}))"
)
# Unlike `OVEN-008`, this may as well be a term that opens a remark: `UTF-8 only`.
_TERM = re.compile(r"\w++-[1-9][0-9]*+(?:\.[0-9]++)*+:?[ \t]++(?!and\b)[a-z]")
# What stands before an annotation that is only quoted, or given as an example.
_SAMPLE = re.compile(
    r"(?:\be\.g\.|\bexample|\bsuch as|\blike)[:,]?[ \t#/*]*$"
    r"""|\S[ (][`'"](?:(?:#|//|--|/\*+) ?)?$""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class CitedId:
    """An ID or a range of them, with its offsets in the text."""

    id: str
    start: int
    end: int
    # The last ID of a range.
    through: str | None = None
    # It may be a sample or a plain number, so it counts only if such an ID is defined.
    tentative: bool = False
    # It may be a word of a remark, so it counts only if some ID of its family is defined.
    may_be_term: bool = False


# The IDs after each `@spec`, by its offset.
Lists = dict[int, tuple[CitedId, ...]]


@dataclass(frozen=True)
class Annotation:
    """One `@spec`, with the IDs after it."""

    mentions: tuple[CitedId, ...]
    region: Region
    # The code around it is a test, whatever the file's name says.
    in_test: bool = False


# The two sides of a change share most of their files.
@lru_cache(maxsize=1024)
def annotations_in(source: Source) -> list[Annotation]:
    lists = {
        match.start(): mentions
        for match in _WORD.finditer(source.text)
        if (mentions := tuple(_mentions_after(source.text, match.start())))
    }
    if not lists:
        return []
    read = _by_grammar if grammar_of(source.path) else _by_indentation
    return list(read(source, lists))


def _by_grammar(source: Source, lists: Lists) -> Iterator[Annotation]:
    code = Code(source.path, source.text)
    parsed, reach, latest = ParsedFile(code), 0, None
    for offset, mentions in lists.items():
        node = code.node_at(offset)
        if latest and node.start_byte < reach:
            yield replace(latest, mentions=mentions)
        elif remark := parsed.remark_around(node):
            yield (latest := Annotation(mentions, parsed.region(remark), parsed.is_test(remark)))
            is_stackable = latest.region.placement is not Placement.TRAILING
            reach = parsed.stack_end(remark) if is_stackable else remark.end_byte


def _by_indentation(source: Source, lists: Lists) -> Iterator[Annotation]:
    comments = comments_in(source.path, source.text)
    indented = IndentedFile(source, comments)
    for offset, mentions in lists.items():
        place = bisect_right(comments, offset, key=lambda comment: comment[0]) - 1
        if place >= 0 and offset < comments[place][1]:
            yield Annotation(mentions, indented.region(comments[place]))


def _mentions_after(text: str, start: int) -> Iterator[CitedId]:
    """The IDs after the `@spec` at `start`. The list stops at the first thing that is no ID."""
    lead = text[max(0, start - 40) : start].rpartition("\n")[2]
    is_sample = bool(_SAMPLE.search(lead))
    match = _FIRST.match(text, start + len(WORD))
    previous = ""
    while match:
        is_short = match.re is _SHORT
        name = _in_series_of(previous, match["number"]) if is_short else match["id"]
        first, end = match.span("number" if is_short else "id")
        last = None
        if through := _THROUGH.match(text, end):
            last, end = through["id"] or _in_series_of(name, through["number"]), through.end()
        is_tentative = is_sample or (is_short and not match["slash"])
        may_be_term = bool(previous and not last and _TERM.match(text, first))
        yield CitedId(name, first, end, last, is_tentative, may_be_term)
        previous = last or name
        further = (pattern.match(text, end) for pattern in (_NEXT, _SHORT, _NEXT_LINE))
        match = next(filter(None, further), None)


def _in_series_of(name: str, number: str) -> str:
    return parts_of(name).series + number.lstrip("-")
