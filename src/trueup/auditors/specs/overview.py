"""What the reports show beside the findings."""

from collections.abc import Iterator, Sequence

from trueup.auditors.contract import Outcome
from trueup.auditors.specs.model import Citation, Region, Requirement, Status
from trueup.auditors.specs.survey import Survey
from trueup.auditors.specs.touched import Touch
from trueup.auditors.specs.trace import Trace
from trueup.model import Finding, Section

MAX_CODE_LINES = 60
MAX_TOUCHED_ROWS = 50
MAX_IDS_IN_COMMAND = 12


def conclude(survey: Survey, findings: list[Finding]) -> Outcome:
    context, trace, chosen = survey.context, survey.trace, survey.chosen
    if context.is_base:
        return Outcome(findings)
    data: dict[str, object] = {}
    sections: list[Section] = []
    if chosen:
        findings = [finding for finding in findings if _is_about(finding, chosen)]
        sections += [section for each in chosen for section in detail(trace, each)]
    if context.wants_overview:
        listed = chosen or [e for e in trace.requirements if not context.is_excluded(e.path)]
        data["requirements"] = [requirement_data(trace, each) for each in listed]
        if not chosen and (context.own_command or survey.traced_files):
            sections.append(coverage(trace, listed))
        _note_missing_grammars(survey, listed)
    if context.change and not chosen and (touches := survey.worth_auditing):
        data["touched_requirements"] = [each.requirement.id for each in touches]
        sections.append(touched(touches, context.change.base_commit))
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


def requirement_data(trace: Trace, requirement: Requirement) -> dict[str, object]:
    return {
        "id": requirement.id,
        "status": requirement.status,
        "text": requirement.text,
        "path": requirement.path,
        "line": requirement.span.line,
        "segment": requirement.segment,
        "project": requirement.root or ".",
        "citations": [_citation_data(each) for each in trace.citations_of(requirement)],
    }


def _citation_data(citation: Citation) -> dict[str, object]:
    region = citation.region
    return {
        "path": citation.path,
        "line": citation.span.line,
        "test": citation.test,
        "region": {"line": region.line, "end_line": region.end_line, "grammar": region.grammar},
    }


def coverage(trace: Trace, requirements: Sequence[Requirement]) -> Section:
    """A row for each segment, and for each spec file that no segment owns."""
    if not requirements:
        where = "`docs/specs`, `docs/intent` and `docs/ears`"
        return Section("Requirement coverage", (f"No requirement was found in {where}.",))
    groups: dict[str, list[Requirement]] = {}
    for each in requirements:
        prefix = f"{each.root}: " if each.root else ""
        groups.setdefault(prefix + each.segment if each.segment else each.path, []).append(each)
    rows = [_coverage_row(trace, name, group) for name, group in sorted(groups.items())]
    if len(rows) > 1:
        rows.append(_coverage_row(trace, "Total", requirements))
    header = ("Segment", "All", "Done", "Open", "Deferred", "In code", "In tests", "Done and cited")
    return Section("Requirement coverage", header=header, rows=tuple(rows))


def _coverage_row(trace: Trace, name: str, group: Sequence[Requirement]) -> tuple[str, ...]:
    statuses = [each.status for each in group]
    kinds = [{citation.test for citation in trace.citations_of(each)} for each in group]
    done = [kind for kind, status in zip(kinds, statuses, strict=True) if status is Status.DONE]
    counts = (
        len(group),
        *map(statuses.count, (Status.DONE, Status.OPEN, Status.DEFERRED)),
        *(sum(is_test in kind for kind in kinds) for is_test in (False, True)),
    )
    share = f"{100 * sum(map(bool, done)) // len(done)}%" if done else "-"
    return name, *map(str, counts), share


def detail(trace: Trace, requirement: Requirement) -> Iterator[Section]:
    """The requirement, then its code, then its tests."""
    citations = trace.citations_of(requirement)
    segment = f", in the segment `{requirement.segment}`" if requirement.segment else ""
    lines = [requirement.text, f"Defined at `{requirement.path}:{requirement.span.line}`{segment}."]
    for is_test, noun in ((False, "production code"), (True, "test")):
        if not any(each.test is is_test for each in citations):
            lines.append(f"No {noun} cites it.")
    yield Section(f"{requirement.id} ({requirement.status})", tuple(lines))
    for is_test, region in dict.fromkeys(
        (each.test, each.region) for each in sorted(citations, key=lambda each: each.test)
    ):
        yield _listing(trace, "Test" if is_test else "Code", region)


def _listing(trace: Trace, kind: str, region: Region) -> Section:
    lines = trace.code(region).expandtabs(4).split("\n")
    rows = [(f"{number:>5}", line[:200]) for number, line in enumerate(lines, region.line)]
    if len(rows) > MAX_CODE_LINES:
        rows[MAX_CODE_LINES:] = [("", f"… and {len(rows) - MAX_CODE_LINES:,} more lines")]
    method = "" if region.grammar else "; extent by indentation"
    place = f"{region.path}:{region.line}-{region.end_line}"
    return Section(f"{kind}: {place} (cited {region.placement}{method})", rows=tuple(rows))


def touched(touches: Sequence[Touch], base_commit: str | None) -> Section:
    requirements = (each.requirement for each in touches)
    done = list(dict.fromkeys(each.id for each in requirements if each.status is Status.DONE))
    too_many = len(done) > MAX_IDS_IN_COMMAND and base_commit
    arguments = f"--base {(base_commit or '')[:12]}" if too_many else " ".join(done)
    advice = (
        f"To check that their text and code still mean the same: `trueup differential {arguments}`"
        if done
        else "`trueup differential ID` can audit each of them once it is marked done."
    )
    rows: list[tuple[str, ...]] = [
        (each.requirement.id, each.requirement.segment or "-", each.requirement.status, _what(each))
        for each in touches[:MAX_TOUCHED_ROWS]
    ]
    if len(touches) > len(rows):
        rows.append((f"… and {len(touches) - len(rows):,} more", "", "", ""))
    header = ("Requirement", "Segment", "Status", "Changed")
    return Section("Touched requirements", (advice,), header, tuple(rows), in_review=True)


def _what(touch: Touch) -> str:
    if touch.before is None:
        return "new"
    return " and ".join(["text"] * touch.text_changed + ["code"] * touch.code_changed)
