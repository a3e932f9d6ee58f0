"""The text of `trueup roles`: one block a finding, then a table of nodes and checks."""

from collections.abc import Iterator

from trueup.auditors.roles.survey import RoleProblem
from trueup.model import Finding, Report
from trueup.report.escape import printable
from trueup.report.labels import tally
from trueup.report.text import Paint, note_lines, section_lines


def render(report: Report, colour: bool = False) -> str:
    paint = Paint(colour)
    parts = ["\n".join(_block(finding, paint)) for finding in report.findings]
    parts += ["\n".join(section_lines(section, paint)) for section in report.sections]
    summary = f"{paint('bold', 'trueup')} audited the roles in {printable(report.scope)}: "
    summary += tally(report)
    if any(finding.fix for finding in report.findings):
        summary += ". Nothing was changed; `--format patch` prints the fixes for `git apply`."
    return "\n\n".join(filter(None, [*parts, note_lines(report, paint), summary])) + "\n"


def _block(finding: Finding, paint: Paint) -> Iterator[str]:
    node, field, title, remedy = finding.subject, finding.path, finding.rule, "See the issue above."
    if isinstance(problem := finding.problem, RoleProblem):
        node, field, title, remedy = problem.node, problem.field, problem.title, problem.remedy
    severity = paint(finding.severity, f"[{finding.severity.upper()}]")
    yield f"{severity} Node: {paint('bold', printable(node))}"
    yield f"Field: {printable(field)}"
    yield f"Check: {title}"
    if finding.judgment:
        yield "Type: JUDGMENT-BASED"
    yield "Result: FAIL"
    known = "; in the baseline" if finding.known else ""
    origin = paint("dim", printable(f"({finding.location}, {finding.rule}{known})"))
    yield f"Issue: {printable(finding.message)} {origin}"
    yield "Fix:"
    yield from (f"  {printable(line)}" for line in remedy.split("\n") if line)
