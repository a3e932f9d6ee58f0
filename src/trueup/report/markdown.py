"""The report for a job summary or a comment."""

from collections.abc import Callable, Iterable, Sequence

from trueup.model import Finding, Report, Section
from trueup.model.phrases import counted
from trueup.report.diff import preview_of
from trueup.report.escape import (
    fenced,
    markdown_cell,
    markdown_code,
    markdown_message,
    markdown_text,
    printable_lines,
)
from trueup.report.labels import standing, tally

# Gives a finding's URL, where it has one.
Linker = Callable[[Finding], str | None]


def render(report: Report, limit: int | None = None, link: Linker | None = None) -> str:
    head = f"## trueup: {tally(report)}\n\nAudited {markdown_text(report.scope)}."
    entries = (finding_entry(report, finding, link) for finding in report.findings)
    tail = [notes_block(report.notes), *map(section_block, report.sections)]
    return fit(head, entries, len(report.findings), tail, limit)


def fit(
    head: str, entries: Iterable[str], total: int, tail: Sequence[str], limit: int | None
) -> str:
    """Join the parts within `limit` bytes, cutting at an entry and saying how many are left."""
    room = float("inf") if limit is None else limit - _size(head) - 300
    ending = []
    for part in filter(None, tail):
        fits = _size(part) <= room / 2
        ending.append(part if fits else "An overview is left out here for its size.")
        room -= _size(ending[-1])
    shown: list[str] = []
    cut = 0
    for entry in entries:
        if _size(entry) > room:
            cut = total - len(shown)
            break
        shown.append(entry)
        room -= _size(entry)
    if cut:
        shown.append(
            f"**{counted(cut, 'more finding')} did not fit.** The SARIF file has them all."
        )
    return "\n\n".join([head, *shown, *ending]) + "\n"


def finding_entry(report: Report, finding: Finding, link: Linker | None = None) -> str:
    place = markdown_code(finding.location.rpartition(":")[0])
    if url := link(finding) if link else None:
        place = f"[{place}]({url})"
    return f"{place} · {finding_text(finding)}{diff_block(report, finding)}"


def finding_text(finding: Finding) -> str:
    rule = markdown_code(finding.rule)
    return f"**{standing(finding)}** · {rule}\n\n{markdown_message(finding.message)}"


def diff_block(report: Report, finding: Finding, limit: int = 20_000) -> str:
    """The fix with its caveat, to follow a paragraph. Empty when there is none."""
    if not finding.fix or not (diff := preview_of(report, [finding])):
        return ""
    caveat = finding.fix.caveat
    warning = f"\n\n**To decide first:** {markdown_message(caveat)}" if caveat else ""
    if len(diff) > limit:
        return f"{warning}\n\nThe patch is too long to show here; `--format patch` prints it."
    return f"{warning}\n\n" + fenced(printable_lines(diff).replace("\r\n", "\n"), "diff")


def section_block(section: Section) -> str:
    parts = [f"### {markdown_text(section.title)}", *map(markdown_message, section.lines)]
    if section.rows:
        header = section.header or ("",) * len(section.rows[0])
        rows = [f"| {' | '.join(map(markdown_cell, row))} |" for row in (header, *section.rows)]
        parts.append("\n".join([rows[0], "|" + " --- |" * len(header), *rows[1:]]))
    if section.mermaid:
        parts.append(fenced(printable_lines(section.mermaid), "mermaid"))
    return "\n\n".join(parts)


def notes_block(notes: Sequence[str]) -> str:
    items = "\n".join(f"- {markdown_message(note)}" for note in notes)
    return f"### Notes\n\n{items}" if notes else ""


def _size(text: str) -> int:
    return len(text.encode()) + 2
