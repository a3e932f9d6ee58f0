"""A tree's requirements, joined with the code that cites them. Start here.

trace = Trace(tree)
for requirement in trace.requirements:
    for citation in trace.citations_of(requirement):
        print(requirement.text, citation.test, trace.code(citation.region))
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from trueup.auditors.specs import layout
from trueup.auditors.specs.annotations import CitedId, annotations_in
from trueup.auditors.specs.ids import family_of
from trueup.auditors.specs.model import Citation, Key, Region, Requirement
from trueup.auditors.specs.project import Project
from trueup.auditors.specs.settings import Settings
from trueup.facts import file_kinds
from trueup.model import Obstacle, TrueupError, UnreadableError
from trueup.repo.tree import Tree, ancestors
from trueup.text.globs import matches_ignore_patterns

_SAMPLE_PROJECT = re.compile(r"example|sample|demo|fixture|template|test|eval", re.IGNORECASE)
# Other people write `@spec RFC-9110` to point at a standard.
_STANDARD = re.compile(r"(?:RFC|ISO|IEC|IEEE|ECMA|ES|PEP|JSR|EIP|ERC|BIP|UTF|SHA|AES|CVE|CWE)-")


class Trace:
    """Everything is read on first use."""

    def __init__(self, tree: Tree, settings: Settings | None = None) -> None:
        self.tree = tree
        self.settings = settings or Settings()
        # Files that hold `@spec` and could not be read.
        self.unreadable: list[UnreadableError] = []
        self._by_path: dict[str, list[Citation]] = {}

    @cached_property
    def projects(self) -> dict[str, Project]:
        """By root. The repository's own root, "", is always among them."""
        files: dict[str, list[str]] = {"": []}
        for path in layout.spec_files(self.tree):
            own = files.setdefault(layout.project_root(path) or "", [])
            own += [path] if layout.is_markdown(path) else []
        if patterns := tuple(self.settings.files):
            for path in filter(layout.is_markdown, self.tree.paths):
                if matches_ignore_patterns(path, patterns):
                    files[next(filter(files.__contains__, ancestors(path)))].append(path)
        projects = (Project(self.tree, root, files[root]) for root in sorted(files))
        return {p.root: p for p in projects if not p.root or p.requirements or p.overlay.index}

    def project_of(self, path: str) -> Project:
        return next(self.projects[each] for each in ancestors(path) if each in self.projects)

    @cached_property
    def requirements(self) -> list[Requirement]:
        return [each for project in self.projects.values() for each in project.requirements]

    def get(self, key: Key) -> Requirement | None:
        project = self.projects.get(key[0])
        return project.by_id.get(key[1]) if project else None

    def find(self, name: str) -> list[Requirement]:
        """What a user means by an ID, outermost project first. An unknown one is an error."""
        from difflib import get_close_matches

        found = [each for project in self.projects.values() if (each := project.lookup(name))]
        found = found or [each for each in self.requirements if each.id.upper() == name.upper()]
        if found:
            return found
        known = sorted({each.id for each in self.requirements})
        close = ", ".join(f"`{each}`" for each in get_close_matches(name.upper(), known, 3, 0))
        hint = f"the nearest are {close}" if close else "no spec file defines any"
        raise TrueupError(f"unknown requirement `{name}`; {hint}")

    @cached_property
    def citations(self) -> list[Citation]:
        """Those of IDs that nothing defines are among them."""
        return [citation for path in self.citing_files for citation in self.citations_in(path)]

    @cached_property
    def citing_files(self) -> list[str]:
        return list(filter(layout.can_cite, self.tree.containing(layout.WORD)))

    def narrow(self, series: Iterable[str]) -> None:
        """Before the citations are read, leave out the files that can't cite these series."""
        holders = {path for each in series for path in self.tree.containing(each)}
        self.citing_files = [path for path in self.citing_files if path in holders]

    def citations_of(self, requirement: Requirement) -> list[Citation]:
        return self._by_key.get(requirement.key, [])

    def citations_in(self, path: str) -> list[Citation]:
        if path not in self._by_path:
            self._by_path[path] = list(self._read(path))
        return self._by_path[path]

    def code(self, region: Region) -> str:
        return "\n".join(self.tree.read(region.path).lines[region.line - 1 : region.end_line])

    @cached_property
    def _by_key(self) -> dict[Key, list[Citation]]:
        grouped: dict[Key, list[Citation]] = {}
        for citation in self.citations:
            grouped.setdefault(citation.key, []).append(citation)
        return grouped

    def _read(self, path: str) -> Iterator[Citation]:
        if not layout.can_cite(path) or not self.tree.is_file(path) or self.tree.is_link(path):
            return
        try:
            source = self.tree.read(path)
        except UnreadableError as error:
            if error.obstacle is not Obstacle.BINARY and path in self.citing_files:
                self.unreadable.append(error)
            return
        if layout.WORD not in source.text:
            return
        home = self.project_of(path)
        is_test = self._is_test(path, home)
        for annotation in annotations_in(source):
            test = is_test or annotation.in_test
            for mention in annotation.mentions:
                span = source.span(mention.start, mention.end)
                project = self._project_for(mention, home)
                bounds = (mention.id, mention.through) if mention.through else None
                for name in _resolve(mention, project):
                    yield Citation(name, span, test, annotation.region, project.root, bounds)

    def _is_test(self, path: str, home: Project) -> bool:
        extra = tuple(self.settings.tests)
        # The project itself may lie under `tests/`.
        inner = path[len(home.root) :].lstrip("/")
        return file_kinds.is_test(inner) or matches_ignore_patterns(path, extra)

    def _project_for(self, mention: CitedId, home: Project) -> Project:
        """A package of a monorepo may cite the IDs of the project around it. A sample may not."""
        family = family_of(mention.id)
        if family in home.families or _SAMPLE_PROJECT.search(home.root):
            return home
        if home.root or home.requirements:
            others = [self.projects[each] for each in ancestors(home.root) if each in self.projects]
        else:
            others = [p for p in self.projects.values() if not _SAMPLE_PROJECT.search(p.root)]
        return next((each for each in others if each.lookup(mention.id)), home)


def _resolve(mention: CitedId, project: Project) -> list[str]:
    if mention.through and (names := project.between(mention.id, mention.through)):
        return names
    if requirement := project.lookup(mention.id):
        return [requirement.id]
    is_foreign = family_of(mention.id) not in project.families
    is_term = is_foreign and (mention.may_be_term or _STANDARD.match(mention.id))
    return [] if mention.tentative or is_term else [mention.id]
