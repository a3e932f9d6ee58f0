"""Finding the manifests of a tree, and the exact version of what they declare."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from typing import Any, TypeVar

from trueup.facts.file_kinds import FileKinds, Role
from trueup.facts.files import Files, folder_of, name_of
from trueup.facts.packages import formats
from trueup.facts.packages.model import ECOSYSTEMS, Dependency, Lock, LockQuery, Manifest
from trueup.model import Span
from trueup.model.advisories import Origin, Release
from trueup.repo.tree import join
from trueup.text.bundled import bundled_table
from trueup.text.word_lists import matches_any_glob

T = TypeVar("T")
# Fixtures and examples hold old lockfiles on purpose.
_OWN_ROLES = (Role.CONFIGURATION, Role.SOURCE, Role.TEST)


@dataclass(frozen=True)
class PackageUse:
    """A dependency with the releases that it stands for. There are none if nothing pins it."""

    manifest: Manifest
    dependency: Dependency
    releases: tuple[Release, ...]
    origin: Origin

    @property
    def is_core(self) -> bool:
        """Whether the project itself needs it at run time, and gets it from elsewhere."""
        is_direct = self.dependency.runtime and not self.dependency.indirect
        return is_direct and self.origin is not Origin.LOCAL


class PackageIndex:
    def __init__(self, kinds: FileKinds, private: Sequence[str] = ()) -> None:
        self._files, self._kinds = kinds.files, kinds
        self._private = " ".join(private)
        self._locks: dict[str, Lock | None] = {}
        self._lock_paths: dict[str, list[str]] = {}
        # Manifests and lockfiles that don't parse, with the cause.
        self.broken: dict[str, str] = {}
        self._broken_settings: dict[str, str] = {}

    @cached_property
    def manifests(self) -> list[Manifest]:
        tree, role = self._files.tree, self._kinds.role
        pending = [
            (path, reader) for path in tree.paths if (reader := reader_of(path, "manifests"))
        ]
        found: dict[str, Manifest | None] = {}
        # The list grows by the files that a manifest includes, which may have any name.
        for path, reader in pending:
            if path not in found and role(path) in _OWN_ROLES:
                found[path] = manifest = self._read(path, reader)
                if manifest:
                    pending += ((other, reader) for other in manifest.includes)
                elif role(path) is Role.TEST:
                    # Tests keep broken ones on purpose.
                    self.broken.pop(path, None)
        return _with_development_pins([manifest for manifest in found.values() if manifest])

    @cached_property
    def unread(self) -> dict[str, list[str]]:
        """The manifests of a kind that has no reader, each with the languages that it is for."""
        known: dict[str, list[str]] = bundled_table("trueup.facts.packages", "unread.toml")
        every_name = " ".join(known)
        return {
            path: next(known[names] for names in known if matches_any_glob(name_of(path), names))
            for path in self._files.tree.paths
            if matches_any_glob(name_of(path), every_name)
            and self._kinds.role(path) in (Role.CONFIGURATION, Role.SOURCE)
        }

    def is_for_tests(self, manifest: Manifest) -> bool:
        return self._kinds.role(manifest.path) is Role.TEST

    def locate(self, manifest: Manifest, dependency: Dependency) -> Span:
        return self._files.locate(manifest.path, dependency.alias or dependency.name)

    def lock(self, path: str) -> Lock | None:
        if path not in self._locks:
            reader = reader_of(path, "locks")
            self._locks[path] = self._read(path, reader) if reader else None
        return self._locks[path]

    def locks_of(self, manifest: Manifest) -> list[str]:
        """The lockfiles in the nearest folder that has any."""
        if manifest.path not in self._lock_paths:
            self._lock_paths[manifest.path] = self._find_locks(manifest)
        return self._lock_paths[manifest.path]

    @cached_property
    def _lock_names(self) -> list[str]:
        names = set(map(name_of, self._files.tree.paths))
        return sorted(name for name in names if reader_of(name, "locks"))

    def _find_locks(self, manifest: Manifest) -> list[str]:
        patterns = ECOSYSTEMS[manifest.ecosystem].get("locks", ())
        names = [
            n for pattern in patterns for n in self._lock_names if matches_any_glob(n, pattern)
        ]
        found = list(self._files.upwards(manifest.path, *names))
        nearest = [path for path in found if folder_of(path) == folder_of(found[0])]
        if len(nearest) > 1 and manifest.ecosystem == "npm":
            root = self._files.text(join(folder_of(nearest[0]), "package.json"))
            tool = re.search(r'"packageManager"\s*:\s*"(\w+)', root)
            prefix = {"npm": "package"}.get(tool[1], tool[1]) if tool else ""
            nearest = [path for path in nearest if name_of(path).startswith(prefix)] or nearest
        return [path for path in nearest if not path.endswith(".lockb")] or nearest

    def uses(self, manifest: Manifest) -> list[PackageUse]:
        return [self.use(manifest, dependency) for dependency in manifest.dependencies]

    def use(self, manifest: Manifest, dependency: Dependency) -> PackageUse:
        ecosystem = manifest.ecosystem
        locks = self.locks_of(manifest)
        locked = [each for path in locks for each in self._locked(path, manifest, dependency)]
        origin = max([dependency.origin, *(each.origin for each in locked)])
        if not locked and self.is_own(ecosystem, dependency.name):
            origin = Origin.LOCAL
        origin = self.settled(ecosystem, dependency.name, origin)
        versions = [each.version for each in locked if each.version]
        # Gradle may raise a declared version, and NuGet spells it in its own way.
        if dependency.pin and not (versions and ecosystem in ("maven", "nuget")):
            versions.append(dependency.pin)
        name = locked[0].name if locked else dependency.name
        releases = (Release(ecosystem, name, version, origin) for version in versions)
        return PackageUse(manifest, dependency, tuple(dict.fromkeys(releases)), origin)

    def settled(self, ecosystem: str, name: str, origin: Origin) -> Origin:
        """The origin, given what the user and the rest of the repository say of this name."""
        if matches_any_glob(name, self._private):
            return max(origin, Origin.UNSURE)
        if origin > Origin.UNSURE:
            return origin
        if matches_any_glob(name, ECOSYSTEMS[ecosystem].get("well_known", "")):
            return Origin.PUBLIC
        return Origin.UNSURE if name.partition("/")[0] in self._own_scopes else origin

    def is_own(self, ecosystem: str, name: str) -> bool:
        return (ecosystem, name) in self._own_names

    @cached_property
    def _own_names(self) -> set[tuple[str, str]]:
        return {(manifest.ecosystem, manifest.name) for manifest in self.manifests}

    @cached_property
    def _own_scopes(self) -> set[str]:
        """A company's restricted packages sit on the public registry, under its own scope."""
        return {m.name.partition("/")[0] for m in self.manifests if m.name.startswith("@")}

    def _locked(self, path: str, manifest: Manifest, dependency: Dependency) -> Sequence[Release]:
        folder = folder_of(manifest.path)[len(folder_of(path)) :].strip("/")
        lock = self.lock(path)
        return lock.resolve(LockQuery(folder, manifest.name, dependency)) if lock else ()

    def _read(self, path: str, reader: str) -> Any:
        module, _, function = reader.partition(".")
        read = getattr(import_module(f"{__package__}.{module}"), function)
        found = formats.attempt(self._files, path, read, self.broken)
        if found and not all(isinstance(each, str) for each in found.texts()):
            self.broken[path] = formats.MISSHAPEN
            return None
        return found

    def settings(self, path: str, read: Callable[[Files, str], T]) -> T | None:
        """What `read` makes of a file that is asked about something else than packages."""
        return formats.attempt(self._files, path, read, self._broken_settings)

    @property
    def causes(self) -> dict[str, str]:
        """Why each file doesn't parse, whatever it was read for."""
        return self._broken_settings | self.broken


