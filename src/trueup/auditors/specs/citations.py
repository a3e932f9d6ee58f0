"""Finding the `@spec` annotations in a file's comments and docstrings."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from trueup.auditors.specs.annotations import Mention, mentions_after
from trueup.auditors.specs.comments import comments_in
from trueup.auditors.specs.indentation import IndentedFile
from trueup.auditors.specs.model import Region
from trueup.auditors.specs.regions import ParsedFile
from trueup.model import Source
from trueup.text.syntax import grammar_of

_WORD = re.compile(r"(?<![\w@])@spec\b")


@dataclass(frozen=True)
class Annotation:
    """One `@spec`, with the IDs after it."""

    mentions: tuple[Mention, ...]
    region: Region
    # The code around it is a test, whatever the file's name says.
    in_test: bool = False


def annotations_in(source: Source) -> list[Annotation]:
    text = source.text
    lists = {
        match.start(): mentions
        for match in _WORD.finditer(text)
        if (mentions := tuple(mentions_after(text, match.start(), len(text))))
    }
    if not lists:
        return []
    grammar = grammar_of(source.path)
    return list(_by_grammar(source, grammar, lists) if grammar else _by_indentation(source, lists))


def _by_grammar(
    source: Source, grammar: str, lists: dict[int, tuple[Mention, ...]]
) -> Iterator[Annotation]:
    parsed = ParsedFile(source, grammar)
    done = byte = 0
    for offset, mentions in lists.items():
        byte += len(source.text[done:offset].encode("utf-8", "replace"))
        done = offset
        if comment := parsed.comment_at(byte):
            yield Annotation(mentions, parsed.region(comment), parsed.is_test(comment))


def _by_indentation(source: Source, lists: dict[int, tuple[Mention, ...]]) -> Iterator[Annotation]:
    comments = comments_in(source.path, source.text)
    indented = IndentedFile(source, comments)
    for offset, mentions in lists.items():
        place = bisect_right(comments, offset, key=lambda comment: comment[0]) - 1
        if place >= 0 and offset < comments[place][1]:
            yield Annotation(mentions, indented.region(comments[place]))
