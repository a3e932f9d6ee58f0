"""What came of auditing one requirement."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from trueup.auditors.differential.stripping.strip import Excerpt
from trueup.auditors.differential.voting import ACTIONS, Code
from trueup.auditors.differential.words import LEAK_THRESHOLD
from trueup.auditors.specs.model import Requirement


class State(StrEnum):
    CLASSIFIED = "classified"
    COVERAGE_GAP = "coverage-gap"
    NOT_DONE = "not-done"
    # It holds a secret, or is too large.
    WITHHELD = "withheld"
    CAPPED = "capped"
    FAILED = "failed"


class DriftKind(StrEnum):
    """The gravest comes first."""

    POSSIBLE_BUG = "possible-bug"
    REFACTOR_HAZARD = "latent-refactor-hazard"
    DOCUMENTATION = "pure-documentation"


@dataclass(frozen=True)
class Run:
    """One blind answer, and how it compares with the real thing."""

    # Such as "B2". A rerun goes on counting.
    label: str
    answer: str
    differs: bool
    agreed: str
    difference: str
    added: str
    models: frozenset[str]


@dataclass(frozen=True)
class Direction:
    first: tuple[Run, ...] = ()
    rerun: tuple[Run, ...] = ()
    # Why each of the other runs gave no vote.
    losses: tuple[str, ...] = ()

    @property
    def runs(self) -> tuple[Run, ...]:
        return self.first + self.rerun

    @property
    def deciding(self) -> tuple[Run, ...]:
        return self.rerun or self.first


@dataclass(frozen=True)
class Drift:
    kind: DriftKind
    summary: str
    # The labels of the runs that show it.
    runs: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    requirement: Requirement
    state: State
    # Why there is no classification.
    reason: str = ""
    classification: Code | None = None
    # How many runs each direction was given at first.
    runs: int = 0
    a: Direction = Direction()
    b: Direction = Direction()
    # The gravest comes first.
    drifts: tuple[Drift, ...] = ()
    proposal: str = ""
    # The highest among B's answers.
    overlap: float | None = None
    excerpts: tuple[Excerpt, ...] = ()
    legend: Mapping[str, str] = field(default_factory=dict)
    # What the runs were not shown, or were shown imperfectly.
    caveats: tuple[str, ...] = ()
    # The path of its record, once that is written.
    record: str | None = None

    @property
    def suspected_leak(self) -> bool:
        return self.overlap is not None and self.overlap > LEAK_THRESHOLD

    @property
    def label(self) -> str:
        """The classification as people see it: never a plain one when a leak is suspected."""
        if self.classification is None:
            return self.state
        return (
            f"{self.classification} (suspected leak)"
            if self.suspected_leak
            else self.classification
        )

    @property
    def action(self) -> str | None:
        if self.classification is Code.COHERENT and self.suspected_leak:
            return ACTIONS[Code.BIDIRECTIONAL]
        return ACTIONS[self.classification] if self.classification else None

    @property
    def after_triage(self) -> str | None:
        """The layer at which the repair of a drift in both directions starts."""
        if self.classification is not Code.BIDIRECTIONAL:
            return None
        return "reconcile-code" if self.may_be_bug else "reconcile-EARS"

    @property
    def may_be_bug(self) -> bool:
        return any(drift.kind is DriftKind.POSSIBLE_BUG for drift in self.drifts)

    @property
    def has_drift(self) -> bool:
        return self.classification not in (None, Code.COHERENT, Code.UNANNOTATABLE)

    @property
    def models(self) -> list[str]:
        return sorted({model for run in (*self.a.runs, *self.b.runs) for model in run.models})
