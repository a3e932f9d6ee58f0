"""The text of `trueup roles`: one block a finding, then a table of nodes and checks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, cast

from trueup.model import Finding, Report
from trueup.report.escape import printable
from trueup.report.labels import tally
from trueup.report.text import Paint, note_lines, section_lines


def render(report: Report, colour: bool = False) -> str:
    paint = Paint(colour)
    remedies = cast(list[dict[str, Any]], report.data.get("remedies", []))
    by_place = {(r["rule"], r["path"], r["line"], r["column"], r["message"]): r for r in remedies}
    parts = []
    for finding in report.findings:
        span = finding.span
        place = finding.rule, span.path, span.line, span.column, finding.message
        parts.append("\n".join(_block(finding, by_place.get(place, {}), paint)))
    parts += ["\n".join(section_lines(section, paint)) for section in report.sections]
    summary = f"{paint('bold', 'trueup')} audited the roles in {printable(report.scope)}: "
    summary += tally(report)
    if any(finding.fix for finding in report.findings):
        summary += ". Nothing was changed; `--format patch` prints the fixes for `git apply`."
    return "\n\n".join(filter(None, [*parts, note_lines(report, paint), summary])) + "\n"


def _block(finding: Finding, remedy: Mapping[str, str], paint: Paint) -> Iterator[str]:
    severity = paint(finding.severity, f"[{finding.severity.upper()}]")
    yield f"{severity} Node: {paint('bold', printable(remedy.get('node', finding.subject)))}"
    yield f"Field: {printable(remedy.get('field', finding.path))}"
    yield f"Check: {remedy.get('check', finding.rule)}"
    if finding.judgment:
        yield "Type: JUDGMENT-BASED"
    yield "Result: FAIL"
    known = "; in the baseline" if finding.known else ""
    origin = paint("dim", printable(f"({finding.location}, {finding.rule}{known})"))
    yield f"Issue: {printable(finding.message)} {origin}"
    yield "Fix:"
    lines = remedy.get("fix", "See the issue above.").split("\n")
    yield from (f"  {printable(line)}" for line in lines if line)
