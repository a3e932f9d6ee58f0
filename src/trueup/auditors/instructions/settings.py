"""The `[instructions]` table of the configuration."""

from pydantic import NonNegativeInt

from trueup.auditors.table import Table


class Settings(Table):
    include: list[str] = []
    """Further Markdown files to audit as instructions, as patterns in the style of .gitignore."""
    codex_max_bytes: NonNegativeInt | None = None
    """Where Codex stops reading AGENTS.md files, if your team raised it. 0 means no limit."""
