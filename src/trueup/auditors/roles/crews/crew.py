"""A crew: its class with its two YAML files, and what a name that is gone has become."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from trueup.auditors.contract import Context
from trueup.auditors.roles.crews.classes import TASK, CrewClass, crew_classes
from trueup.model import Obstacle, Source, Span, UnreadableError
from trueup.repo.names import Definitions, NameHistory
from trueup.repo.snapshots import Snapshot
from trueup.text.yaml import Node, YamlError, parse_yaml

# How many versions of a file are searched for a name that it once had.
_VERSIONS = 10


@dataclass(frozen=True)
class YamlFile:
    source: Source
    # By name: the key's node, and its value.
    entries: dict[str, tuple[Node, Node]] = field(default_factory=dict)
    error: YamlError | None = None

    @classmethod
    def read(cls, source: Source) -> YamlFile:
        try:
            root = parse_yaml(source.text)
        except YamlError as error:
            return cls(source, error=error)
        return cls(source, {key.text: (key, value) for key, value in root.pairs} if root else {})

    def span_of(self, scalar: Node) -> Span:
        """A scalar's text, without its quotes."""
        start = self.source.text.find(scalar.text.strip(), scalar.start, scalar.end)
        stretch = (start, start + len(scalar.text.strip()))
        return self.source.span(*stretch if start >= 0 else (scalar.start, scalar.end))


class CrewNames:
    """The methods or the keys of one kind in one file, now and earlier."""

    def __init__(
        self, context: Context, path: str, read: Callable[[Source], Iterable[str]]
    ) -> None:
        self._path, self._read = path, read
        self._present = list(self._define(context.tree) or ())
        self._history = NameHistory(context.history, path, self._define, _sole_newcomer, _VERSIONS)

    def _define(self, snapshot: Snapshot) -> Definitions | None:
        source = snapshot.try_read(self._path)
        return dict.fromkeys(self._read(source), "") if source else None

    def successor(self, name: str) -> str | None:
        """What a name that is gone has become, as letter case or history shows."""
        if twin := next((each for each in self._present if each.lower() == name.lower()), None):
            return twin
        removal = self._history.find_removal(name)
        return removal.successor if removal else None

    def nearest(self, name: str) -> str | None:
        """One that is merely spelled alike, and never stood beside it."""
        from difflib import get_close_matches

        removal = self._history.find_removal(name)
        earlier = self._define(removal.before) if removal and removal.before else None
        newer = [each for each in self._present if each not in (earlier or ())]
        return next(iter(get_close_matches(name, newer, n=1, cutoff=0.75)), None)


def _sole_newcomer(name: str, before: Definitions, after: Definitions) -> str | None:
    new = after.keys() - before.keys()
    return new.pop() if len(new) == len(before.keys() - after.keys()) == 1 else None


@dataclass(frozen=True, eq=False)
class Crew:
    context: Context
    code: CrewClass
    note: Callable[[str], None]

    @property
    def paths(self) -> set[str]:
        return {self.code.source.path, *filter(None, self.code.paths.values())}

    @cached_property
    def files(self) -> dict[str, YamlFile]:
        """The YAML file of each kind that can be read."""
        found = {}
        for kind, path in self.code.paths.items():
            try:
                if path and self.context.tree.exists(path):
                    found[kind] = YamlFile.read(self.context.tree.read(path))
            except UnreadableError as error:
                if error.obstacle in (Obstacle.NOT_IN_CLONE, Obstacle.LEADS_OUTSIDE):
                    self.note(f"`{path}` was not audited: {error.cause}.")
                else:
                    found[kind] = YamlFile(Source(error.path, ""), error=YamlError(error.cause, 0))
        return found

    def references(self, key: str) -> Iterator[tuple[str, Node]]:
        """Each task's name, with each name that its `agent` or `context` holds."""
        if TASK not in self.files:
            return
        for task, (_, fields) in self.files[TASK].entries.items():
            if value := fields.get(key):
                for item in value.items or [value]:
                    if item.text.strip() not in ("", "null", "~"):
                        yield task, item

    def methods(self, kind: str) -> CrewNames:
        def read(source: Source) -> list[str]:
            namesakes = (each for each in crew_classes(source) if each.name == self.code.name)
            return [method for each in namesakes for method in each.methods[kind]]

        return CrewNames(self.context, self.code.source.path, read)

    def keys(self, kind: str) -> CrewNames:
        path = self.files[kind].source.path
        return CrewNames(self.context, path, lambda source: YamlFile.read(source).entries)
