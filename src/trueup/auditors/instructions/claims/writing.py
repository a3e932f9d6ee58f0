"""When a line of a page was written."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache, partial

from trueup.auditors.instructions.claims.model import Claim
from trueup.facts.agent_files import is_prose
from trueup.facts.files import name_of
from trueup.repo.memo import Memo
from trueup.repo.timeline import FileVersion, Timeline

# How alike two lines are, at least, if one is an edit of the other.
_LIKENESS = 0.6
_MAX_ORIGINS = 10
_STANDING = re.compile(r"(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$")


class Draft:
    """A page as it was just before a step edited it. It is read on first use."""

    def __init__(self, step: int, file: FileVersion | None) -> None:
        self.step, self._file = step, file

    @cached_property
    def lines(self) -> frozenset[str]:
        return _lines_of(self._file) if self._file else frozenset()

    @property
    def is_unreadable(self) -> bool:
        return bool(self._file and self._file.is_unreadable)

    def lines_with(self, word: str) -> list[str]:
        text = self._file.text if self._file else ""
        return sorted(line for line in self.lines if word in line) if word in text else []


class PageHistory:
    """The drafts of a page, newest first, as far back as a line reaches."""

    def __init__(self, timeline: Timeline, memo: Memo, path: str, until: int | None) -> None:
        self._timeline, self._memo = timeline, memo
        self._path, self._until = path, until
        # A file was not read as it was committed, so what follows from it is not to be cached.
        self._has_gap = False
        self._unread = self._edits(path)
        self._drafts: list[Draft] = []

    def moments_of(self, claim: Claim) -> set[int]:
        """The moment at which its line got its present wording, and that at which it was new.

        A line that is older than the horizon counts as written there.
        """
        steps, newest = self._timeline.steps, next(self.drafts(), None)
        if not newest or not newest.step:
            return self._search(claim.line, claim.text)
        # The answer counts from the page's last commit, so other commits don't change it.
        commit = steps[newest.step].commit
        question = "\0".join(("written", commit, self._path, claim.line, claim.text))
        if ages := self._memo.recall(question):
            moments = {newest.step + age for age in ages}
            if self._timeline.reaches(max(moments)):
                return moments
        moments = self._search(claim.line, claim.text)
        if not self._has_gap and max(moments) < len(steps):
            self._memo.keep(question, [moment - newest.step for moment in moments])
        return moments

    def _search(self, line: str, word: str) -> set[int]:
        moments = []
        for draft in self.drafts():
            self._has_gap |= draft.is_unreadable
            if line not in draft.lines:
                moments.append(draft.step)
                likest = max(draft.lines_with(word), key=partial(_likeness, line), default="")
                if _likeness(line, likest) < _LIKENESS:
                    return {moments[0], draft.step}
                line = likest
        return {*moments[:1], self._until or len(self._timeline.steps)}

    def drafts(self) -> Iterator[Draft]:
        yield from self._drafts
        for draft in self._unread:
            self._drafts.append(draft)
            yield draft

    def _edits(self, path: str, since: int = 0) -> Iterator[Draft]:
        for step in self._timeline.steps_touching(path, self._until):
            if step < since:
                continue
            is_new = not self._timeline.at(path, step + 1).blob
            origin = self._origin(path, step) if is_new else path
            yield Draft(step, self._timeline.at(origin, step + 1) if origin else None)
            if is_new:
                if origin:
                    yield from self._edits(origin, step + 1)
                return

    def _origin(self, path: str, step: int) -> str | None:
        """The page that most of a new page came from, as when CLAUDE.md becomes AGENTS.md."""
        question = f"origin {self._timeline.steps[step].commit} {path}"
        if step and (known := self._memo.recall(question)) is not None:
            return known or None
        origin = self._search_origin(path, step)
        if step and not self._has_gap:
            self._memo.keep(question, origin or "")
        return origin

    def _search_origin(self, path: str, step: int) -> str | None:
        pages = list(filter(is_prose, self._timeline.steps[step].earlier_files))
        pages.sort(key=lambda each: name_of(each) != name_of(path))
        # It was deleted or became a link, unless it is the one that stood for the folder.
        others = [
            each
            for each in pages
            if _STANDING.search(each) or not self._timeline.at(each, step).blob
        ]
        if not others:
            return None
        lines = self._lines(path, step)
        shared = {each: len(lines & self._lines(each, step + 1)) for each in others[:_MAX_ORIGINS]}
        return max(
            (p for p in shared if shared[p] * 2 > len(lines)), key=shared.__getitem__, default=None
        )

    def _lines(self, path: str, moment: int) -> frozenset[str]:
        file = self._timeline.at(path, moment)
        self._has_gap |= not self._timeline.is_as_committed(file)
        return _lines_of(file)


def _lines_of(file: FileVersion) -> frozenset[str]:
    return frozenset(map(str.strip, file.text.split("\n"))) - {""}


def _likeness(first: str, second: str) -> float:
    """The share of their words that two lines have in common."""
    one, other = _words(first), _words(second)
    return 2 * len(one & other) / (len(one) + len(other) or 1)


@lru_cache(maxsize=1024)
def _words(line: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", line))
