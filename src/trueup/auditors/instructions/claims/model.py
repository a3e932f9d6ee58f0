"""A claim, its end, and what a kind of claim has to say about itself."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from trueup.auditors.instructions.cues import Surroundings
from trueup.auditors.instructions.page import Page
from trueup.model import Fix, Problem, Span
from trueup.repo.former_holders import NamesIn
from trueup.repo.history import in_commit
from trueup.repo.timeline import FileVersion, Timeline
from trueup.text.markdown import Block


class Setting(Enum):
    """Where a mention stands."""

    PROSE = auto()
    SPAN = auto()
    COMMAND = auto()
    SAMPLE = auto()


@dataclass(eq=False)
class Claim:
    """The words of a page from `start` to `end` say that the repository has `name`."""

    page: Page
    block: Block
    start: int
    end: int
    name: str
    setting: Setting

    @property
    def text(self) -> str:
        return self.page.doc.text[self.start : self.end]

    @property
    def subject(self) -> str:
        return self.text

    @property
    def span(self) -> Span:
        return self.page.span(self.start, self.end)

    @property
    def line(self) -> str:
        source = self.page.doc.source
        return source.line(source.line_of(self.start)).strip()

    def line_holds(self, word: str) -> bool:
        return bool(re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", self.line))

    @cached_property
    def words(self) -> Surroundings:
        return self.page.around(self.block, self.start, self.end)

    def pass_over(self, reason: str) -> None:
        self.page.context.pass_over(self.span, self.subject, reason)

    def problem(self, cause: str, fix: Fix | None = None) -> Problem:
        return Problem(self.span, self.subject, cause, fix, cause=cause)


AnyClaim = TypeVar("AnyClaim", bound=Claim)


@dataclass(frozen=True)
class Ending(Generic[AnyClaim]):
    """The step that made a claim false, and the last file that made it true."""

    claim: AnyClaim
    path: str
    step: int
    timeline: Timeline

    @property
    def before(self) -> FileVersion:
        return self.timeline.at(self.path, self.step + 1)

    @property
    def after(self) -> FileVersion:
        return self.timeline.at(self.path, self.step)

    @property
    def when(self) -> str:
        return in_commit(self.timeline.steps[self.step].commit)


class Kind(Protocol[AnyClaim]):
    """How to find one kind of claim in the text and in the tree."""

    def claims_in(self, page: Page) -> Iterable[AnyClaim]: ...

    def false_now(self, claims: Sequence[AnyClaim]) -> Iterable[AnyClaim]:
        """Those that the audited tree doesn't bear out."""

    def reads(self, path: str) -> bool:
        """Whether a file at this path can make such a claim true."""

    @property
    def names_in(self) -> NamesIn | None:
        """For a kind with many such files: a quick test that spares `upheld_by` most of them."""

    def upheld_by(self, file: FileVersion, claims: Sequence[AnyClaim]) -> Iterable[AnyClaim]:
        """Those that one version of one file makes true."""
