"""How a check ends."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from trueup.model import Finding, Span

NO_READER = "trueup has no reader for this kind of manifest"


class Status(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    NOT_APPLICABLE = "not_applicable"
    UNKNOWN = "unknown"

    @classmethod
    def of(cls, passes: bool) -> Status:
        return cls.PASS if passes else cls.FAIL


@dataclass(frozen=True)
class Evidence:
    message: str
    span: Span | None = None

    def __str__(self) -> str:
        return f"{self.span.path}:{self.span.line}: {self.message}" if self.span else self.message


@dataclass(frozen=True)
class Verdict:
    """A check fails if it has a fault that is not silenced. Otherwise it ends as `status`."""

    status: Status = Status.NOT_APPLICABLE
    evidence: Sequence[Evidence] = ()
    faults: Sequence[Finding] = ()

    @classmethod
    def of(cls, status: Status, message: str, span: Span | None = None) -> Verdict:
        return cls(status, [Evidence(message, span)])


def unreadable(causes: dict[str, str]) -> list[Evidence]:
    return [Evidence(f"can't be read: {causes[path]}", Span(path)) for path in sorted(causes)]
