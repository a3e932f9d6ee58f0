"""The eight verdicts on a tree, and the score that follows from them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from trueup.auditors.health.checks import (
    api_docs,
    container,
    dependencies,
    error_handling,
    long_files,
    secrets,
    tests,
    type_safety,
)
from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.stack import Stack
from trueup.auditors.health.tables import table
from trueup.auditors.health.verdict import Evidence, Status, Verdict
from trueup.model import Finding

CHECKS = {
    "tests": tests,
    "dependencies": dependencies,
    "secrets": secrets,
    "container": container,
    "long_files": long_files,
    "type_safety": type_safety,
    "api_docs": api_docs,
    "error_handling": error_handling,
}
# These say something even of a folder without source.
_WITHOUT_SOURCE = ("dependencies", "secrets")


@dataclass(frozen=True)
class Result:
    """A verdict, once the findings that the user silenced are set aside."""

    check: str
    status: Status
    evidence: Sequence[Evidence]
    faults: Sequence[Finding]
    findings: Sequence[Finding]

    @property
    def penalty(self) -> int:
        return table("score")["penalties"][self.check] if self.faults else 0

    def worded(self, key: str, joint: str) -> str:
        """The "reason" or the "remedy" of each rule that failed."""
        return joint.join(dict.fromkeys(wording(fault)[key] for fault in self.faults))


def wording(finding: Finding) -> dict[str, Any]:
    entry: dict[str, Any] = table("score")["rules"][finding.rule.partition("/")[2]]
    return entry


class Assessment:
    def __init__(self, codebase: Codebase) -> None:
        self.codebase = codebase
        self.stack = Stack(codebase)
        codebase.remembered(secrets.start_sweep)
        by_name = {name: self._result(name) for name in sorted(CHECKS, key="secrets".__eq__)}
        self.results = [by_name[name] for name in CHECKS]

    def _result(self, name: str) -> Result:
        codebase = self.codebase
        if codebase.lines or name in _WITHOUT_SOURCE:
            verdict: Verdict = CHECKS[name].judge(codebase, self.stack)
        else:
            verdict = Verdict.of(Status.NOT_APPLICABLE, "there is no source file")
        every_fault = list(dict.fromkeys(verdict.faults))
        faults = [fault for fault in every_fault if not codebase.context.is_silenced(fault)]
        evidence = [
            *(Evidence(fault.message, fault.span) for fault in faults),
            *(
                Evidence(f"silenced: {fault.message}", fault.span)
                for fault in (every_fault if not faults else ())
            ),
            *verdict.evidence,
        ]
        status = Status.FAIL if faults else verdict.status
        return Result(name, status, evidence, faults, [*every_fault, *verdict.warnings])

    @property
    def failures(self) -> list[Result]:
        """The failed checks, by points to regain."""
        failed = (result for result in self.results if result.faults and self.codebase.lines)
        return sorted(failed, key=lambda result: -result.penalty)

    @property
    def unknown(self) -> list[Result]:
        return [result for result in self.results if result.status is Status.UNKNOWN]

    @property
    def score(self) -> int | None:
        lost = sum(result.penalty for result in self.failures)
        return max(table("score")["base"] - lost, 0) if self.codebase.lines else None
