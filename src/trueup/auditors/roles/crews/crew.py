"""A crew: its class with its two YAML files, and what a name that is gone has become."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from trueup.auditors.contract import Context
from trueup.auditors.roles.crews.classes import TASK, CrewClass, crew_classes
from trueup.model import Source, Span, UnreadableError
from trueup.repo.git_trees import NOT_IN_CLONE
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
        return cls(source, {key.text: (key, value) for key, value in (root.pairs if root else ())})

    def span_of(self, scalar: Node) -> Span:
        """A scalar's text, without its quotes."""
        start = self.source.text.find(scalar.text.strip(), scalar.start, scalar.end)
        stretch = (start, start + len(scalar.text.strip()))
        return self.source.span(*stretch if start >= 0 else (scalar.start, scalar.end))


@dataclass(frozen=True)
class Successor:
    name: str
    # Shown by history or letter case, and not merely spelled alike.
    is_proved: bool


@dataclass(frozen=True)
class Crew:
    context: Context
    code: CrewClass

    @cached_property
    def files(self) -> dict[str, YamlFile]:
        """The YAML file of each kind that can be read."""
        found = {}
        for kind, path in self.code.paths.items():
            try:
                if path and self.context.tree.exists(path):
                    found[kind] = YamlFile.read(self.context.tree.read(path))
            except UnreadableError as error:
                if error.cause == NOT_IN_CLONE or self.context.tree.resolve(error.path) is None:
                    self.context.note(f"`{path}` was not audited: {error.cause}.")
                else:
                    found[kind] = YamlFile(Source(error.path, ""), error=YamlError(error.cause, 0))
        return found

    def references(self, key: str) -> Iterator[tuple[str, Node]]:
        """Each task's name, with each name that its `agent` or `context` holds."""
        for task, (_, fields) in self.files[TASK].entries.items() if TASK in self.files else ():
            if value := fields.get(key):
                for item in value.items or [value]:
                    if item.text.strip() not in ("", "null", "~"):
                        yield task, item

    def method_for(self, kind: str, name: str) -> Successor | None:
        """The method that a name in `tasks.yaml` was meant for."""
        methods = self.code.methods[kind]
        for lookup in self.code.lookups:
            if (lookup.kind, lookup.key) == (kind, name) and lookup.method in methods:
                return Successor(lookup.method, is_proved=True)

        def methods_in(source: Source) -> list[str]:
            namesakes = (each for each in crew_classes(source) if each.name == self.code.name)
            return [method for each in namesakes for method in each.methods[kind]]

        return self._successor(name, methods, self.code.source.path, methods_in)

    def key_for(self, kind: str, name: str) -> Successor | None:
        """The entry that a key in the class was meant for."""
        file = self.files[kind]
        return self._successor(
            name, list(file.entries), file.source.path, lambda old: list(YamlFile.read(old).entries)
        )

    def _successor(
        self, name: str, present: Sequence[str], path: str, names_in: Callable[[Source], list[str]]
    ) -> Successor | None:
        from difflib import get_close_matches

        if twin := next((each for each in present if each.lower() == name.lower()), None):
            return Successor(twin, is_proved=True)
        for _, source in self.context.history.versions(path, limit=_VERSIONS):
            if name in (earlier := names_in(source)):
                gone = [each for each in earlier if each not in present]
                new = [each for each in present if each not in earlier]
                if len(gone) == len(new) == 1:
                    return Successor(new[0], is_proved=True)
                present = new
                break
        close = get_close_matches(name, present, n=1, cutoff=0.75)
        return Successor(close[0], is_proved=False) if close else None
