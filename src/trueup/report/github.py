"""Workflow commands, which a GitHub runner turns into annotations."""

from trueup.model import Finding, Report
from trueup.report.escape import printable

MAX_MESSAGE_CHARACTERS = 2000
_LEVELS = {"blocking": "error", "important": "warning", "minor": "notice"}


def render(report: Report) -> str:
    # A step keeps ten annotations of each level, so the worst come first and the notes last.
    lines = [_annotation(finding) for finding in report.findings]
    lines += [command("notice", note, title="trueup") for note in report.notes]
    return "".join(line + "\n" for line in lines)


def command(level: str, message: str, **properties: object) -> str:
    pairs = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{level} {pairs}::{_escape(printable(message[:MAX_MESSAGE_CHARACTERS]))}"


def _annotation(finding: Finding) -> str:
    span = finding.span
    place: dict[str, object] = {}
    if finding.repo is None:
        place = {"file": finding.path, "line": span.line, "endLine": span.end_line}
        if span.line == span.end_line:
            place |= {"col": span.column, "endColumn": span.end_column}
    # The log shows only the message, so it repeats the place.
    message = f"{finding.location}: {finding.message}"
    level = "notice" if finding.known else _LEVELS[finding.severity]
    return command(level, message, **place, title=finding.rule)


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return printable(_escape(text)).replace(":", "%3A").replace(",", "%2C")
