"""What is shown with the cited lines: their whole function, its constants, callees and callers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from trueup.auditors.differential.excerpts import Excerpt, merged
from trueup.auditors.differential.functions import functions_in
from trueup.auditors.differential.stripping.codebase import Codebase
from trueup.auditors.differential.stripping.constants import constants_for
from trueup.auditors.differential.stripping.ownership import SELF, is_standard_member
from trueup.auditors.differential.stripping.strip import without_comments
from trueup.auditors.differential.stripping.tokens import TokenKind
from trueup.auditors.differential.stripping.uses import Use
from trueup.facts.secrets.outgoing import is_unsafe_to_add

# Of code that isn't cited. Every call about the requirement but A's pays for it.
MOST_CHARACTERS = 30_000


class Surroundings:
    """`excerpts` is all that is shown, and `left_out` gives the reason for each part that isn't."""

    def __init__(self, codebase: Codebase, cited: Sequence[Excerpt]) -> None:
        self._codebase, self._cited = codebase, cited
        paths = dict.fromkeys(each.path for each in cited)
        self._functions = {path: functions_in(codebase.tree.read(path)) for path in paths}
        self._shown, self._room = list(cited), MOST_CHARACTERS
        self.left_out: dict[Excerpt, str] = {}
        # What most likely decides the behaviour comes first, in case the room runs out.
        for excerpt in cited:
            for function in self._around(excerpt):
                if self._admit(function):
                    break
        wholes = merged(self._shown)
        self._admit_all(constants_for(codebase, wholes))
        for find, excerpts in (
            (self._callees, cited),
            (self._callers, wholes),
            (self._callees, wholes),
        ):
            self._admit_all(found for excerpt in excerpts for found in find(excerpt))
        self._admit_all(constants_for(codebase, merged(self._shown)))

    @property
    def excerpts(self) -> tuple[Excerpt, ...]:
        return tuple(
            replace(
                each, cited=tuple((c.line, c.end_line) for c in self._cited if c.overlaps(each))
            )
            for each in merged(self._shown)
        )

    def _admit_all(self, excerpts: Iterable[Excerpt]) -> None:
        for excerpt in excerpts:
            self._admit(excerpt)

    def _admit(self, excerpt: Excerpt) -> bool:
        """Show it, unless it is too long or may hold a secret."""
        if any(each.contains(excerpt) for each in self._shown):
            return True
        if excerpt in self.left_out:
            return False
        size = len(without_comments(self._codebase, excerpt))
        if size > self._room:
            self.left_out[excerpt] = "for lack of room"
        elif is_unsafe_to_add(self._codebase.text(excerpt)):
            self.left_out[excerpt] = "since it may hold a secret"
        else:
            self._shown.append(excerpt)
            self._room -= size
        return excerpt not in self.left_out

    def _around(self, cited: Excerpt) -> list[Excerpt]:
        """The outermost function first, whose locals a closure reads. A test leaves its suite."""
        around = [lines for _, lines in self._candidates(cited) if lines.contains(cited)]
        return around[-1:] if cited.is_test else around

    def _callees(self, excerpt: Excerpt) -> Iterator[Excerpt]:
        used = self._names_used(excerpt)
        return (lines for name, lines in self._candidates(excerpt) if name in used)

    def _callers(self, excerpt: Excerpt) -> Iterator[Excerpt]:
        """For a constant or a field, these are the functions that read it."""
        candidates = self._candidates(excerpt)
        names = {name for name, lines in candidates if excerpt.contains(lines)}
        if not any(lines.overlaps(excerpt) for _, lines in candidates):
            names = {use.name for use in self._uses(excerpt) if use.token.declares}
        for _, lines in candidates:
            if not lines.overlaps(excerpt) and names & self._names_used(lines):
                yield lines

    def _candidates(self, excerpt: Excerpt) -> list[tuple[str, Excerpt]]:
        """The functions of the same file. Tests are shown only beside a test."""
        return [
            (each.name, replace(each.lines, is_test=excerpt.is_test))
            for each in self._functions[excerpt.path]
            if excerpt.is_test or not each.lines.is_test
        ]

    def _names_used(self, excerpt: Excerpt) -> set[str]:
        """Those that may stand for something elsewhere in the file, called or handed on."""
        uses = self._uses(excerpt)
        own = {use.name for use in uses if use.token.declares}
        return {use.name for use in uses if _may_refer(use, own)}

    def _uses(self, excerpt: Excerpt) -> list[Use]:
        uses = self._codebase.uses_in(excerpt)
        return [use for use in uses if use.token.kind is TokenKind.NAME]


def _may_refer(use: Use, own: set[str]) -> bool:
    if not use.is_member:
        return use.name not in own and not use.is_key
    # `cache.get(key)` is hardly a call of this file's `get`.
    return bool(use.receiver and use.receiver.name in SELF) or not is_standard_member(use.name)
