"""The frameworks, database, ORM and test runner of each package, and of the whole."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property
from typing import Any

from trueup.auditors.health.codebase import Codebase, Package
from trueup.auditors.health.inventory import Role
from trueup.auditors.health.packages.index import reader_of
from trueup.auditors.health.packages.model import Dependency, Manifest
from trueup.auditors.health.tables import is_among, table
from trueup.model import Span
from trueup.repo.tree import join, paths_under

FIELDS = ("backend_framework", "frontend_framework", "database", "orm", "test_runner")
# Beside published packages, a server with less of the code than this is a side show.
_SIDE_SHOW = 0.05
_TEST_FILES_READ = 40


class Trust(IntEnum):
    CONFIGURED = 0
    DEPENDENCY = 1
    IMPLIED = 2
    HINTED = 3


class Kind(StrEnum):
    SERVICE = "service"
    CLIENT = "client"
    TOOL = "tool"
    LIBRARY = "library"


@dataclass(frozen=True)
class Clue:
    field: str
    name: str
    trust: Trust
    package: Package
    span: Span

    @property
    def entry(self) -> dict[str, Any]:
        entry: dict[str, Any] = table("stack")[self.field].get(self.name, {})
        return entry

    @property
    def rank(self) -> tuple[bool, Trust]:
        return self.entry.get("secondary", False), self.trust


class Stack:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._kinds: dict[Package, Kind] = {}

    @cached_property
    def clues(self) -> list[Clue]:
        found = list(self._from_files("configured", Trust.CONFIGURED))
        for manifest in self._codebase.index.manifests:
            found += self._from_manifest(manifest)
        found += self._from_standard_library(
            {clue.package for clue in found if clue.field == FIELDS[0]}
        )
        found += [
            Clue(field, name, Trust.IMPLIED, clue.package, clue.span)
            for clue in found
            for field, name in clue.entry.get("implies", {}).items()
        ]
        found += self._from_tests()
        return [*found, *self._from_files("hinted", Trust.HINTED)]

    def ranked(self, field: str, package: Package | None = None) -> list[Clue]:
        """One clue for each value, the primary one first."""
        clues = [c for c in self.clues if c.field == field and package in (None, c.package)]
        order = {name: place for place, name in enumerate(table("stack")[field])}
        clues.sort(key=lambda clue: order.get(clue.name, len(order)) if clue.trust else 0)
        # Each package votes for its best value, with the weight of its code.
        votes: Counter[str] = Counter()
        voters = set()
        for clue in sorted(clues, key=lambda clue: clue.rank):
            if (voter := (clue.package, self._languages(clue))) not in voters:
                voters.add(voter)
                votes[clue.name] += 1 + self._weight(*voter)
        # A runner that comes with the language is as certain as one that is declared.
        clues.sort(
            key=lambda c: (c.rank[: 1 if field == "test_runner" else 2], -votes[c.name], c.trust)
        )
        first: dict[str, Clue] = {}
        for clue in clues:
            first.setdefault(clue.name, clue)
        return list(first.values())

    def primary(self, field: str, package: Package | None = None) -> str | None:
        return next((clue.name for clue in self.ranked(field, package)), None)

    def _languages(self, clue: Clue) -> frozenset[str]:
        """The languages that a clue speaks for, as one folder may hold two ecosystems."""
        own = [each.ecosystem for each in clue.package.manifests if each.path == clue.span.path]
        language = self._codebase.language(clue.span.path)
        for name, ecosystem in table("ecosystems").items():
            if isinstance(ecosystem, dict) and (name in own or language in ecosystem["languages"]):
                return frozenset(ecosystem["languages"])
        return frozenset(clue.package.languages)

    def _weight(self, package: Package, languages: frozenset[str]) -> int:
        paths = package.sources or paths_under(list(self._codebase.lines), package.folder)
        return self._codebase.size(p for p in paths if self._codebase.language(p) in languages)

    def _from_manifest(self, manifest: Manifest) -> Iterator[Clue]:
        codebase = self._codebase
        package = next(
            (each for each in codebase.packages if manifest in each.manifests), None
        ) or codebase.package_of(manifest.path)
        fields = FIELDS[-1:] if codebase.index.is_for_tests(manifest) else FIELDS
        for field in fields:
            # An application's bundler builds from its development dependencies.
            is_bundled = manifest.ecosystem == "npm" and not manifest.is_published
            counts_all = field == "test_runner" or (field == "frontend_framework" and is_bundled)
            usable = [
                d for d in manifest.dependencies if (d.runtime or counts_all) and not d.indirect
            ]
            for name, entry in table("stack")[field].items():
                if names := entry.get(manifest.ecosystem):
                    found = next((each for each in usable if _is_named(each, names)), None)
                    if found and ("needs" not in entry or self._find(package, entry["needs"])):
                        span = codebase.index.locate(manifest, found)
                        yield Clue(field, name, Trust.DEPENDENCY, package, span)

    def _from_standard_library(self, served: set[Package]) -> Iterator[Clue]:
        for name, entry in table("stack")[FIELDS[0]].items():
            for package in self._codebase.packages:
                is_candidate = entry.get("standard") in package.languages and package not in served
                if is_candidate and (span := self._find(package, entry["needs"])):
                    yield Clue(FIELDS[0], name, Trust.IMPLIED, package, span)

    def _from_files(self, section: str, trust: Trust) -> Iterator[Clue]:
        codebase = self._codebase
        for entry in table("stack")[section]:
            for path in codebase.named(entry["files"], (Role.CONFIGURATION, Role.SOURCE)):
                if "with" in entry and not any(codebase.depends_on(path, entry["with"])):
                    continue
                for match in re.finditer(entry["pattern"], codebase.files.text(path), re.MULTILINE):
                    for name, known in table("stack")[entry["field"]].items():
                        if is_among(match[1], known.get("words", name)):
                            span = codebase.files.span(path, *match.span(1))
                            yield Clue(entry["field"], name, trust, codebase.package_of(path), span)

    def _from_tests(self) -> Iterator[Clue]:
        codebase = self._codebase
        for package in codebase.packages:
            inline = [path for path in package.sources if path.endswith(".rs")]
            paths: dict[str, list[str]] = {}
            for path in (*package.tests, *inline):
                language = (codebase.language(path) or "").replace("TypeScript", "JavaScript")
                paths.setdefault(language, []).append(path)
            for language, some in paths.items():
                some = some if language == "Rust" else some[:_TEST_FILES_READ]
                runners = table("stack")["runner_in_tests"].get(language, {})
                spans = ((n, codebase.files.find(p, runners[n])) for n in runners for p in some)
                if found := next(((name, span) for name, span in spans if span), None):
                    yield Clue("test_runner", found[0], Trust.IMPLIED, package, found[1])

    def _find(self, package: Package, patterns: Sequence[str]) -> Span | None:
        for code in map(self._codebase.code, package.sources):
            if match := next(code.matches(patterns), None):
                return code.span(match)
        return None

    def kind_of(self, package: Package) -> Kind:
        if package not in self._kinds:
            self._kinds[package] = self._decide_kind(package)
        return self._kinds[package]

    def _decide_kind(self, package: Package) -> Kind:
        entries = self._codebase.tree.entries
        declared = [each for manifest in package.manifests for each in manifest.dependencies]
        words = table("stack")["kinds"]
        has_commands = any(
            is_among(d.name, words["command_line"]) for d in declared if not d.indirect
        )
        is_started = any(manifest.has_start_script for manifest in package.manifests)
        is_deployed = any(
            join(package.folder, name) in entries for name in words["deployment"].split()
        )
        is_installed = package.is_published or has_commands
        servers = self.ranked(FIELDS[0], package)
        if is_started or is_deployed or not is_installed:
            if any(self._starts(clue) for clue in servers) or self._renders_on_server(package):
                return Kind.SERVICE
            if is_started and not is_installed and any(clue.entry.get("entry") for clue in servers):
                return Kind.SERVICE
        if has_commands or any(manifest.has_command for manifest in package.manifests):
            return Kind.TOOL
        if not package.is_published and (
            self.ranked("frontend_framework", package)
            or join(package.folder, "index.html") in entries
        ):
            return Kind.CLIENT
        return Kind.LIBRARY

    def _starts(self, server: Clue) -> bool:
        markers = (join(server.package.folder, n) for n in server.entry.get("markers", "").split())
        return any(map(self._codebase.tree.exists, markers)) or bool(
            self._find(server.package, server.entry.get("entry", ()))
        )

    def _renders_on_server(self, package: Package) -> bool:
        """Next.js runs a server even without an API, unless it exports static pages."""
        clue = next(
            (c for c in self.ranked("frontend_framework", package) if c.name == "Next.js"), None
        )
        configs = (join(package.folder, f"next.config.{end}") for end in ("js", "mjs", "ts"))
        exports = r"""^\s*[^/\s].*output: *["']export|^\s*output: *["']export"""
        if not clue or any(self._codebase.files.find(path, exports) for path in configs):
            return False
        return self._starts(Clue(FIELDS[0], clue.name, clue.trust, package, clue.span))

    @cached_property
    def services(self) -> list[Package]:
        codebase = self._codebase
        packages = [package for package in codebase.packages if package.sources]
        found = [package for package in packages if self.kind_of(package) is Kind.SERVICE]
        if chosen := codebase.context.settings.get("kind"):
            return found or packages if chosen == Kind.SERVICE else []
        total = codebase.size(codebase.lines)
        published = sum(codebase.size(each.sources) for each in packages if each.is_published)
        served = sum(codebase.size(each.sources) for each in found)
        return [] if published * 2 > total and served < total * _SIDE_SHOW else found

    @cached_property
    def kind(self) -> Kind:
        if chosen := self._codebase.context.settings.get("kind"):
            return Kind(chosen)
        if self.services:
            return Kind.SERVICE
        sizes: Counter[Kind] = Counter()
        for package in self._codebase.packages:
            if package.sources and self.kind_of(package) is not Kind.SERVICE:
                sizes[self.kind_of(package)] += self._codebase.size(package.sources)
        return sizes.most_common(1)[0][0] if sizes else Kind.LIBRARY

    @property
    def blind_spots(self) -> dict[str, str]:
        """Manifests that don't parse, any of which could declare a server."""
        broken = self._codebase.index.broken.items()
        return {path: cause for path, cause in broken if reader_of(path, "manifests")}

    @cached_property
    def anchor(self) -> Span:
        """Where a finding about the service is shown: at the dependency that makes it one."""
        clues = (clue for clue in self.ranked(FIELDS[0]) if clue.package in self.services)
        return next((clue.span for clue in clues), self._codebase.anchor)


def _is_named(dependency: Dependency, names: str) -> bool:
    spellings = (dependency.name, *(f"{dependency.name}+{each}" for each in dependency.features))
    return any(is_among(spelling, names) for spelling in spellings)
