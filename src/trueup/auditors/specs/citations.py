"""Finding the `@spec` annotations in a file's comments and docstrings."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from trueup.auditors.specs.annotations import Mention, mentions_after
from trueup.auditors.specs.comments import comments_in
from trueup.auditors.specs.indentation import IndentedFile
from trueup.auditors.specs.model import Placement, Region
from trueup.auditors.specs.regions import ParsedFile
from trueup.model import Source
from trueup.text.syntax import grammar_of

_WORD = re.compile(r"(?<![\w@])@spec\b")

# The IDs after each `@spec`, by its offset.
Lists = dict[int, tuple[Mention, ...]]


@dataclass(frozen=True)
class Annotation:
    """One `@spec`, with the IDs after it."""

    mentions: tuple[Mention, ...]
    region: Region
    # The code around it is a test, whatever the file's name says.
    in_test: bool = False


# The two sides of a change share most of their files.
@lru_cache(maxsize=1024)
def annotations_in(source: Source) -> list[Annotation]:
    lists = {
        match.start(): mentions
        for match in _WORD.finditer(source.text)
        if (mentions := tuple(mentions_after(source.text, match.start())))
    }
    if not lists:
        return []
    grammar = grammar_of(source.path)
    return list(_by_grammar(source, grammar, lists) if grammar else _by_indentation(source, lists))


def _by_grammar(source: Source, grammar: str, lists: Lists) -> Iterator[Annotation]:
    parsed = ParsedFile(source, grammar)
    done = byte = reach = 0
    latest: Annotation | None = None
    for offset, mentions in lists.items():
        byte += len(source.text[done:offset].encode("utf-8", "replace"))
        done = offset
        if latest and byte < reach:
            yield replace(latest, mentions=mentions)
        elif remark := parsed.remark_at(byte):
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
