"""Find each kind of role configuration, and audit it."""

from __future__ import annotations

from trueup.auditors.contract import Context, Outcome
from trueup.auditors.roles.agents import audit as agents
from trueup.auditors.roles.crews import audit as crews
from trueup.auditors.roles.fault import Verdict
from trueup.auditors.roles.postman import audit as postman
from trueup.auditors.roles.scope import Scope

RULES = tuple(check.rule for check in (*postman.CHECKS, *agents.CHECKS, *crews.CHECKS))


def audit(context: Context) -> Outcome:
    scope = Scope(context)
    parts = [*postman.audit(scope), *agents.audit(scope), *crews.audit(scope)]
    verdicts = [verdict for part in parts for verdict in part.verdicts]
    data: dict[str, object] = {}
    if scope.shows_overview:
        data = {
            key: [part.data for part in parts if part.key == key]
            for key in ("configs", "agent_sets")
        }
    if context.own_command:
        data["remedies"] = list(map(_remedy, verdicts))
        if not parts:
            context.note("No role configuration was found.")
    sections = [section for part in parts for section in part.sections]
    return Outcome([verdict.finding for verdict in verdicts], data, sections)


def _remedy(verdict: Verdict) -> dict[str, object]:
    finding = verdict.finding
    return {
        "rule": finding.rule,
        "path": finding.path,
        "line": finding.span.line,
        "column": finding.span.column,
        "message": finding.message,
        "node": verdict.node,
        "field": verdict.fault.field,
        "check": verdict.title,
        "fix": verdict.fault.remedy,
    }
