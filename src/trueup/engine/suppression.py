"""Comments that silence a line."""

from __future__ import annotations

import re
from dataclasses import dataclass

from trueup.engine.registry import names_rule
from trueup.model import Finding, Source, Span

MARKER_WORD = "trueup:"
_MARKER = re.compile(r"trueup:[ \t]*ignore[ \t]*\[([^\]\n]{1,500})\]", re.IGNORECASE)
_OPENER = r"(?:<!--|\{/\*|/\*+|//+|#+|--|;+|%+|\*)"
_IN_COMMENT = re.compile(rf"{_OPENER}[ \t]*$")
_ALONE = re.compile(rf"[ \t>]*{_OPENER}[ \t]*")
_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})")


@dataclass(frozen=True)
class Suppression:
    span: Span
    rule: str
    reason: str
    lines: range

    def covers(self, finding: Finding) -> bool:
        return finding.span.line in self.lines and names_rule(self.rule, finding.rule)


def suppressions_in(source: Source) -> list[Suppression]:
    found = []
    for match in _MARKER.finditer(source.text) if MARKER_WORD in source.text.lower() else ():
        span = source.span(*match.span())
        line = source.line(span.line)
        before, after = line[: span.column - 1], line[span.end_column - 1 :]
        is_quoted = before.count("`") % 2 and "`" in after
        if is_quoted or not _IN_COMMENT.search(before[-80:]):
            continue
        last = _last_covered(source, span.line) if _ALONE.fullmatch(before) else span.line
        reason = re.split(r"-->|\*/", after)[0].strip(" \t:-")
        for name in match[1].replace(",", " ").split():
            found.append(Suppression(span, name, reason, range(span.line, last + 1)))
    return found


def _last_covered(source: Source, line: int) -> int:
    """A comment on its own line covers the next line, or the whole code block that starts there."""
    total = len(source.lines)
    line += 1
    while line < total and (not source.line(line).strip() or _is_marker(source.line(line))):
        line += 1
    if fence := _FENCE.match(source.line(line)):
        closing = (n for n in range(line + 1, total) if source.line(n).rstrip().endswith(fence[1]))
        return next(closing, total)
    return line


def _is_marker(line: str) -> bool:
    return bool((match := _MARKER.search(line)) and _ALONE.fullmatch(line[: match.start()]))
