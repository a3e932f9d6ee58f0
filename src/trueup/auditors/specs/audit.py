"""Run the rules over a tree's requirements and citations."""

from __future__ import annotations

from collections.abc import Sequence

from trueup.auditors.contract import Context, Outcome
from trueup.auditors.specs import overview, records
from trueup.auditors.specs.model import Requirement
from trueup.auditors.specs.rules import files, links, status, wording
from trueup.auditors.specs.survey import Survey
from trueup.model import Finding, Section

CHECKS = (
    links.dangling_citation,
    links.renumbered_citation,
    links.duplicate_id,
    status.last_citation_removed,
    status.uncited,
    status.untested,
    status.still_open,
    status.text_changed,
    wording.missing_identifier,
    wording.missing_number,
    files.unreadable_file,
    files.unreadable_requirement,
    files.broken_index,
    files.missing_file,
    files.bad_setting,
    records.stale_record,
)
RULES = tuple(check.rule for check in CHECKS)


def audit(context: Context) -> Outcome:
    survey = Survey(context)
    if context.suspects is not None:
        suspected = {finding.rule for finding in context.suspects}
        return Outcome([f for check in CHECKS if check.rule.id in suspected for f in check(survey)])
    trace = survey.trace
    names = context.options.get("requirements", ())
    chosen = list(dict.fromkeys(each for name in names for each in trace.find(name)))
    findings = [f for check in CHECKS if context.is_enabled(check.rule) for f in check(survey)]
    data: dict[str, object] = {}
    sections: list[Section] = []
    if chosen:
        findings = [finding for finding in findings if _is_about(finding, chosen)]
        sections += [section for each in chosen for section in overview.detail(trace, each)]
    if context.own_command or context.options.get("overview"):
        listed = chosen or [e for e in trace.requirements if not context.is_excluded(e.path)]
        data["requirements"] = [overview.requirement_data(trace, each) for each in listed]
        if not chosen and (context.own_command or survey.traced_files):
            sections.append(overview.coverage(trace, listed))
        _note_missing_grammars(survey, listed)
    if context.change and not chosen and (touches := survey.worth_auditing):
        data["touched_requirements"] = [each.requirement.id for each in touches]
        sections.append(overview.touched(touches, context.change.base_commit))
    _note_unread_files(survey)
    return Outcome(findings, data, sections)


def _is_about(finding: Finding, requirements: Sequence[Requirement]) -> bool:
    return any(
        finding.subject == each.id
        or (
            finding.path == each.path
            and each.span.line <= finding.span.line <= each.text_span.end_line
        )
        for each in requirements
    )


def _note_missing_grammars(survey: Survey, requirements: Sequence[Requirement]) -> None:
    citations = (c for each in requirements for c in survey.trace.citations_of(each))
    names = {each.path.rpartition("/")[2] for each in citations if not each.region.grammar}
    if kinds := sorted({f"*.{name.rpartition('.')[2]}" if "." in name else name for name in names}):
        survey.context.note(
            f"There is no grammar for {', '.join(f'`{kind}`' for kind in kinds)}, so the code that "
            "a citation covers there was judged by indentation."
        )


def _note_unread_files(survey: Survey) -> None:
    context, trace = survey.context, survey.trace
    for error in trace.unreadable:
        if context.wants(error.path):
            context.note(f"The citations in `{error.path}` were not read: {error.cause}.")
    for project in trace.projects.values():
        for error in project.unreadable:
            context.note(f"No citation was checked against `{error.path}`: {error.cause}.")
