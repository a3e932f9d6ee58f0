"""The `[specs]` table of the configuration."""

from trueup.auditors.table import Table


class Settings(Table):
    files: list[str] = []
    """Further Markdown files that define requirements, as patterns like those of .gitignore."""

    tests: list[str] = []
    """Further files whose citations count as tests, as patterns like those of .gitignore."""
