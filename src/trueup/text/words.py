"""Looking for many words at once. A word is a run of ASCII letters, digits and `_`."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

_SEPARATORS = bytes(
    c if chr(c).isascii() and (chr(c).isalnum() or c == 95) else 32 for c in range(256)
)
# An automaton searches five times as fast as a split, and takes as long to load as this to split.
_WORTH_AN_AUTOMATON = 1024 * 1024
# The letters of all words. With more, the automaton might outgrow its memory.
_MOST_LETTERS = 30_000


def words_in(data: bytes) -> list[bytes]:
    """This is far quicker than any pattern."""
    return data.translate(_SEPARATORS).split()


class WordSet:
    def __init__(self, words: Iterable[bytes]) -> None:
        self._words = set(words)
        self._listed = sorted(self._words)
        self._is_small = 0 < sum(map(len, self._listed)) <= _MOST_LETTERS
        self._searched = 0

    def held_in(self, data: bytes) -> set[bytes]:
        self._searched += len(data)
        if self._is_small and self._searched > _WORTH_AN_AUTOMATON:
            return {self._listed[place] for place in self._automaton.Match(data) or ()}
        return self._words.intersection(words_in(data))

    @cached_property
    def _automaton(self) -> Any:
        import re2

        options = re2.Options()
        options.encoding, options.max_mem = re2.Options.Encoding.LATIN1, 32 * 1024 * 1024
        automaton = re2.Set.SearchSet(options)
        for word in self._listed:
            automaton.Add(rb"\b%s\b" % word)
        automaton.Compile()
        return automaton
