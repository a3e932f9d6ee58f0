"""Where in a file's code a citation stands, by its grammar or else by indentation."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from trueup.auditors.specs.indentation import IndentedFile
from trueup.auditors.specs.model import Placement, Region
from trueup.auditors.specs.regions import ParsedFile
from trueup.model import Source
from trueup.text.code import Code
from trueup.text.comments import comments_in
from trueup.text.syntax import grammar_of

_FENCE = re.compile(r"^[ \t]*+(?:[#*;%!/-]++[ \t]*+)?(?:```++|~~~(?!~))[\w ,+#-]*+$", re.MULTILINE)
_LINE_COMMENT = re.compile(r"[ \t]*+(?://|#|--|;|%)")
_LONGEST_COMMENT = 200


class Spot(NamedTuple):
    region: Region
    # The code around it is a test, whatever the file's name says.
    in_test: bool = False
    # The offset of its comment or docstring. None in a string, or in code.
    remark_start: int | None = None


def spots_in(source: Source, offsets: Iterable[int]) -> dict[int, Spot]:
    read = _by_grammar if grammar_of(source.path) else _by_indentation
    return dict(read(source, sorted(offsets)))


def is_in_fence(source: Source, offset: int, spot: Spot) -> bool:
    """Whether it is a sample in a doc comment's code fence."""
    if spot.remark_start is None:
        return False
    first = source.line_of(spot.remark_start)
    # Each line of a run of line comments is a remark of its own.
    if _LINE_COMMENT.match(source.line(first)):
        highest = max(1, first - _LONGEST_COMMENT)
        while first > highest and _LINE_COMMENT.match(source.line(first - 1)):
            first -= 1
    return len(_FENCE.findall(source.text, source.offset(first), offset)) % 2 == 1


def has_fence(source: Source) -> bool:
    return "```" in source.text or "~~~" in source.text


def _by_grammar(source: Source, offsets: list[int]) -> Iterator[tuple[int, Spot]]:
    code = Code(source.path, source.text)
    parsed, reach, latest = ParsedFile(code, _rows_of(source, offsets)), 0, None
    for offset in offsets:
        node = code.node_at(offset)
        if latest and node.start_byte < reach:
            yield offset, latest
        elif remark := parsed.remark_around(node):
            start = source.offset(remark.start_point[0] + 1)
            latest = Spot(parsed.region(remark), parsed.is_test(remark), start)
            yield offset, latest
            is_stackable = latest.region.placement is not Placement.TRAILING
            reach = parsed.stack_end(remark) if is_stackable else remark.end_byte
        else:
            yield offset, Spot(parsed.statement_with(node), parsed.is_test(node))


def _by_indentation(source: Source, offsets: list[int]) -> Iterator[tuple[int, Spot]]:
    comments = comments_in(source.path, source.text)
    indented = IndentedFile(source, comments, _rows_of(source, offsets))
    for offset in offsets:
        place = bisect_right(comments, offset, key=lambda comment: comment[0]) - 1
        if place >= 0 and offset < comments[place][1]:
            yield offset, Spot(indented.region(comments[place]), remark_start=comments[place][0])
        else:
            yield offset, Spot(indented.statement_at(offset))


def _rows_of(source: Source, offsets: list[int]) -> set[int]:
    return {source.line_of(offset) - 1 for offset in offsets}
