"""An assessment as the keys of the JSON report."""

import math
from collections.abc import Iterator
from typing import Any

from trueup.auditors.health.clues import FIELDS
from trueup.auditors.health.codebase import Package
from trueup.auditors.health.kinds import ProjectKind
from trueup.auditors.health.measures import measure_of
from trueup.auditors.health.rules import container, tests, type_safety
from trueup.auditors.health.score import Assessment, CheckResult, wording
from trueup.auditors.health.tables import table
from trueup.auditors.health.verdict import Evidence, Status
from trueup.facts.file_kinds import Role
from trueup.facts.files import folder_of
from trueup.model import Finding
from trueup.model.phrases import counted

LEAST_TASKS = 3
# Of one rule, in the critical issues and the debt. `findings` and `checks` have them all.
_LISTED = 10


def document(assessment: Assessment) -> dict[str, Any]:
    codebase, stack = assessment.codebase, assessment.stack
    languages = codebase.by_language(codebase.lines)
    deductions = [
        {"reason": result.worded("reason", "; "), "penalty": result.penalty, "check": result.check}
        for result in assessment.failures
    ]
    return {
        "agent": "00_auditor",
        "project_type": "brownfield",
        "health_score": assessment.score,
        "partial": bool(assessment.unknown),
        "kind": stack.kind if languages else None,
        "tech_stack_detected": {"language": stack.language}
        | {field: stack.primary(field) for field in FIELDS},
        "total_source_files": len(codebase.lines),
        "minimum_expected_tasks": max(LEAST_TASKS, math.ceil(len(codebase.lines) / 2)),
        "scoring_breakdown": {"base_score": table("score")["base"], "deductions": deductions},
        "summary": _summary(assessment),
        "critical_issues": list(_issues(assessment, critical=True)),
        "technical_debt": list(_issues(assessment, critical=False)),
        "recommendations": [
            *map(to_regain, assessment.failures),
            *map(to_complete, assessment.unknown),
        ],
        "next_step": "01_ceo",
        "checks": {result.check: _check(assessment, result) for result in assessment.results},
        "languages": [
            {"name": name, "files": len(paths), "lines": codebase.size(paths)}
            for name, paths in languages.items()
        ],
        "tech_stack_evidence": {
            field: [
                {"name": clue.name, "path": clue.span.path, "line": clue.span.line}
                for clue in stack.ranked(field)
            ]
            for field in FIELDS
        },
        "packages": [_package(assessment, each) for each in codebase.packages if each.sources],
        "data_date": assessment.survey.calendar.as_of.isoformat(),
    }


def _check(assessment: Assessment, result: CheckResult) -> dict[str, Any]:
    measure = measure_of(assessment.survey, result)
    return {
        "status": result.status,
        "evidence": list(map(_plain, result.evidence)),
        "measure": measure._asdict() if measure else None,
    }


def _plain(evidence: Evidence) -> dict[str, Any]:
    span = evidence.span
    return {"path": span and span.path, "line": span and span.line, "message": evidence.message}


def description(assessment: Assessment) -> str:
    codebase, stack = assessment.codebase, assessment.stack
    if assessment.score is None:
        return "There is no source file, so there is no score."
    parts = dict.fromkeys(filter(None, map(stack.primary, FIELDS[:-1])))
    built = f" ({', '.join(parts)})" if parts else ""
    size = counted(len(codebase.lines), "source file")
    return f"This {stack.language} {stack.kind}{built} has {size}."


def _summary(assessment: Assessment) -> str:
    text = description(assessment)
    if assessment.score is None:
        return text
    text = f"{text[:-1]}, and scores {assessment.score} of {table('score')['base']}."
    losses = [f"{each.penalty} for {each.worded('label', ' and ')}" for each in assessment.failures]
    text += f" It loses {', '.join(losses)}." if losses else " No check fails."
    if unknown := [title(result.check) for result in assessment.unknown]:
        text += f" The score is partial: {' and '.join(unknown)} could not be checked in full."
    return text


def title(check: str) -> str:
    return check.replace("_", " ").replace("api", "API")


def _issues(assessment: Assessment, *, critical: bool) -> Iterator[str]:
    by_rule: dict[str, list[Finding]] = {}
    for fault in (fault for result in assessment.failures for fault in result.faults):
        if wording(fault).get("critical", False) is critical:
            by_rule.setdefault(fault.rule, []).append(fault)
    for rule, faults in by_rule.items():
        yield from (str(Evidence(fault.message, fault.span)) for fault in faults[:_LISTED])
        if len(faults) > _LISTED:
            yield f"and {len(faults) - _LISTED:,} more of `{rule}`"


def to_regain(result: CheckResult) -> str:
    first = result.faults[0]
    place = wording(first).get("place", "").format(path=first.path, subject=first.subject)
    if len(result.faults) > 1:
        start = f", starting at {place or f'`{first.path}`'}"
    else:
        start = f" ({place})" if place else ""
    return f"To regain {result.penalty} points, {result.worded('remedy', ', and ')}{start}."


def to_complete(result: CheckResult) -> str:
    return f"To complete the score, let {title(result.check)} be checked. {cause_of(result)}"


def cause_of(result: CheckResult) -> str:
    return str(result.evidence[0]) if result.evidence else ""


def _package(assessment: Assessment, package: Package) -> dict[str, Any]:
    codebase, stack = assessment.codebase, assessment.stack
    long_files = next(each for each in assessment.results if each.check == "long_files").faults
    own = set(package.sources)
    builds = container.image_builds(codebase)
    has_image = any(
        codebase.package_of(each.span.path) is package
        or (package.folder and package.folder in codebase.files.text(each.span.path))
        or folder_of(each.span.path) == package.folder
        for each in builds
        if each.span and codebase.role(each.span.path) is not Role.CI
    )
    kind = stack.kind_of(package)
    lacking = Status.FAIL if kind is ProjectKind.SERVICE else Status.NOT_APPLICABLE
    return {
        "path": package.folder or ".",
        "kind": kind,
        "language": codebase.main_language(package.sources),
        **{field: stack.primary(field, package) for field in FIELDS},
        "source_files": len(package.sources),
        "source_lines": codebase.size(package.sources),
        "long_files": sum(fault.path in own for fault in long_files),
        "tests": Status.PASS if tests.first_test(codebase, package) else Status.FAIL,
        "type_safety": type_safety.worst(type_safety.status_of(codebase, package.sources).values()),
        "container": Status.PASS if has_image else lacking,
    }


def score_change(before: Assessment, after: Assessment) -> dict[str, Any]:
    """The score at a change's base and head, and each check that moved it."""
    causes = []
    for old, new in zip(before.results, after.results, strict=True):
        if (points := old.penalty - new.penalty) and None not in (before.score, after.score):
            cause = {"check": new.check, "before": old.status, "after": new.status}
            causes.append(cause | {"points": points, "cause": cause_of(new)})
    return {"before": before.score, "after": after.score, "causes": causes}
