"""The result of a run, ready for any format."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from trueup.model.finding import Finding
from trueup.model.rule import Rule
from trueup.model.source import Source

# The repository (None for the one trueup runs in) and the path.
SourceKey = tuple[str | None, str]


@dataclass(frozen=True)
class Graph:
    # Each node's name, with a remark on its faults, or "".
    nodes: Mapping[str, str]
    edges: tuple[tuple[str, str], ...]
    # Where a reader starts.
    entry: str | None = None


@dataclass(frozen=True)
class Section:
    """An auditor's overview, such as a table. Its strings are plain text: formats escape them."""

    title: str
    lines: tuple[str, ...] = ()
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    mermaid: str | None = None
    graph: Graph | None = None
    # Worth a comment on a pull request, even when there is no finding.
    in_review: bool = False
    # Worth no comment, but added to one that there is, folded.
    folded: bool = False


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    notes: tuple[str, ...] = ()
    # What was audited, such as "the staged changes".
    scope: str = "the whole repository"
    # Further top-level keys for the JSON format.
    data: Mapping[str, object] = field(default_factory=dict)
    sections: tuple[Section, ...] = ()
    sources: Mapping[SourceKey, Source] = field(default_factory=dict)
    rules: Mapping[str, Rule] = field(default_factory=dict)

    @property
    def exit_status(self) -> int:
        return int(any(finding.fails for finding in self.findings))

    def source_of(self, finding: Finding) -> Source | None:
        """The finding's file, if a report may quote it."""
        return None if finding.sensitive else self.sources.get((finding.repo, finding.path))
