"""The report for a terminal. Its patch is not indented, so the whole output suits `git apply`."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from trueup.model import Finding, Report, Section
from trueup.report.diff import patch_of, preview_of
from trueup.report.escape import printable, printable_lines
from trueup.report.labels import standing, tally

EXCERPT_WIDTH = 110
_STYLES = {
    "blocking": "1;31",
    "important": "1;33",
    "minor": "1;36",
    "bold": "1",
    "dim": "2",
    "+": "32",
    "-": "31",
}


class Paint:
    def __init__(self, colour: bool) -> None:
        self.colour = colour

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.colour and style in _STYLES else text


def render(report: Report, colour: bool = False) -> str:
    paint = Paint(colour)
    parts = [f"{paint('bold', 'trueup')} audited {printable(report.scope)}: {tally(report)}"]
    parts += ["\n".join(finding_lines(report, finding, paint)) for finding in report.findings]
    parts += ["\n".join(section_lines(section, paint)) for section in report.sections]
    parts += [*patches(report, paint), note_lines(report, paint)]
    return "\n\n".join(part for part in parts if part) + "\n"


def finding_lines(report: Report, finding: Finding, paint: Paint) -> Iterator[str]:
    yield (
        f"{paint('bold', printable(finding.location))}: "
        f"{paint(finding.severity, standing(finding))}: {printable(finding.message)} "
        + paint("dim", f"[{printable(finding.rule)}]")
    )
    source, span = report.source_of(finding), finding.span
    line = source.line(span.line) if source else ""
    if not line.strip():
        return
    end = span.end_column - 1 if span.end_line == span.line else len(line)
    first = max(0, min(span.column - 41, len(line) - EXCERPT_WIDTH))
    last = first + EXCERPT_WIDTH
    opening, closing = "…" * (first > 0), "…" * (last < len(line))
    shown = printable(line.replace("\t", " "))
    yield paint("dim", f"{span.line:>5} | ") + opening + shown[first:last] + closing
    indent = width(opening + shown[first : span.column - 1])
    marks = "^" * max(1, width(shown[span.column - 1 : min(end, last)]))
    yield paint("dim", "      | ") + " " * indent + paint(finding.severity, marks)


def section_lines(section: Section, paint: Paint) -> Iterator[str]:
    yield paint("bold", printable(section.title))
    yield from map(printable, section.lines)
    rows = [[printable(cell) for cell in row] for row in (section.header, *section.rows) if row]
    widths = [max(map(width, column)) for column in zip(*rows, strict=False)]
    for number, row in enumerate(rows):
        cells = (cell + " " * (size - width(cell)) for cell, size in zip(row, widths, strict=False))
        yield paint("dim" if section.header and not number else "", "  ".join(cells).rstrip())


def patches(report: Report, paint: Paint) -> Iterator[str]:
    fixable = sorted((f for f in report.findings if f.fix), key=lambda f: f.repo or "")
    for repo, group in groupby(fixable, key=lambda finding: finding.repo):
        findings = list(group)
        certain = [finding for finding in findings if finding.fix and not finding.fix.caveat]
        if diff := preview_of(report, certain):
            where = f"the root of {printable(repo)}" if repo else "the repository's root"
            exact = printable_lines(diff) == patch_of(report, certain, 1)
            how = "pass this output" if exact else "pass the output of `--format patch`"
            title = f"Proposed patch. To apply it, {how} to `git apply` in {where}."
            yield f"{paint('bold', title)}\n{_diff_text(diff, paint)}"
        for finding in findings:
            if finding.fix and finding.fix.caveat and (diff := preview_of(report, [finding])):
                title = printable(f"To decide first, for {finding.location}: {finding.fix.caveat}")
                # The margin keeps `git apply` from taking it along with the certain patch.
                yield f"{paint('bold', title)}\n{_diff_text(diff, paint, margin='  | ')}"


def note_lines(report: Report, paint: Paint) -> str:
    return "\n".join(f"{paint('bold', 'note')}: {printable(note)}" for note in report.notes)


def _diff_text(diff: str, paint: Paint, margin: str = "") -> str:
    lines: Sequence[str] = printable_lines(diff).removesuffix("\n").split("\n")
    return "\n".join(margin + paint(line[:1], line) for line in lines)


def width(text: str) -> int:
    """How many terminal cells the text takes."""
    if text.isascii():
        return len(text)
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))
