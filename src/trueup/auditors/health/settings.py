"""The `[health]` table of the configuration, and the options of `trueup health`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from trueup.auditors.contract import Table

if TYPE_CHECKING:
    from trueup.model.advisories import AdvisorySource
    from trueup.model.calendar import Calendar

RoleName = Literal["source", "test", "generated", "vendored", "fixture", "example", "configuration"]


@dataclass
class Settings(Table):
    kind: Literal["service", "library", "tool", "client"] | None = None
    """What the repository builds, where the detected kind is wrong."""
    roles: dict[RoleName, list[str]] = field(default_factory=dict)
    """Files by role, as patterns in the style of .gitignore. They win over what is detected."""
    private_packages: list[str] = field(default_factory=list)
    """Names of packages that are never sent to an advisory service. `*` is a wildcard."""
    ignore_advisories: list[str] = field(default_factory=list)
    """Advisories that don't apply here, by id or by alias."""


class Options(NamedTuple):
    advisories: "AdvisorySource | None" = None
    # Ask every kind of project for what a service needs.
    literal: bool = False
    # In place of the end-of-life dates that ship with trueup.
    calendar: "Calendar | None" = None
