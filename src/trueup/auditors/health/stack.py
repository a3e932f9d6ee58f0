"""The primary stack and the kind of each package, and of the whole."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property
from typing import Any

from trueup.auditors.health.clues import BACKEND, FRONTEND, RUNNER, Clue, find_in, gather
from trueup.auditors.health.codebase import Codebase, Package
from trueup.auditors.health.tables import table
from trueup.facts.packages.index import reader_of
from trueup.facts.packages.model import ECOSYSTEMS
from trueup.model import Span
from trueup.repo.tree import join, paths_under
from trueup.text.word_lists import matches_any_glob

# Beside published packages, one with less of the code than this doesn't speak for the whole.
_SIDE_SHOW = 0.05
_PAGES = "index.html public/index.html src/main/AndroidManifest.xml"
_EXPORTS_PAGES = r"""^[^/\n]*\boutput: *["']export"""


class ProjectKind(StrEnum):
    SERVICE = "service"
    CLIENT = "client"
    TOOL = "tool"
    LIBRARY = "library"


class Stack:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._kinds: dict[Package, ProjectKind] = {}

    @cached_property
    def _clues(self) -> dict[tuple[str, Package | None], list[Clue]]:
        """By field and package, and under None for all packages."""
        found: dict[tuple[str, Package | None], list[Clue]] = {}
        for clue in gather(self._codebase):
            for key in ((clue.field, clue.package), (clue.field, None)):
                found.setdefault(key, []).append(clue)
        return found

    def ranked(self, field: str, package: Package | None = None) -> list[Clue]:
        """One clue for each value, the primary one first."""
        clues = list(self._clues.get((field, package), ()))
        if not package and field in (BACKEND, FRONTEND):
            clues = list(filter(self._speaks_for_all, clues))
        order = {name: place for place, name in enumerate(table("stack")[field])}
        clues.sort(key=lambda c: (_is_secondary(c), c.trust, c.trust and order.get(c.name, 0)))
        # Each package votes for its best value, with the weight of its code.
        votes: Counter[str] = Counter()
        voters = set()
        for clue in clues:
            if (voter := (clue.package, self._languages(clue))) not in voters:
                voters.add(voter)
                is_part = not package and field == FRONTEND and not self._is_app(clue.package)
                votes[clue.name] += 1 if is_part else 1 + self._weight(*voter)
        # A runner that comes with the language is as certain as one that is declared.
        clues.sort(key=lambda c: (_is_secondary(c), field != RUNNER and c.trust, -votes[c.name]))
        first: dict[str, Clue] = {}
        for clue in clues:
            first.setdefault(clue.name, clue)
        return list(first.values())

    def primary(self, field: str, package: Package | None = None) -> str | None:
        return next((clue.name for clue in self.ranked(field, package)), None)

    def _speaks_for_all(self, clue: Clue) -> bool:
        """A library's adapter for a framework doesn't make that its framework."""
        if self.services or self.kind is ProjectKind.CLIENT:
            return True
        size = self._weight(clue.package, self._languages(clue))
        return "standard" not in clue.entry and size >= self._total * _SIDE_SHOW

    def _is_app(self, package: Package) -> bool:
        return _is_started(package) or self._has(package, _PAGES)

    def _languages(self, clue: Clue) -> frozenset[str]:
        """The languages that a clue speaks for, as one folder may hold two ecosystems."""
        own = [each.ecosystem for each in clue.package.manifests if each.path == clue.span.path]
        language = self._codebase.language(clue.span.path)
        for name, ecosystem in ECOSYSTEMS.items():
            if name in own or language in ecosystem["languages"]:
                return frozenset(ecosystem["languages"])
        return frozenset(clue.package.languages)

    def _weight(self, package: Package, languages: frozenset[str]) -> int:
        codebase = self._codebase
        paths = package.sources or paths_under(list(codebase.lines), package.folder)
        return codebase.size(path for path in paths if codebase.language(path) in languages)

    @cached_property
    def _total(self) -> int:
        return self._codebase.size(self._codebase.lines)

    def kind_of(self, package: Package) -> ProjectKind:
        if package not in self._kinds:
            self._kinds[package] = self._decide_kind(package)
        return self._kinds[package]

    def _decide_kind(self, package: Package) -> ProjectKind:
        known = table("stack")["kinds"]
        names = [d.name for each in package.manifests for d in each.dependencies if not d.indirect]
        has_screen = any(matches_any_glob(name, known["terminal"]) for name in names)
        has_commands = has_screen or any(
            matches_any_glob(name, known["command_line"]) for name in names
        )
        is_started = _is_started(package)
        is_run = is_started or self._has(package, known["deployment"])
        for entry in self._servers(package):
            # A tool may serve HTTP on the side, for a login or a profiler.
            is_aside = package.is_published or has_screen or (has_commands and "needs" in entry)
            if is_started and "entry" in entry and not is_aside:
                return ProjectKind.SERVICE
            if (is_run or not is_aside) and (
                self._has(package, entry.get("markers", ""))
                or find_in(self._codebase, package, entry.get("entry", ()))
            ):
                return ProjectKind.SERVICE
        if has_commands or any(manifest.has_command for manifest in package.manifests):
            return ProjectKind.TOOL
        is_client = self._has(package, _PAGES) or self.ranked(FRONTEND, package)
        return ProjectKind.CLIENT if is_client and not package.is_published else ProjectKind.LIBRARY

    def _servers(self, package: Package) -> Iterator[dict[str, Any]]:
        """The entries of the server frameworks that a package can use."""
        # A module of Maven or Gradle gets its framework through its parent or its siblings.
        is_module = "Java" in package.languages
        for clue in self._clues.get((BACKEND, None if is_module else package), ()):
            if clue.package is package or ("maven" in clue.entry and "entry" in clue.entry):
                yield clue.entry
        # Next.js runs a server even without an API, unless it exports static pages.
        if any(clue.name == "Next.js" for clue in self.ranked(FRONTEND, package)):
            configs = (join(package.folder, f"next.config.{end}") for end in ("js", "mjs", "ts"))
            if not any(self._codebase.files.find(path, _EXPORTS_PAGES) for path in configs):
                yield table("stack")[BACKEND]["Next.js"]

    def _has(self, package: Package, names: str) -> bool:
        return any(self._codebase.tree.exists(join(package.folder, name)) for name in names.split())

    @cached_property
    def services(self) -> list[Package]:
        codebase = self._codebase
        packages = [package for package in codebase.packages if package.sources]
        found = [package for package in packages if self.kind_of(package) is ProjectKind.SERVICE]
        if chosen := codebase.settings.kind:
            return (found or packages) if ProjectKind(chosen) is ProjectKind.SERVICE else []
        published = sum(codebase.size(each.sources) for each in packages if each.is_published)
        served = sum(codebase.size(each.sources) for each in found)
        return [] if published * 2 > self._total and served < self._total * _SIDE_SHOW else found

    @cached_property
    def kind(self) -> ProjectKind:
        if chosen := self._codebase.settings.kind:
            return ProjectKind(chosen)
        if self.services:
            return ProjectKind.SERVICE
        sizes: Counter[ProjectKind] = Counter()
        for package in (each for each in self._codebase.packages if each.sources):
            kind = self.kind_of(package)
            # A library that is not published is only a part of the others.
            is_part = kind is ProjectKind.LIBRARY and not package.is_published
            sizes[kind] += self._codebase.size(package.sources) // (10 if is_part else 1)
        del sizes[ProjectKind.SERVICE]
        return sizes.most_common(1)[0][0] if sizes else ProjectKind.LIBRARY

    @property
    def blind_spots(self) -> dict[str, str]:
        """Manifests that don't parse, any of which could declare a server."""
        broken = self._codebase.index.broken.items()
        return {path: cause for path, cause in broken if reader_of(path, "manifests")}

    @cached_property
    def anchor(self) -> Span:
        """Where a finding about the service is shown: at the dependency that makes it one."""
        clues = (clue for package in self.services for clue in self.ranked(BACKEND, package))
        return next((clue.span for clue in clues), self._codebase.anchor)


def _is_started(package: Package) -> bool:
    return any(manifest.has_start_script for manifest in package.manifests)


def _is_secondary(clue: Clue) -> bool:
    return "secondary" in clue.entry
