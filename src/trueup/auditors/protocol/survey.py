"""What the rules look at. Listing them imports this, so whatever needs pydantic comes late."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from trueup.auditors.contract import BaseSurvey
from trueup.auditors.protocol.participation import takes_part
from trueup.auditors.protocol.problems import FleetProblem

if TYPE_CHECKING:
    from trueup.auditors.protocol.inspection import FleetAudit
    from trueup.auditors.protocol.rule_set import RuleSet


class Survey(BaseSurvey):
    @cached_property
    def rule_set(self) -> RuleSet:
        """Empty in a repository that hasn't opted in."""
        from trueup.auditors.protocol.rule_set import RuleSet, read_rule_set

        context = self.context
        is_wanted = context.own_command or context.is_base or takes_part(context)
        return read_rule_set(context) if is_wanted else RuleSet(())

    @cached_property
    def audit(self) -> FleetAudit | None:
        """One pass serves all rules, since a patch is tried against every invariant."""
        from trueup.auditors.protocol import inspection, selection

        fleet = selection.fleet_to_audit(self.context, self.rule_set)
        return inspection.FleetAudit(fleet) if fleet else None

    def problems_of(self, rule_id: str) -> Iterator[FleetProblem]:
        rows = self.audit.rows if self.audit else []
        return (each for row in rows for each in row.problems if each.rule_id == rule_id)