def reader_of(path: str, kind: str) -> str | None:
    """The function that reads a file, if it is one of the "manifests" or of the "locks"."""
    names, readers = _readers(kind)
    # A folder called `requirements` holds one file for each environment.
    name = name_of(
        path.replace("requirements/", "requirements-") if path.endswith(".txt") else path
    )
    if not matches_any_glob(name, names):
        return None
    return next(reader for pattern, reader in readers.items() if matches_any_glob(name, pattern))


@cache
def _readers(kind: str) -> tuple[str, dict[str, str]]:
    ecosystems = ECOSYSTEMS.values()
    readers = {name: reader for each in ecosystems for name, reader in each.get(kind, {}).items()}
    return " ".join(readers), readers


def _with_development_pins(manifests: list[Manifest]) -> list[Manifest]:
    """Beside a published package that lists its needs, a requirements file is its developers'."""
    needs: dict[str, set[str]] = {}
    for each in manifests:
        if each.ecosystem == "pypi" and each.is_published and not each.includes:
            names = (dependency.name for dependency in each.dependencies if dependency.runtime)
            needs.setdefault(folder_of(each.path), set()).update(names)

    def settled(manifest: Manifest) -> Manifest:
        if not manifest.path.endswith(".txt") or not (names := needs.get(folder_of(manifest.path))):
            return manifest
        listed = (replace(d, runtime=d.runtime and d.name in names) for d in manifest.dependencies)
        return replace(manifest, dependencies=tuple(listed))

    return list(map(settled, manifests))
