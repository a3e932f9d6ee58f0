"""What the checks know of a tree. Each fact is worked out when it is first asked for."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, islice
from typing import TypeVar

from trueup.auditors.contract import Context
from trueup.auditors.health.settings import Settings
from trueup.auditors.health.tables import patterns, table
from trueup.facts.file_kinds import FileKinds, Role, is_binary
from trueup.facts.files import files_of, folder_of
from trueup.facts.foreign import JVM_SOURCES
from trueup.facts.packages.index import PackageIndex
from trueup.facts.packages.model import Dependency, Manifest
from trueup.model import Span
from trueup.repo.searches import Sieve
from trueup.repo.tree import Tree, ancestors
from trueup.text.code import Code
from trueup.text.word_lists import matches_any_glob

Owner = TypeVar("Owner")
Fact = TypeVar("Fact")


def once(work_out: Callable[[Owner], Fact]) -> Callable[[Owner], Fact]:
    """Keep the result with its survey or codebase, for a fact that rules and the score share."""

    def remembered(owner: Owner) -> Fact:
        facts: dict[object, Fact] = vars(owner).setdefault("_facts", {})
        if work_out not in facts:
            facts[work_out] = work_out(owner)
        return facts[work_out]

    return remembered


@dataclass(eq=False)
class Package:
    """A folder with a manifest, or the root, with the files that belong to it."""

    folder: str
    manifests: list[Manifest] = field(default_factory=list)
    # Manifests that trueup can't read, with their languages.
    unread: dict[str, list[str]] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)

    @property
    def is_published(self) -> bool:
        return any(manifest.is_published for manifest in self.manifests)

    @cached_property
    def languages(self) -> set[str]:
        read = (each.languages for each in self.manifests)
        return set().union(*read, *self.unread.values())


class Codebase:
    def __init__(self, context: Context, tree: Tree) -> None:
        self.context = context
        self.tree = tree
        self.files = files_of(tree)
        self._is_full_audit = not (context.change or context.is_base)
        if self._is_full_audit and context.shortcuts:
            self.files.keep_measurements()
        self.settings = Settings.of(context.settings)
        self.kinds = FileKinds(tree, self.settings.roles.items(), context.is_excluded)
        self.index = PackageIndex(self.kinds, self.settings.private_packages)
        self._above: dict[str, list[Package]] = {}
        self._sieves: dict[object, Sieve] = {}
        self.code = self.files.code
        self.role = self.kinds.role
        self.language = self.kinds.language

    def is_scanned(self, path: str) -> bool:
        """Whether secrets are looked for in a file."""
        return not (is_binary(path) or self.kinds.is_left_out(path))

    def having(self, *roles: Role) -> list[str]:
        return [path for path in self.tree.paths if self.role(path) in roles]

    def named(self, names: str, roles: Iterable[Role] = (Role.CONFIGURATION,)) -> list[str]:
        """The files whose path ends in one of `names`, the shallowest first."""
        endings = " ".join(f"{name} */{name}" for name in names.split())
        hints = {max(re.split(r"\[.*?\]|[*?]", name.lower()), key=len) for name in names.split()}
        likely = {path for hint in hints for path in self._paths_holding(hint)}
        found = (
            path for path in likely if matches_any_glob(path, endings) and self.role(path) in roles
        )
        return sorted(found, key=lambda path: (path.count("/"), path))

    def _paths_holding(self, hint: str) -> Iterator[str]:
        listing, ends = self._listing
        for match in re.finditer(re.escape(hint) or r"\0", listing):
            yield self.tree.paths[bisect_right(ends, match.start())]

    @cached_property
    def _listing(self) -> tuple[str, list[int]]:
        """All paths in lower case as one text, which is quick to search, and where each ends."""
        lower = [f"{path.lower()}\0" for path in self.tree.paths]
        return "".join(lower), list(accumulate(map(len, lower)))

    @cached_property
    def lines(self) -> dict[str, int]:
        """The length of each source file."""
        return {path: self.files.count_lines(path) for path in self.having(Role.SOURCE)}

    def size(self, paths: Iterable[str]) -> int:
        return sum(self.lines[path] for path in paths)

    @cached_property
    def total_lines(self) -> int:
        return sum(self.lines.values())

    def main_language(self, paths: Iterable[str]) -> str | None:
        return next(iter(self.by_language(paths)), None)

    def by_language(self, paths: Iterable[str]) -> dict[str, list[str]]:
        """Source files by language, the one with the most lines first."""
        found: dict[str, list[str]] = {}
        for path in paths:
            found.setdefault(self.language(path) or "Other", []).append(path)
        return dict(sorted(found.items(), key=lambda item: (-self.size(item[1]), item[0])))

    @cached_property
    def packages(self) -> list[Package]:
        for path in self.lines:
            self.package_of(path).sources.append(path)
        for path in filter(self.language, self.having(Role.TEST)):
            self.package_of(path).tests.append(path)
        return [self._by_folder[folder] for folder in sorted(self._by_folder)]

    @cached_property
    def _by_folder(self) -> dict[str, Package]:
        found = {"": Package("")}
        for manifest in self.index.manifests:
            if not self.index.is_for_tests(manifest):
                folder = folder_of(
                    re.sub(r"(?:^|(?<=/))requirements/(?=.*txt$)", "", manifest.path)
                )
                found.setdefault(folder, Package(folder)).manifests.append(manifest)
        for path in sorted(self.index.unread, key=lambda path: path.count("/")):
            languages = self.index.unread[path]
            folder = folder_of(re.sub(r"\.xcodeproj/.*", "", path))
            # CMake has a file in every folder, and only the first is a project's.
            above = (found[each] for each in ancestors(path) if each in found)
            if "C" not in languages or not any(languages in p.unread.values() for p in above):
                found.setdefault(folder, Package(folder)).unread[path] = languages
        return found

    def package_of(self, path: str) -> Package:
        """The nearest package of the file's language, or else the nearest of all."""
        folder, language = folder_of(path), self.language(path)
        if not (above := self._above.get(folder)):
            above = [self._by_folder[each] for each in ancestors(path) if each in self._by_folder]
            self._above[folder] = above
        return next((package for package in above if language in package.languages), above[0])

    @cached_property
    def product(self) -> set[str]:
        """The source that decides the stack and the kind: no sample, test server or script."""
        found = {path for path in self.lines if not _is_named_aside(path)}
        # Where little else is left, those names are the product's own.
        return found if self.size(found) * 4 >= self.total_lines else set(self.lines)

    def is_beside_the_product(self, path: str) -> bool:
        return _is_named_aside(path) and not self._has_product_aside

    @cached_property
    def _has_product_aside(self) -> bool:
        return not self.product or any(map(_is_named_aside, self.product))

    def product_of(self, package: Package) -> list[str]:
        return [path for path in package.sources if path in self.product]

    @cached_property
    def unread_manifests(self) -> dict[str, Package]:
        """Those that trueup has no reader for, and that have code of their own."""
        return {
            path: package
            for package in self.packages
            for path, languages in package.unread.items()
            if any(self.language(source) in languages for source in self.product_of(package))
        }

    def depends_on(self, path: str, names: str) -> Iterator[tuple[Manifest, Dependency]]:
        """Declarations of any of `names`, in the manifests beside `path` and above it."""
        for folder in ancestors(path):
            for manifest in self._by_folder.get(folder, Package(folder)).manifests:
                yield from (
                    (manifest, d) for d in manifest.dependencies if matches_any_glob(d.name, names)
                )

    def found_by(self, finder: Callable[[Code], Iterable[Fact]], path: str) -> list[Fact]:
        """A full audit doesn't ask again about a file in which an earlier one found nothing."""
        if not self._is_full_audit:
            return list(finder(self.code(path)))
        if finder not in self._sieves:
            self._sieves[finder] = Sieve(self.tree.searches, finder.__qualname__)
        if path not in self._sieves[finder]:
            return []
        if not (found := list(finder(self.code(path)))) and path not in self.files.unread:
            self._sieves[finder].clear([path])
        return found

    def search(self, topic: str, paths: Iterable[str]) -> Iterator[Span]:
        """The first live match in each file of a topic of `data/code.toml`."""
        for path in paths:
            if listed := patterns(topic, self.language(path)):
                for code, match in islice(self.files.matches(path, listed), 1):
                    yield code.span(match)

    @cached_property
    def anchor(self) -> Span:
        """Where a finding about the whole project is shown: its main manifest, or its README."""
        largest = max(self.packages, key=lambda package: self.size(package.sources))
        manifests = self._by_folder[""].manifests or largest.manifests
        readmes = (path for path in self.named("README*", Role) if "/" not in path)
        places = [*(each.path for each in manifests), *largest.unread, *readmes]
        return Span(places[0] if places else max(self.lines, key=self.lines.__getitem__))


def _is_named_aside(path: str) -> bool:
    # A Java package's name says nothing of what it is for.
    sources = JVM_SOURCES.search(path)
    place = path[: sources.end()] if sources else path
    return bool(re.search(table("stack")["kinds"]["beside_the_product"], f"/{place}"))
