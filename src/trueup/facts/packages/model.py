"""What manifests and lockfiles say, whatever their format."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from trueup.model.advisories import Origin, Release
from trueup.text.bundled import bundled_table

ECOSYSTEMS = bundled_table("trueup.facts.packages", "ecosystems.toml")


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
    # It says that it is no package for others to install.
    is_private: bool = False

    @property
    def languages(self) -> list[str]:
        languages: list[str] = ECOSYSTEMS[self.ecosystem]["languages"]
        return languages

    def texts(self) -> list[object]:
        """What was copied from the file, where any type may have stood."""
        return [
            self.name,
            *(text for each in self.dependencies for text in (each.name, each.wanted)),
        ]


class LockQuery(NamedTuple):
    """A manifest's question to a lockfile. `folder` is the manifest's, from the lockfile's."""

    folder: str
    owner: str
    dependency: Dependency


@dataclass(frozen=True)
class Lock:
    releases: Sequence[Release]
    resolve: Callable[[LockQuery], Sequence[Release]]

    def texts(self) -> list[object]:
        return [text for each in self.releases for text in (each.name, each.version)]

    @classmethod
    def flat(cls, releases: Sequence[Release], members: frozenset[str] = frozenset()) -> Lock:
        """A list that serves the manifests beside it, and those of the named workspace members."""
        by_name: dict[str, list[Release]] = {}
        for release in releases:
            by_name.setdefault(release.name.lower(), []).append(release)

        def resolve(request: LockQuery) -> Sequence[Release]:
            is_served = not request.folder or request.owner in members
            return by_name.get(request.dependency.name.lower(), []) if is_served else []

        return cls(releases, resolve)
