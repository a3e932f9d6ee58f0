"""The `[specs]` table of the configuration, and the options of `trueup specs`."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from trueup.auditors.contract import Table


@dataclass
class Settings(Table):
    files: list[str] = field(default_factory=list)
    """Further Markdown files that define requirements, as patterns like those of .gitignore."""

    tests: list[str] = field(default_factory=list)
    """Further files whose citations count as tests, as patterns like those of .gitignore."""


class Options(NamedTuple):
    # Show only the requirements with these IDs, beside their code.
    requirements: Sequence[str] = ()
