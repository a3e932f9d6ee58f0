"""The primary stack and the kind of each package, and of the whole."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from trueup.auditors.health.clues import (
    BACKEND,
    DATABASE,
    FRONTEND,
    ORM,
    RUNNER,
    Clue,
    Trust,
    gather,
)
from trueup.auditors.health.codebase import Codebase, Package
from trueup.auditors.health.kinds import ProjectKind, Traits
from trueup.auditors.health.tables import table
from trueup.auditors.health.verdict import NO_READER
from trueup.facts.packages.index import reader_of
from trueup.facts.packages.model import ECOSYSTEMS
from trueup.model import Span
from trueup.repo.tree import join, paths_under

# Beside published packages, one with less of the code than this doesn't speak for the whole.
_SIDE_SHOW = 0.05
# From this share of the code, a back end gives a service its language.
_BACK_END = 0.2
_SQL_SERVERS = frozenset({"PostgreSQL", "MySQL", "SQL Server"})
_EXPORTS_PAGES = r"""^[^/\n]*\boutput: *["']export"""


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
        # What offers a choice of databases starts with the one that needs no server.
        declared = {clue.name for clue in clues if clue.trust is Trust.DEPENDENCY}
        if "SQLite" in declared and len(declared & _SQL_SERVERS) > 1:
            clues.sort(key=lambda c: (c.trust, c.name != "SQLite"))
        if field == DATABASE and (orms := self.ranked(ORM, package)):
            clues.sort(key=lambda c: c.name != orms[0].entry.get("only_for"))
        # What a client keeps on its device doesn't speak for the service.
        if field in (DATABASE, ORM) and not package and self.services:
            clues.sort(key=lambda c: (_is_secondary(c), self._is_front_end(c.package)))
        if field == RUNNER and not package:
            clues.sort(key=lambda c: (_is_secondary(c), self.language not in self._languages(c)))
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
        return self._traits[package].is_started or self._traits[package].has_pages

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
        return self._codebase.size(self._codebase.product)

    @cached_property
    def _traits(self) -> dict[Package, Traits]:
        return {package: Traits(self._codebase, package) for package in self._codebase.packages}

    def kind_of(self, package: Package) -> ProjectKind:
        if package not in self._kinds:
            has_front_end = bool(self.ranked(FRONTEND, package))
            self._kinds[package] = self._traits[package].kind(self._servers(package), has_front_end)
        return self._kinds[package]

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

    @cached_property
    def _products(self) -> dict[Package, int]:
        """The packages that speak for the whole, with their lines."""
        codebase = self._codebase
        sizes = {each: codebase.size(codebase.product_of(each)) for each in codebase.packages}
        return {package: size for package, size in sizes.items() if codebase.product_of(package)}

    @cached_property
    def services(self) -> list[Package]:
        sizes, traits = self._products, self._traits
        found = [package for package in sizes if self.kind_of(package) is ProjectKind.SERVICE]
        if chosen := self._codebase.settings.kind:
            return (found or list(sizes)) if ProjectKind(chosen) is ProjectKind.SERVICE else []
        # Beside a desktop application, a server is a part of that, unless it is deployed by itself.
        is_deployed = any(traits[each].is_deployed for each in self._codebase.packages) or any(
            self.primary(DATABASE, each) in (*_SQL_SERVERS, "MongoDB") for each in found
        )
        if not is_deployed and any(traits[each].is_desktop for each in sizes):
            return []
        installed = sum(
            size
            for each, size in sizes.items()
            if each.is_published or traits[each].is_desktop or traits[each].is_mobile
        )
        served = sum(sizes[each] for each in found)
        return [] if installed * 3 > self._total and served < self._total * _SIDE_SHOW else found

    @cached_property
    def kind(self) -> ProjectKind:
        if chosen := self._codebase.settings.kind:
            return ProjectKind(chosen)
        if self.services:
            return ProjectKind.SERVICE
        # The libraries beside a command that is larger than each of them are its parts.
        largest = max(self._products, key=self._products.__getitem__, default=None)
        if largest and largest.is_published and self.kind_of(largest) is ProjectKind.TOOL:
            return ProjectKind.TOOL
        sizes: Counter[ProjectKind] = Counter()
        has_window = any(self._traits[each].is_desktop for each in self._products)
        for package, size in self._products.items():
            kind = self.kind_of(package)
            if kind is ProjectKind.SERVICE and has_window:
                kind = ProjectKind.CLIENT
            # A library that is not published is only a part of the others.
            is_part = kind is ProjectKind.LIBRARY and not package.is_published
            sizes[kind] += size // (10 if is_part else 1)
        del sizes[ProjectKind.SERVICE]
        return sizes.most_common(1)[0][0] if sizes else ProjectKind.LIBRARY

    @cached_property
    def language(self) -> str | None:
        """The one with the most lines. A service's front end doesn't outweigh its back end."""
        codebase = self._codebase
        paths = sorted(codebase.product)
        if self.services and (servers := self.ranked(BACKEND)):
            own = [p for p in paths if codebase.language(p) in self._languages(servers[0])]
            behind = [p for p in own if not self._is_front_end(codebase.package_of(p))]
            if codebase.size(behind) >= self._total * _BACK_END:
                paths = behind
        return codebase.main_language(paths)

    def _is_front_end(self, package: Package) -> bool:
        return self.kind_of(package) is ProjectKind.CLIENT

    @property
    def offers_nothing(self) -> bool:
        """Whether every package says that it is not for others to install."""
        return all(any(each.is_private for each in p.manifests) for p in self._products)

    @property
    def blind_spots(self) -> dict[str, str]:
        """Manifests that were not read, any of which could declare a server."""
        codebase = self._codebase
        broken = codebase.index.broken.items()
        return {path: cause for path, cause in broken if reader_of(path, "manifests")} | {
            path: NO_READER
            for path, package in codebase.unread_manifests.items()
            if self.kind is not ProjectKind.CLIENT
            and self._products[package] >= self._total * _SIDE_SHOW
        }

    @cached_property
    def anchor(self) -> Span:
        """Where a finding about the service is shown: at the dependency that makes it one."""
        clues = (clue for package in self.services for clue in self.ranked(BACKEND, package))
        return next((clue.span for clue in clues), self._codebase.anchor)


def _is_secondary(clue: Clue) -> bool:
    return "secondary" in clue.entry
