"""The one question for every claim: was it true when it was written, and which step ended that?"""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from trueup.auditors.contract import Context
from trueup.auditors.instructions.claims.excuses import EXCUSES
from trueup.auditors.instructions.claims.model import AnyClaim, Ending, Kind
from trueup.auditors.instructions.claims.writing import PageHistory
from trueup.auditors.instructions.page import Page
from trueup.repo.former_holders import former_holders
from trueup.repo.timeline import FileVersion, Timeline


class Inquiry:
    def __init__(self, context: Context, pages: Sequence[Page]) -> None:
        self.context = context
        self.pages = [page for page in pages if not page.doc.is_template]
        # A change can only have ended what was true in its base, so it needs no walk.
        self._horizon = 1 if context.change else None
        self._histories: dict[Page, PageHistory] = {}

    def history_of(self, page: Page, timeline: Timeline) -> PageHistory:
        if page not in self._histories:
            memo = self.context.history.memo
            self._histories[page] = PageHistory(timeline, memo, page.doc.path, self._horizon)
        return self._histories[page]

    def suspects(self, kind: Kind[AnyClaim]) -> list[AnyClaim]:
        """The claims that are false now."""
        found = (claim for page in self.pages for claim in kind.claims_in(page))
        claims = [claim for claim in found if claim.page.is_wanted(claim.subject)]
        return list(kind.false_now(claims)) if claims else []

    def endings(self, kind: Kind[AnyClaim]) -> Iterator[Ending[AnyClaim]]:
        return self.endings_of(kind, self.suspects(kind))

    def endings_of(
        self, kind: Kind[AnyClaim], suspects: Sequence[AnyClaim]
    ) -> Iterator[Ending[AnyClaim]]:
        if not suspects or not (timeline := self.context.history.timeline):
            return
        witnesses = self._witnesses(kind, suspects, timeline)
        traced = list(witnesses)

        @cache
        def upholders(step: int) -> dict[AnyClaim, list[str]]:
            """The files that a step changed, and that made each claim true just after it."""
            found: dict[AnyClaim, list[str]] = {}
            for path in filter(kind.reads, timeline.steps[step].before):
                for claim in kind.upheld_by(timeline.at(path, step), traced):
                    found.setdefault(claim, []).append(path)
            return found

        for claim in suspects:
            if reason := EXCUSES.first(claim) if claim in witnesses else "not_true_when_written":
                claim.pass_over(reason)
            elif ending := _trace(kind, claim, witnesses[claim], timeline, upholders):
                yield ending

    def _witnesses(
        self, kind: Kind[AnyClaim], claims: Sequence[AnyClaim], timeline: Timeline
    ) -> dict[AnyClaim, dict[str, int]]:
        """For each claim, the files that made it true when it was written, with that moment."""
        written: dict[int, list[AnyClaim]] = {}
        for claim in claims:
            for moment in self.history_of(claim.page, timeline).moments_of(claim):
                written.setdefault(moment, []).append(claim)

        @lru_cache(maxsize=256)
        def written_at(*moments: int) -> tuple[dict[AnyClaim, int], list[AnyClaim]]:
            due = {claim: moment for moment in moments for claim in written[moment]}
            return due, list(due)

        found: dict[AnyClaim, dict[str, int]] = {}
        for file, moments in self._former_versions(kind, written, timeline):
            due, asked = written_at(*moments)
            for claim in kind.upheld_by(file, asked):
                found.setdefault(claim, {}).setdefault(file.path, due[claim])
        return found

    def _former_versions(
        self, kind: Kind[AnyClaim], written: Mapping[int, list[AnyClaim]], timeline: Timeline
    ) -> Iterator[tuple[FileVersion, Sequence[int]]]:
        if not kind.names_in:
            versions = timeline.former_versions(sorted(written), kind.reads)
            return ((file, moments) for file, _, moments in versions)
        names = {moment: {claim.name for claim in claims} for moment, claims in written.items()}
        return former_holders(timeline, self.context.history.memo, names, kind.reads, kind.names_in)


def is_installed(page: Page) -> bool:
    """Whether it came from elsewhere, so that it shares names with this code only by chance."""
    is_shipped = page.doc.published and not page.doc.path.startswith(".")
    return not is_shipped and not page.is_grounded


def _trace(
    kind: Kind[AnyClaim],
    claim: AnyClaim,
    witnesses: dict[str, int],
    timeline: Timeline,
    upholders: Callable[[int], dict[AnyClaim, list[str]]],
) -> Ending[AnyClaim] | None:
    """Follow a claim to the last file that upheld it. A definition may move from file to file."""

    def holds(path: str, moment: int) -> bool:
        return any(kind.upheld_by(timeline.at(path, moment), [claim]))

    def end_in(path: str, moment: int) -> int:
        steps = list(timeline.steps_touching(path, moment))
        return steps[bisect_left(steps, True, hi=len(steps) - 1, key=lambda s: holds(path, s + 1))]

    while True:
        step, path = min((end_in(*witness), witness[0]) for witness in witnesses.items())
        if not (witnesses := dict.fromkeys(upholders(step).get(claim, ()), step)):
            return Ending(claim, path, step, timeline)
        if any(holds(each, 0) for each in witnesses):
            return None
