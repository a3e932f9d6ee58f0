"""What follows the rules: notes, and fixes that keep copies together."""

from collections.abc import Iterator
from dataclasses import replace

from trueup.auditors.contract import Outcome
from trueup.auditors.instructions.discovery import compared_lines, pairs_of_copies
from trueup.auditors.instructions.survey import Survey
from trueup.model import Finding, Obstacle


def conclude(survey: Survey, findings: list[Finding]) -> Outcome:
    for error in survey.inventory.unreadable:
        if error.obstacle is Obstacle.NOT_IN_CLONE and survey.context.wants(error.path):
            survey.context.note(f"{error.path} was not audited: {error.cause}.")
    return Outcome(list(_with_twins(findings, survey)))


def _with_twins(findings: list[Finding], survey: Survey) -> Iterator[Finding]:
    """Make each fix mend a file's identical copies too, or applying it alone would part them."""
    twins: dict[str, list[str]] = {}
    for first, second in pairs_of_copies(survey.documents):
        if compared_lines(first) == compared_lines(second):
            twins.setdefault(first.path, []).append(second.path)
            twins.setdefault(second.path, []).append(first.path)
    # A copy that missed a change catches up by itself.
    shared = (f for f in findings if f.rule != "instructions/copy-drift")
    edits = {(f.path, f.rule, f.span.line, f.span.column): f.fix.edits for f in shared if f.fix}
    for finding in findings:
        fix, place = finding.fix, (finding.rule, finding.span.line, finding.span.column)
        more = [e for twin in twins.get(finding.path, ()) for e in edits.get((twin, *place), ())]
        yield replace(finding, fix=replace(fix, edits=(*fix.edits, *more))) if fix else finding
