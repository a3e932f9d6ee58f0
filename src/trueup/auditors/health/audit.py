"""The health audit of a whole tree, or of what a change touched."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from trueup.auditors.contract import Context, Outcome
from trueup.auditors.health import overview, summary
from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.score import CHECKS, Assessment
from trueup.model import Finding, Rule, Span
from trueup.model.phrases import listed
from trueup.repo.change import Change
from trueup.repo.tree import SUBMODULE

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
    _note_blind_spots(codebase, assessment)
    if change:
        data["score_change"] = summary.score_change(_before(assessment, change), assessment)
    return Outcome(findings, data, list(overview.sections(data)))


def _note_blind_spots(codebase: Codebase, assessment: Assessment) -> None:
    note, entries = codebase.context.note, codebase.tree.entries
    if assessment.score is None:
        aside = [path for path in codebase.tree.paths if codebase.language(path)]
        hint = (
            f" `{aside[0]}` has the role {codebase.role(aside[0])}; `roles` can change that."
            if aside
            else ""
        )
        note(f"There is no source file, so there is no health score.{hint}")
    if submodules := sorted(path for path in entries if entries[path].startswith(SUBMODULE)):
        note(f"Submodules are no part of the health score: {listed(submodules)}.")


def _before(head: Assessment, change: Change) -> Assessment:
    context = head.codebase.context
    silenced = {
        (each.rule, change.old_path(each.path), each.subject)
        for result in head.results
        for each in result.findings
        if context.is_silenced(each)
    }

    def was_silenced(fault: Finding) -> bool:
        if fault.path not in change.paths:
            return context.is_silenced(fault)
        # The context knows only the head's comments. On line 0, only an override can apply.
        had_comment = "trueup:" in base.files.text(fault.path)
        is_twin = had_comment and (fault.rule, fault.path, fault.subject) in silenced
        return is_twin or context.is_silenced(replace(fault, span=Span(fault.path, line=0)))

    # With suspects, the base adds no notes of its own.
    base = Codebase(
        replace(context, tree=change.base, change=None, suspects=(), is_silenced=was_silenced),
        change.base,
    )
    return Assessment(base)


def _review(codebase: Codebase, paths: Collection[str]) -> list[Finding]:
    reviews = (check.review for check in CHECKS.values() if hasattr(check, "review"))
    return [finding for review in reviews for finding in review(codebase, paths)]
