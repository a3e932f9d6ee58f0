"""One run: find the rule book, choose the repositories, and audit each."""

from __future__ import annotations

from trueup.auditors.contract import Context, Outcome
from trueup.auditors.protocol.rules import FIXED_RULES, core_rules

RULES = (*core_rules(), *FIXED_RULES)


def audit(context: Context) -> Outcome:
    # Listing the rules must not cost the import of pydantic.
    from trueup.auditors.protocol.survey import survey

    return survey(context)
