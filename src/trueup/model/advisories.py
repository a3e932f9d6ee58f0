"""Releases of packages, advisories about them, and where those come from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple, Protocol

# A kind of event, and its version.
Event = tuple[str, str]


class Origin(IntEnum):
    """Where a package comes from. Of two claims, the greater holds."""

    PUBLIC = 0
    # From a mirror, a company's own registry or the project's own namespace. It may be private,
    # so it is matched against advisories on disk, but its name is never sent anywhere.
    UNSURE = 1
    # From git, a URL or a registry that is named for it: not the public package of that name.
    PRIVATE = 2
    # Part of this repository, or of the platform.
    LOCAL = 3


class Release(NamedTuple):
    """`ecosystem` is a key of `facts/packages/ecosystems.toml`."""

    ecosystem: str
    name: str
    version: str
    origin: Origin = Origin.PUBLIC


@dataclass(frozen=True)
class Advisory:
    """A live advisory, as far as it is about one package."""

    id: str
    aliases: frozenset[str] = frozenset()
    summary: str = ""
    versions: frozenset[str] = frozenset()
    ranges: tuple[tuple[Event, ...], ...] = ()

    @property
    def names(self) -> frozenset[str]:
        return self.aliases | {self.id}


@dataclass
class AdvisoryAnswer:
    # Each release that was checked, with the advisories that affect it.
    checked: dict[Release, list[Advisory]] = field(default_factory=dict)
    # Why some releases were not checked.
    gaps: list[str] = field(default_factory=list)
    # The source broke down, so that even a clean answer proves nothing.
    failed: bool = False
    # The day of the newest record that was read.
    dated: str = ""


class AdvisorySource(Protocol):
    def look_up(self, releases: Sequence[Release]) -> AdvisoryAnswer: ...
