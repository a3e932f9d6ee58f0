"""What an auditor is given, and what it hands back."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from trueup.model import Finding, Rule, Section, Source
from trueup.model.report import SourceKey
from trueup.repo.change import Change
from trueup.repo.history import History
from trueup.repo.repository import Repository
from trueup.repo.tree import Tree


@dataclass(frozen=True)
class Context:
    repo: Repository
    tree: Tree
    history: History
    is_excluded: Callable[[str], bool]
    is_enabled: Callable[[Rule], bool]
    # Whether a comment, or an override for its path, turns a finding off.
    is_silenced: Callable[[Finding], bool] = lambda finding: False
    # Set while the head of a change is audited.
    change: Change | None = None
    # The auditor's table of the configuration, validated, with only the keys that the user set.
    settings: Mapping[str, Any] = field(default_factory=dict)
    # Flags and services from the command. The audited repository has no say in these.
    options: Mapping[str, Any] = field(default_factory=dict)
    # True under the auditor's own command, which shows its overview even without findings.
    own_command: bool = False
    # When set, only findings in these files will be kept, so the others need no audit.
    focus: frozenset[str] | None = None
    # Set while a base is audited: the head's findings, the only ones worth looking for.
    suspects: Sequence[Finding] | None = None

    def wants(self, path: str) -> bool:
        """Whether a finding in this file would be kept."""
        return (self.focus is None or path in self.focus) and not self.is_excluded(path)

    def note(self, text: str) -> None:
        """Say what was not checked, and why."""
        if self.suspects is None:
            self.repo.note(text)


@dataclass(frozen=True)
class Outcome:
    findings: Sequence[Finding] = ()
    # Top-level keys for the JSON report.
    data: Mapping[str, object] = field(default_factory=dict)
    sections: Sequence[Section] = ()
    # Files of other repositories that findings point at. The engine reads the tree's own.
    sources: Mapping[SourceKey, Source] = field(default_factory=dict)
    # Rules beyond the auditor's `RULES`, such as those of a user's pack.
    rules: Sequence[Rule] = ()
