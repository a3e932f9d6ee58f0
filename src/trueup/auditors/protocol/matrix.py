"""The table of repositories by invariants, read from the keys that the audit adds to a report."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from trueup.model import Section

FAILING = ("FAIL", "BEHIND", "EDITED")
_MAX_NAMED = 20


class Matrix:
    def __init__(self, data: Mapping[str, Any]) -> None:
        self.rows: Mapping[str, Mapping[str, str]] = data["matrix"]
        self.facts: Mapping[str, Mapping[str, Any]] = data["repositories"]
        self.ids = list(dict.fromkeys(key for row in self.rows.values() for key in row))

    def groups(self) -> Iterator[tuple[str, list[str]]]:
        """A title and the repositories, for each file type."""
        by_type: dict[str, list[str]] = {"primary": [], "inherit": []}
        for name, facts in self.facts.items():
            by_type.setdefault(facts["type"] or "instruction", []).append(name)
        return ((f"{kind.capitalize()} files", names) for kind, names in by_type.items() if names)

    def label(self, name: str) -> str:
        facts = self.facts[name]
        marks = ["host"] * facts["host"] + ["EMPTY"] * (facts["state"] == "EMPTY")
        return f"{name} ({', '.join(marks)})" if marks else name

    def cells(self, name: str, ids: Sequence[str]) -> list[str]:
        return [self.rows[name].get(key, "N/A") for key in ids]

    def sections(self) -> Iterator[Section]:
        """A line above each table names its failures, which are easy to miss among the cells."""
        for title, names in self.groups():
            rows = tuple((self.label(name), *self.cells(name, self.ids)) for name in names)
            failing = [f"{name} fails {ids}." for name in names if (ids := self._failing(name))]
            lines = (" ".join(failing),) if 0 < len(failing) <= _MAX_NAMED else ()
            yield Section(title, lines, ("Repository", *self.ids), rows)

    def _failing(self, name: str) -> str:
        return ", ".join(key for key, cell in self.rows[name].items() if cell.startswith(FAILING))
