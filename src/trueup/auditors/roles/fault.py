"""A problem, with what the role audit's own report says beyond the common fields."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from trueup.model import Check, Finding, Problem, Section

# Each with its name in the text report.
Checks = Mapping[Check[Any], str]


@dataclass(frozen=True, kw_only=True)
class Fault(Problem):
    # Such as `nodes/critic.toml:[critic].template`.
    field: str
    # The exact new text, or what to do where there is no patch.
    remedy: str
    # The node or agent that suffers, where that is not the subject.
    node: str | None = None


class Verdict(NamedTuple):
    finding: Finding
    fault: Fault
    # The check's name in the text report.
    title: str

    @property
    def node(self) -> str:
        return self.fault.node or self.fault.subject


@dataclass(frozen=True)
class Audited:
    """What one configuration, folder of agents or crew adds to the report."""

    verdicts: Sequence[Verdict]
    # The JSON key under which `data` is listed.
    key: str
    data: Mapping[str, object]
    sections: Sequence[Section] = field(default_factory=tuple)


def verdicts_of(checks: Checks, subject: object) -> Iterator[Verdict]:
    for check, title in checks.items():
        for fault in check.function(subject):
            assert isinstance(fault, Fault)
            yield Verdict(check.rule.finding(fault), fault, title)
