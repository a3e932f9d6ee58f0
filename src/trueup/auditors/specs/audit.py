"""Run the rules over a tree's requirements and citations."""

from __future__ import annotations

from trueup.auditors.contract import Context, Outcome
from trueup.auditors.specs.records import stale_record
from trueup.auditors.specs.trace import Trace

RULES = (stale_record.rule,)


def audit(context: Context) -> Outcome:
    return Outcome(list(stale_record(Trace.of(context))))
