"""The eight verdicts on a tree, and the score that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from trueup.auditors.health.rules import (
    api_docs,
    container,
    dependencies,
    error_handling,
    long_files,
    secrets,
    tests,
    type_safety,
)
from trueup.auditors.health.survey import Survey
from trueup.auditors.health.tables import table
from trueup.auditors.health.verdict import Evidence, Status, Verdict
from trueup.model import Finding

CHECKS = {
    "tests": tests.judge,
    "dependencies": dependencies.judge,
    "secrets": secrets.judge,
    "container": container.judge,
    "long_files": long_files.judge,
    "type_safety": type_safety.judge,
    "api_docs": api_docs.judge,
    "error_handling": error_handling.judge,
}
# These say something even of a folder without source.
_WITHOUT_SOURCE = ("dependencies", "secrets")


@dataclass(frozen=True)
class CheckResult:
    """A verdict, once the findings that the user silenced are set aside."""

    check: str
    status: Status
    evidence: Sequence[Evidence]
    faults: Sequence[Finding]
    silenced: set[Finding]

    @property
    def penalty(self) -> int:
        return table("score")["penalties"][self.check] if self.faults else 0

    def worded(self, key: str, joint: str) -> str:
        """The "label", the "reason" or the "remedy" of each rule that failed."""
        return joint.join(dict.fromkeys(wording(fault)[key] for fault in self.faults))


def wording(finding: Finding) -> dict[str, Any]:
    entry: dict[str, Any] = table("score")["rules"][finding.rule.partition("/")[2]]
    return entry


class Assessment:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.codebase, self.stack = survey, survey.codebase, survey.stack
        # Secrets come last, as their sweep goes on beside the rest.
        by_name = {name: self._result(name) for name in sorted(CHECKS, key="secrets".__eq__)}
        self.results = [by_name[name] for name in CHECKS]

    def _result(self, name: str) -> CheckResult:
        if self.codebase.lines or name in _WITHOUT_SOURCE:
            verdict = CHECKS[name](self.survey)
        else:
            verdict = Verdict.of(Status.NOT_APPLICABLE, "there is no source file")
        every_fault = list(dict.fromkeys(verdict.faults))
        silenced = set(filter(self.survey.context.is_silenced, every_fault))
        faults = [fault for fault in every_fault if fault not in silenced]
        label = "" if faults else "silenced: "
        evidence = [Evidence(label + fault.message, fault.span) for fault in faults or every_fault]
        status = Status.FAIL if faults else verdict.status
        return CheckResult(name, status, [*evidence, *verdict.evidence], faults, silenced)

    @property
    def failures(self) -> list[CheckResult]:
        """The failed checks, by points to regain."""
        failed = (result for result in self.results if result.faults and self.codebase.lines)
        return sorted(failed, key=lambda result: -result.penalty)

    @property
    def unknown(self) -> list[CheckResult]:
        return [result for result in self.results if result.status is Status.UNKNOWN]

    @property
    def score(self) -> int | None:
        lost = sum(result.penalty for result in self.failures)
        return max(table("score")["base"] - lost, 0) if self.codebase.lines else None
