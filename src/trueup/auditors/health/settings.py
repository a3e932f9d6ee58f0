"""The `[health]` table of the configuration."""

from typing import Literal

from trueup.auditors.table import Table

RoleName = Literal["source", "test", "generated", "vendored", "fixture", "example", "configuration"]


class Settings(Table):
    kind: Literal["service", "library", "tool", "client"] | None = None
    """What the repository builds, where the detected kind is wrong."""
    roles: dict[RoleName, list[str]] = {}
    """Files by role, as patterns in the style of .gitignore. They win over what is detected."""
    private_packages: list[str] = []
    """Names of packages that are never sent to an advisory service. `*` is a wildcard."""
    ignore_advisories: list[str] = []
    """Advisories that don't apply here, by id or by alias."""
