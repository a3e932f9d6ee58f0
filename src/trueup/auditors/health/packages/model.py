"""What manifests and lockfiles say, whatever their format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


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
    """`ecosystem` is a key of `data/ecosystems.toml`."""

    ecosystem: str
    name: str
    version: str
    origin: Origin = Origin.PUBLIC


@dataclass(frozen=True)
class Dependency:
    """A direct dependency, as its manifest declares it."""

    name: str
    # The range as written.
    wanted: str = ""
    # The version, if `wanted` allows only one.
    pin: str | None = None
    runtime: bool = True
    origin: Origin = Origin.PUBLIC
    # The word that stands for it in the manifest, where that is not its name.
    alias: str | None = None
    features: tuple[str, ...] = ()
    # Listed in the manifest, though only other packages need it.
    indirect: bool = False


@dataclass(frozen=True)
class Manifest:
    path: str
    ecosystem: str
    dependencies: tuple[Dependency, ...] = ()
    name: str = ""
    # It is set up to be installed by others.
    is_published: bool = False
    has_command: bool = False
    has_start_script: bool = False
    # Further files of its format, which list more of what it needs at run time.
    includes: tuple[str, ...] = ()


class Request(NamedTuple):
    """A manifest's question to a lockfile. `folder` is the manifest's, from the lockfile's."""

    folder: str
    owner: str
    dependency: Dependency


@dataclass(frozen=True)
class Lock:
    releases: Sequence[Release]
    resolve: Callable[[Request], Sequence[Release]]

    @classmethod
    def flat(cls, releases: Sequence[Release], members: frozenset[str] = frozenset()) -> Lock:
        """A list that serves the manifests beside it, and those of the named workspace members."""
        by_name: dict[str, list[Release]] = {}
        for release in releases:
            by_name.setdefault(release.name.lower(), []).append(release)

        def resolve(request: Request) -> Sequence[Release]:
            is_served = not request.folder or request.owner in members
            return by_name.get(request.dependency.name.lower(), []) if is_served else []

        return cls(releases, resolve)
