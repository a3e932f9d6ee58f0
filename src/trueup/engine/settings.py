"""The keys of the configuration that belong to no auditor."""

from dataclasses import dataclass, field
from typing import Literal

from trueup.auditors.contract import Table

DEFAULT_BASELINE = ".trueup-baseline.json"

Level = Literal["blocking", "important", "minor"]


@dataclass
class Override(Table):
    """Settings for some files only. A later override wins."""

    paths: list[str]
    """The files, as patterns in the style of .gitignore."""
    ignore: list[str] = field(default_factory=list)
    """Rules to turn off in these files."""
    severity: dict[str, Level] = field(default_factory=dict)
    """Severity by rule, in these files."""


@dataclass
class Settings(Table):
    auditors: list[str] | None = None
    """The auditors that `check`, the `trueup` hook and the Action run."""
    select: list[str] = field(default_factory=list)
    """Report only these rules."""
    extend_select: list[str] = field(default_factory=list)
    """Turn on rules that are off by default."""
    ignore: list[str] = field(default_factory=list)
    """Rules to turn off."""
    exclude: list[str] = field(default_factory=list)
    """Files in which nothing is reported, as patterns in the style of .gitignore."""
    severity: dict[str, Level] = field(default_factory=dict)
    """Severity by rule."""
    overrides: list[Override] = field(default_factory=list)
    """Settings for some files only."""
    fail_on: Literal[Level, "never"] = "important"
    """The least severity that fails a run."""
    fail_on_advice: bool = False
    """Let findings that rest on reading prose fail `check`, the hooks and the Action."""
    fail_on_judgment: bool = False
    """Let findings that are flagged as judgment fail a run."""
    baseline: str = field(default=DEFAULT_BASELINE, metadata={"min_length": 1})
    """The file of known findings, from the repository's root."""
