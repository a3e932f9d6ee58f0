"""The health audit of a whole tree, or of what a change touched."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from trueup.auditors.contract import Context, Outcome
from trueup.auditors.health import overview, summary
from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.score import CHECKS, Assessment
from trueup.model import Finding, Rule

RULES: tuple[Rule, ...] = tuple(rule for check in CHECKS.values() for rule in check.RULES)


def audit(context: Context) -> Outcome:
    codebase = Codebase(context, context.tree)
    change = context.change
    paths = change.touched if change else context.focus
    assessment: Assessment | None
    if paths is None:
        assessment = Assessment(codebase)
        findings = [finding for result in assessment.results for finding in result.findings]
    else:
        findings = _review(codebase, paths)
        wants_score = change and (context.own_command or context.options.get("overview"))
        assessment = Assessment(codebase) if wants_score else None
    for path, cause in sorted(codebase.index.broken.items()):
        context.note(f"`{path}` was not checked: {cause}.")
    if assessment is None:
        return Outcome(findings)
    data = summary.document(assessment)
    if assessment.score is None:
        context.note("There is no source file, so there is no health score.")
    if change:
        # With suspects, the base adds no notes of its own.
        base = Codebase(replace(context, tree=change.base, change=None, suspects=()), change.base)
        data["score_change"] = summary.score_change(Assessment(base), assessment)
    return Outcome(findings, data, list(overview.sections(data)))


def _review(codebase: Codebase, paths: Collection[str]) -> list[Finding]:
    reviews = (check.review for check in CHECKS.values() if hasattr(check, "review"))
    return [finding for review in reviews for finding in review(codebase, paths)]
