"""The evidence for each part of a stack, by the entries of `data/stack.toml`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from trueup.auditors.health.codebase import Codebase, Package
from trueup.auditors.health.tables import table
from trueup.facts.file_kinds import Role, by_language
from trueup.facts.packages.model import Dependency, Manifest
from trueup.model import Span
from trueup.repo.tree import join
from trueup.text.word_lists import matches_any_glob

BACKEND, FRONTEND, DATABASE, ORM, RUNNER = FIELDS = (
    "backend_framework",
    "frontend_framework",
    "database",
    "orm",
    "test_runner",
)
_TEST_FILES_READ = 40
_IMPORT = re.compile(r"(?m)^(?:from|import) (\w+)")


class Trust(IntEnum):
    CONFIGURED = 0
    DEPENDENCY = 1
    IMPLIED = 2
    HINTED = 3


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


def gather(codebase: Codebase) -> list[Clue]:
    found = list(_from_files(codebase, "configured", Trust.CONFIGURED))
    owners = {each.path: package for package in codebase.packages for each in package.manifests}
    for manifest in codebase.index.manifests:
        package = owners.get(manifest.path) or codebase.package_of(manifest.path)
        found += _from_manifest(codebase, manifest, package)
    for package in codebase.packages:
        found += _from_imports(codebase, package)
    found = [clue for clue in found if _is_of_the_product(codebase, clue)]
    served = {clue.package for clue in found if clue.field == BACKEND}
    for package in (each for each in codebase.packages if each not in served):
        found += _from_standard_library(codebase, package)
    found += [implied for clue in found for implied in _implied_by(codebase, clue)]
    for package in codebase.packages:
        found += _from_tests(codebase, package)
    hinted = _from_files(codebase, "hinted", Trust.HINTED)
    found += (clue for clue in hinted if _is_of_the_product(codebase, clue))
    if not any(clue.field == DATABASE for clue in found):
        found += _from_connections(codebase)
    return found


def _implied_by(codebase: Codebase, clue: Clue) -> Iterator[Clue]:
    """An application has all of its framework, but a library only the parts that it uses."""
    package, markers = clue.package, clue.entry.get("markers", "").split()
    for field, name in clue.entry.get("implies", {}).items():
        implied = Clue(field, name, Trust.IMPLIED, package, clue.span)
        is_app = any(codebase.tree.exists(join(package.folder, each)) for each in markers)
        uses = implied.entry.get("used")
        if is_app or not uses or find_in(codebase, package, uses):
            yield implied


def _is_of_the_product(codebase: Codebase, clue: Clue) -> bool:
    """A manifest needs code below it: one beside a Go module may only serve its releases."""
    if clue.field == RUNNER:
        return True
    if codebase.is_beside_the_product(clue.span.path):
        return False
    own = (each for each in clue.package.manifests if each.path == clue.span.path)
    languages = next((each.languages for each in own), None)
    below = codebase.tree.under(clue.package.folder)
    return not codebase.product or any(
        path in codebase.product and (not languages or codebase.language(path) in languages)
        for path in below
    )


def find_in(codebase: Codebase, package: Package, patterns: Sequence[str]) -> Span | None:
    if not patterns:
        return None
    for path in codebase.product_of(package):
        for code, match in codebase.files.matches(path, patterns):
            return code.span(match)
    return None


def _from_manifest(codebase: Codebase, manifest: Manifest, package: Package) -> Iterator[Clue]:
    index = codebase.index
    direct = [
        each
        for each in manifest.dependencies
        if not each.indirect and not index.is_own(manifest.ecosystem, each.name)
    ]
    # An application's bundler builds from its development dependencies.
    has_bundler = manifest.ecosystem == "npm" and not manifest.is_published
    for field in (RUNNER,) if index.is_for_tests(manifest) else FIELDS:
        for name, entry in table("stack")[field].items():
            names = entry.get(manifest.ecosystem)
            is_bundled = has_bundler and (field == FRONTEND or "bundled" in entry)
            usable = (each for each in direct if each.runtime or is_bundled or field == RUNNER)
            found = names and next((each for each in usable if _is_named(each, names)), None)
            if found and ("needs" not in entry or find_in(codebase, package, entry["needs"])):
                may_be_idle = field == ORM and manifest.ecosystem == "npm"
                is_idle = may_be_idle and not _is_mentioned(codebase, package, name)
                trust = Trust.IMPLIED if is_idle else Trust.DEPENDENCY
                yield Clue(field, name, trust, package, index.locate(manifest, found))


def _is_mentioned(codebase: Codebase, package: Package, name: str) -> bool:
    """An ORM that the code never names is left from a first attempt."""
    return any(name.lower() in codebase.files.text(path) for path in package.sources)


def _from_imports(codebase: Codebase, package: Package) -> Iterator[Clue]:
    """Python runs without a manifest, and then only its imports name what it uses."""
    if any(each.ecosystem == "pypi" for each in package.manifests):
        return
    imported: dict[str, Span] = {}
    # Deeper down, a loose file is more often a snippet than the program.
    paths = (p for p in codebase.product_of(package) if p.endswith(".py") and p.count("/") < 3)
    for code in map(codebase.code, paths):
        for match in _IMPORT.finditer(code.text):
            imported.setdefault(match[1].replace("_", "-"), code.span(match, 1))
    for field in (BACKEND, FRONTEND, DATABASE, ORM):
        for name, entry in table("stack")[field].items():
            used = [each for each in imported if matches_any_glob(each, entry.get("pypi", ""))]
            if used and ("needs" not in entry or find_in(codebase, package, entry["needs"])):
                yield Clue(field, name, Trust.IMPLIED, package, imported[used[0]])


def _is_named(dependency: Dependency, names: str) -> bool:
    return matches_any_glob(dependency.name, names) or any(
        matches_any_glob(f"{dependency.name}+{feature}", names) for feature in dependency.features
    )


def _from_standard_library(codebase: Codebase, package: Package) -> Iterator[Clue]:
    for name, entry in table("stack")[BACKEND].items():
        is_candidate = entry.get("standard") in package.languages
        if is_candidate and (span := find_in(codebase, package, entry["needs"])):
            yield Clue(BACKEND, name, Trust.IMPLIED, package, span)


def _from_files(codebase: Codebase, section: str, trust: Trust) -> Iterator[Clue]:
    for entry in table("stack")[section]:
        for path in codebase.named(entry["files"], (Role.CONFIGURATION, Role.SOURCE)):
            if "with" not in entry or any(codebase.depends_on(path, entry["with"])):
                for match in re.finditer(entry["pattern"], codebase.files.text(path), re.MULTILINE):
                    yield from _spelled(codebase, entry["field"], trust, path, match)


def _from_connections(codebase: Codebase) -> Iterator[Clue]:
    for path in sorted(codebase.product):
        patterns = by_language(table("stack")["database_in_code"], codebase.language(path)) or ()
        for _, match in codebase.files.matches(path, patterns):
            yield from _spelled(codebase, DATABASE, Trust.HINTED, path, match)


def _spelled(
    codebase: Codebase, field: str, trust: Trust, path: str, match: re.Match[str]
) -> Iterator[Clue]:
    """The clue whose value the match's group spells."""
    for name, entry in table("stack")[field].items():
        if matches_any_glob(match[1], entry.get("words", name)):
            span = codebase.files.span(path, *match.span(1))
            yield Clue(field, name, trust, codebase.package_of(path), span)


def _from_tests(codebase: Codebase, package: Package) -> Iterator[Clue]:
    by_kind: dict[str | None, list[str]] = {}
    for path in sorted(package.tests, key=len)[:_TEST_FILES_READ]:
        by_kind.setdefault(codebase.language(path), []).append(path)
    by_kind.setdefault("Rust", []).extend(p for p in package.sources if p.endswith(".rs"))
    for language, paths in by_kind.items():
        runners = by_language(table("stack")["runner_in_tests"], language) or {}
        spans = ((name, codebase.files.find(p, runners[name])) for name in runners for p in paths)
        if found := next(((name, span) for name, span in spans if span), None):
            yield Clue(RUNNER, found[0], Trust.IMPLIED, package, found[1])
