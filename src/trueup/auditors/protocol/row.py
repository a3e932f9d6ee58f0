"""One repository's row of the table, with its findings."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace

from trueup.auditors.protocol.document import Patch
from trueup.auditors.protocol.fleet import Member
from trueup.auditors.protocol.outline import Range
from trueup.auditors.protocol.problems import FleetProblem
from trueup.model import Edit, Fix, Severity, Source

PASS, FAIL, NOT_APPLICABLE, UNCHECKED = "PASS", "FAIL", "N/A", "UNCHECKED"
MISSING, UNREADABLE, EMPTY, CORRUPT = STATES = "MISSING", "UNREADABLE", "EMPTY", "CORRUPT"
BEHIND, EDITED, DECLARED = "BEHIND", "EDITED", "DECLARED"
KNOWN = " (known)"
# An invariant that covers several files shows the worst of their results.
_WORST_LAST = (NOT_APPLICABLE, PASS, DECLARED, UNCHECKED, EDITED, BEHIND, FAIL, *STATES)


@dataclass
class Row:
    member: Member
    # The `repo` of its findings.
    label: str | None
    # Pairs of a repository's name and an id or a state.
    known: Container[tuple[str, str]]
    cells: dict[str, str] = field(default_factory=dict)
    state: str | None = None
    problems: list[FleetProblem] = field(default_factory=list)
    sources: dict[str, Source] = field(default_factory=dict)
    # The ids that could not be checked, by the reason.
    unchecked: dict[str, list[str]] = field(default_factory=dict)

    def mark(self, key: str, cell: str) -> None:
        self.cells[key] = max(cell, self.cells.get(key, cell), key=_WORST_LAST.index)

    def leave_unchecked(self, key: str, reason: str) -> None:
        self.mark(key, UNCHECKED)
        if key not in self.unchecked.setdefault(reason, []):
            self.unchecked[reason].append(key)

    def is_known(self, key: str) -> bool:
        """A file that is known to be empty is known to fail everything."""
        keys = (key, EMPTY) if self.state == EMPTY else (key,)
        return any((self.member.name, each) in self.known for each in keys)

    def shown(self, key: str) -> str:
        cell = self.cells.get(key, NOT_APPLICABLE)
        return cell + KNOWN if cell in (FAIL, BEHIND, EDITED) and self.is_known(key) else cell

    def report(
        self,
        rule_id: str,
        key: str,
        source: Source,
        place: Range,
        subject: str,
        message: str,
        patch: Patch | None = None,
        severity: Severity | None = None,
        violations: Iterable[str] = (),
    ) -> None:
        """`key` is what a known issue would call it."""
        fix = None
        if patch:
            edits = (Edit(source.span(start, end), text) for start, end, text in patch.splices)
            fix = Fix(tuple(edits), patch.caveat)
        self.problems.append(
            FleetProblem(
                source.span(*place),
                subject,
                message,
                fix,
                severity,
                repo=self.label,
                rule_id=rule_id,
                known=self.is_known(key),
                advice=self.member.prefix is None,
                violations=frozenset(violations),
            )
        )
        # A fresh copy lets go of the lines and offsets that were worked out.
        self.sources[source.path] = replace(source)
