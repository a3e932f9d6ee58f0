"""Text that was decoded or cut from a file, and still knows where each character came from."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Passage:
    text: str = ""
    # For each piece: where it starts in `text`, and where it starts and ends in the file.
    pieces: tuple[tuple[int, int, int], ...] = ()

    @classmethod
    def of(cls, parts: Iterable[tuple[str, int, int]]) -> Passage:
        """Join parts, each a text with the stretch of the file that spells it."""
        texts, pieces, length = [], [], 0
        for text, start, end in parts:
            if text:
                texts.append(text)
                pieces.append((length, start, end))
                length += len(text)
        return cls("".join(texts), tuple(pieces))

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """The stretch of the file that spells `text[start:end]`, which must not be empty."""
        first, last = self._index(start), self._index(end - 1)
        following = self.pieces[last + 1][0] if last + 1 < len(self.pieces) else len(self.text)
        # An escape is longer in the file than in the text, so count from the outer sides.
        file_start = self.pieces[first][1] + start - self.pieces[first][0]
        return file_start, self.pieces[last][2] - (following - end)

    def _index(self, offset: int) -> int:
        return bisect_right(self.pieces, offset, key=lambda piece: piece[0]) - 1
