"""What Kiro, spec-kit and OpenSpec share: a folder with its own IDs, its tasks and its designs."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, Self

from trueup.auditors.specs import layout
from trueup.auditors.specs.ids import shape_of
from trueup.auditors.specs.lines import visible_lines
from trueup.auditors.specs.model import Citation, CitedId, Key, Status
from trueup.auditors.specs.project import Project
from trueup.auditors.specs.tasks import Task, read_tasks
from trueup.model import Source
from trueup.repo.tree import Tree

# `Feature: oven-timer`, `specs/004-oven/spec.md`, `spec/004`, or a numbered folder's bare name.
_NAMING = re.compile(
    r"(?=[FfSs\d])"  # It halves the time of a search.
    r"(?:(?:[Ff]eature|[Ss]pecs?)[*_]{0,2}[ :/-]{1,3}[*`]{0,2} ?([\w.-][\w./-]*)"
    r"|\b(\d{3}-[a-z][\w-]*))"
)


class Feature(Project):
    # The files of its folder that define requirements.
    spec_names: ClassVar[tuple[str, ...]]
    # The Markdown in which a reference has to lead somewhere. The rest are working notes.
    binding_names: ClassVar[tuple[str, ...]] = ()

    def __init__(self, tree: Tree, place: layout.Place, files: Iterable[str]) -> None:
        # The Markdown files in its folder.
        self.files = sorted(files)
        own = (path for path in self.files if _name_of(path) in self.spec_names)
        super().__init__(tree, place.root, place.home, own)
        self.name = place.name
        found = [each for source in self._sources(self.spec_files) for each in self.read(source)]
        self.requirements = [
            replace(each, root=self.root, format=self.format, feature=self.name, segment=self.name)
            for each in found
        ]

    @classmethod
    def find(cls, tree: Tree, configured: Sequence[str]) -> Iterator[Self]:
        """The features of this format. `configured` are the files that the settings name."""
        for place, files in layout.feature_folders(tree).items():
            if place.format is cls.format and any(_name_of(p) in cls.spec_names for p in files):
                yield cls(tree, place, files)

    @abstractmethod
    def id_at(self, text: str, start: int) -> CitedId | None:
        """The ID or the range that starts here, as after `@spec FEATURE/`."""

    @classmethod
    @abstractmethod
    def search_words(cls, peers: Peers) -> Iterable[str]:
        """Code that refers to a requirement in free text holds one of these."""

    @classmethod
    @abstractmethod
    def references_in_code(cls, text: str, peers: Peers) -> Iterator[Reference]:
        """The references in the free text of comments and strings."""

    @abstractmethod
    def references_in(self, source: Source, peers: Peers) -> Iterator[Reference]:
        """The references in one of its `documents`."""

    @property
    def documents(self) -> Sequence[str]:
        return self.files

    @property
    def design(self) -> str | None:
        return next((p for p in self.files if _name_of(p) in ("design.md", "plan.md")), None)

    def resolve(self, mention: CitedId) -> list[str]:
        """The IDs that a mention stands for, with those that it spells out and nothing defines."""
        if not mention.through:
            found = self.lookup(mention.id)
            return [found.id if found else mention.id]
        ends = (mention.id, mention.through)
        return self.between(*ends) + [name for name in ends if not self.lookup(name)]

    def expects(self, name: str) -> bool:
        """Whether an ID that is not defined may be right all the same."""
        return bool(self.unreadable) or not self.requirements

    @cached_property
    def task_files(self) -> list[str]:
        return [path for path in self.files if layout.is_task_list(path)]

    @cached_property
    def tasks(self) -> list[Task]:
        sources = filter(None, map(self.tree.try_read, self.task_files))
        return [task for source in sources for task in read_tasks(source)]

    def is_binding(self, path: str) -> bool:
        return _name_of(path) in self.binding_names

    def mark_statuses(self, from_tasks: Iterable[Citation]) -> None:
        """A requirement is done when its tasks are. If none cites it, all the feature's count."""
        if not self.tasks:
            return
        by_line = {(task.span.path, line): task for task in self.tasks for line in task.lines}
        citing: dict[Key, list[Task]] = {}
        for each in from_tasks:
            if task := by_line.get((each.path, each.span.line)):
                citing.setdefault(each.key, []).append(task)
        overall = _status_by(self.tasks)
        for place, old in enumerate(self.requirements):
            if old.status is Status.UNMARKED:
                status = _status_by(citing[old.key]) if old.key in citing else overall
                self.requirements[place] = new = replace(old, status=status)
                if self.by_id[old.id] is old:
                    self.by_id[old.id] = new


# A mention, with the feature that it means. None stands for an ID that no feature defines.
Reference = tuple[CitedId, Feature | None]


class Peers:
    """The features of one format that are about the same code."""

    def __init__(self, features: Sequence[Feature]) -> None:
        self.features = features
        self.kind = type(features[0])
        # What was left unjudged: names of features that are not here, and IDs that several define.
        self.unknown_names: set[str] = set()
        self.ambiguous: set[str] = set()
        self._by_name: dict[str, list[Feature]] = {}
        self._by_id: dict[str, list[Feature]] = {}
        for each in features:
            last = each.name.rpartition("/")[2]
            number = re.findall(r"^\d+(?=-)", last)
            for name in {each.name.lower(), last.lower(), *number}:
                self._by_name.setdefault(name, []).append(each)
            for name in each.by_id:
                self._by_id.setdefault(name, []).append(each)

    @cached_property
    def shapes(self) -> set[str]:
        return set(map(shape_of, self._by_id))

    def called(self, name: str) -> list[Feature]:
        """By its whole name, or else by its last folder or its number, which several may share."""
        found = self._by_name.get(name.lower(), [])
        return [each for each in found if each.name == name] or found

    def defining(self, name: str) -> list[Feature]:
        return self._by_id.get(name, [])

    def named_in(self, text: str) -> list[Feature]:
        named: list[Feature] = []
        for path, folder in _NAMING.findall(text):
            for name in (path or folder).split("/"):
                named += self.called(name.rstrip("."))
        return list(dict.fromkeys(named))


def _status_by(tasks: Sequence[Task]) -> Status:
    is_done = any(t.is_done for t in tasks) and all(t.is_done or t.is_optional for t in tasks)
    return Status.DONE if is_done else Status.OPEN


def prose_of(source: Source) -> str:
    """The text with spaces in place of its code blocks, so that offsets stay the same."""
    pairs = zip(visible_lines(source), source.lines, strict=True)
    return "\n".join(visible.ljust(len(line)) for visible, line in pairs)


def line_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after a mention on its line, within a bound for very long ones."""
    before = text[max(0, start - 200) : start].rpartition("\n")[2]
    return before, text[end : end + 200].partition("\n")[0]


def _name_of(path: str) -> str:
    return path.rpartition("/")[2].lower()
