"""The `[instructions]` table of the configuration."""

from dataclasses import dataclass, field

from trueup.auditors.contract import Table


@dataclass
class Settings(Table):
    include: list[str] = field(default_factory=list)
    """Further Markdown files to audit as instructions, as patterns in the style of .gitignore."""
    codex_max_bytes: int | None = field(default=None, metadata={"ge": 0})
    """Where Codex stops reading AGENTS.md files, if your team raised it. 0 means no limit."""
