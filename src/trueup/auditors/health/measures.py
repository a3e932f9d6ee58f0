"""For each check, the figure that tells apart two repositories with the same verdict."""

from collections.abc import Callable
from typing import NamedTuple

from trueup.auditors.health.rules import (
    api_docs,
    container,
    dependencies,
    error_handling,
    long_files,
    secrets,
    type_safety,
)
from trueup.auditors.health.score import CheckResult
from trueup.auditors.health.survey import Survey
from trueup.auditors.health.verdict import Status
from trueup.model.phrases import counted


class Measure(NamedTuple):
    value: float
    text: str


def measure_of(survey: Survey, result: CheckResult) -> Measure | None:
    applies = survey.codebase.total_lines and result.status is not Status.NOT_APPLICABLE
    return _MEASURES[result.check](survey, result) if applies else None


def _share(part: int, whole: int, text: str) -> Measure:
    """Only none and all are rounded to 0% and 100%."""
    percent = round(100 * part / whole)
    if 0 < part < whole:
        percent = min(max(percent, 1), 99)
    return Measure(round(part / whole, 3), f"{percent}% {text}")


def _rate(count: int, per: int, lines: int, noun: str, of: str = "") -> Measure:
    rate = round(per * count / lines, 1)
    shown = f"{rate:,.0f}" if rate >= 10 else f"{rate:g}"
    return Measure(rate, f"{shown} {noun}{'s' * (rate != 1)}{of} per {per:,} source lines")


def _tests(survey: Survey, result: CheckResult) -> Measure:
    codebase = survey.codebase
    files = (path for package in codebase.packages for path in package.tests)
    apart = sum(map(codebase.files.count_lines, files))
    inline = codebase.total_lines - sum(long_files.lengths(survey).values())
    return _rate(apart + inline, 100, codebase.total_lines, "line", " of tests")


def _dependencies(survey: Survey, result: CheckResult) -> Measure | None:
    if not (uses := dependencies.core_uses(survey)):
        return None
    count = counted(len(uses), "direct dependency")
    text = f"of {count} pinned"
    if faulty := len({fault.span for fault in result.faults}):
        text += f"; {faulty:,} vulnerable or outdated"
    return _share(sum(bool(use.releases) for use in uses), len(uses), text)


def _secrets(survey: Survey, result: CheckResult) -> Measure:
    exposed = sum(isinstance(fault.problem, secrets.Secret) for fault in result.faults)
    possible = len(survey.unsilenced(secrets.possible_secret))
    return Measure(exposed, f"{exposed:,} exposed, {possible:,} possible")


def _container(survey: Survey, result: CheckResult) -> Measure | None:
    if not (builds := len(container.image_builds(survey.codebase))) and not survey.stack.services:
        return None
    services = len(survey.stack.services)
    needed = f" for {counted(services, 'service')}" if services else ""
    return Measure(builds, counted(builds, "image build") + needed)


def _long_files(survey: Survey, result: CheckResult) -> Measure:
    lengths = long_files.lengths(survey)
    long = [lengths[fault.path] for fault in result.faults]
    where = counted(len(long), "long file") if long else "long files"
    return _share(sum(long), sum(lengths.values()) or 1, f"of the source lines are in {where}")


def _type_safety(survey: Survey, result: CheckResult) -> Measure:
    checked = survey.codebase.size(type_safety.checked_files(survey.codebase))
    return _share(checked, survey.codebase.total_lines, "of the source lines are type-checked")


def _api_docs(survey: Survey, result: CheckResult) -> Measure:
    codebase = survey.codebase
    lines = sum(map(codebase.files.count_lines, api_docs.manuals(codebase)))
    return _rate(lines, 100, codebase.total_lines, "line", " of documentation")


def _error_handling(survey: Survey, result: CheckResult) -> Measure | None:
    sites, lines = error_handling.rough_count(survey.codebase)
    is_known = lines and result.status is not Status.UNKNOWN
    return _rate(sites, 1000, lines, "handling site") if is_known else None


_MEASURES: dict[str, Callable[[Survey, CheckResult], Measure | None]] = {
    "tests": _tests,
    "dependencies": _dependencies,
    "secrets": _secrets,
    "container": _container,
    "long_files": _long_files,
    "type_safety": _type_safety,
    "api_docs": _api_docs,
    "error_handling": _error_handling,
}
